"""The WMT sets that the benchmarks read. docs/benchmarks.md describes their folders."""

from pathlib import Path
from typing import NamedTuple

from mtcombine.formats.lines import read_lines


class Half(NamedTuple):
    systems: dict[str, list[str]]
    source: list[str]
    references: list[list[str]]
    lang: str

    def of_systems(self, names: list[str]) -> "Half":
        return self._replace(systems={name: self.systems[name] for name in names})

    def of_lines(self, numbers: list[int]) -> "Half":
        def take(lines: list[str]) -> list[str]:
            return [lines[number] for number in numbers]

        systems = {name: take(lines) for name, lines in self.systems.items()}
        return Half(systems, take(self.source), list(map(take, self.references)), self.lang)


def find_sets(data: Path) -> list[Path]:
    return sorted(data.glob("wmt*"))


def top_six(folder: Path) -> list[str]:
    return read_lines(folder / "top6.txt")


def read_half(folder: Path, half: str) -> Half:
    """`half` is "tune" or "test"."""
    return Half(
        {path.stem: read_lines(path) for path in sorted((folder / half / "systems").iterdir())},
        read_lines(folder / half / "src.txt"),
        [read_lines(path) for path in sorted((folder / half).glob("ref.*"))],
        folder.name.rpartition("-")[2],
    )
