"""The inputs that are timed, and the files that one command makes of them for the next."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from measure import Measurement
from wmt import Half, read_half, top_six

from mtcombine.formats.lines import write_lines
from speed.timing import MTCOMBINE, run

# Each input's set, and its copies (0 for one segment). All but `systems` take the top six systems.
INPUTS = {
    "segment": ("wmt11.de-en", 0),
    "wmt": ("wmt11.de-en", 1),
    "paragraphs": ("wmt24.en-de", 1),
    "chinese": ("wmt23.en-zh", 1),
    "systems": ("wmt11.de-en", 1),
    "europarl": ("wmt11.de-en", 0),  # Its one job reads a corpus of its own.
    "x10": ("wmt11.de-en", 10),
    "x100": ("wmt11.de-en", 100),
}


class Places(NamedTuple):
    data: Path
    scratch: Path
    moses_bin: Path
    moses_scripts: Path
    lines: int | None  # to take of each file


class Workload:
    def __init__(self, name: str, places: Places) -> None:
        self.name, self.places, self.folder = name, places, places.scratch / name
        self.folder.mkdir()
        self.tune, self.test = self._read("tune"), self._read("test")
        self.has_peers = INPUTS[name][1] <= 1  # The peers would take minutes on more.

    def _read(self, half: str) -> Half:
        name, copies = INPUTS[self.name]
        folder = self.places.data / name
        whole = read_half(folder, half)
        whole = whole if self.name == "systems" else whole.of_systems(top_six(folder))
        count = min(self.places.lines or len(whole.source), len(whole.source))
        return whole.of_lines([line * len(whole.source) // count for line in range(count)] * copies or [0])

    def write(self, name: str, lines: Iterable[str]) -> Path:
        write_lines(self.folder / name, lines)
        return self.folder / name

    def systems(self, half: Half) -> list[str]:
        return [f"{name}={self.write(f'{name}.txt', lines)}" for name, lines in half.systems.items()]

    def references(self, half: Half) -> list[str]:
        return [f"--ref={self.write(f'ref{at}.txt', lines)}" for at, lines in enumerate(half.references)]

    def arguments(self, half: Half) -> Sequence[object]:
        """Write the systems and the source to files, and name them as `combine` takes them."""
        return [*self.systems(half), "--src", self.write("src.txt", half.source), "--lang", half.lang]

    @property
    def teacher(self) -> "Workload":
        """The workload whose models this one uses: its set at its own size."""
        return self if INPUTS[self.name][1] == 1 else workload("wmt", self.places)

    @cached_property
    def tuning(self) -> Measurement:
        arguments = [*self.arguments(self.tune), *self.references(self.tune)]
        return run([MTCOMBINE, "tune", *arguments, "-o", self.folder / "model"])

    @property
    def model(self) -> Path:
        _ = self.teacher.tuning
        return self.teacher.folder / "model"

    def tuned(self, job: str, *flags: object) -> list[object]:
        """The command that runs `job` on the test half, with the tuned model."""
        return [MTCOMBINE, job, "--model", self.model, *self.arguments(self.test), *flags]

    @cached_property
    def combining(self) -> Measurement:
        return run(self.tuned("combine"), runs=3 if self.name == "wmt" else 1)


workload = cache(Workload)
