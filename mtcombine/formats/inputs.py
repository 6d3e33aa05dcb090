"""The one way in for the text that commands read."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from mtcombine.formats.lines import iterate_lines, iterate_raw_lines, zip_parallel
from mtcombine.formats.names import name_paths
from mtcombine.formats.paths import can_reread, check_exists, shown
from mtcombine.formats.rows import Row
from mtcombine.runtime.errors import MtcombineError

__all__ = ["Columns", "Inputs", "Row", "open_inputs"]


class Columns(NamedTuple):
    systems: dict[str, list[str]]
    source: list[str] | None
    references: list[list[str]]  # One list for each reference translation.
    ids: list[str]


class Inputs:
    """Files lined up segment by segment. Where one is a pipe, the rows can be read only once."""

    def __init__(
        self, systems: dict[str, str], source: str | None, references: Sequence[str], encoding: str
    ) -> None:
        self.names = list(systems)
        self.paths = [*systems.values(), *references, *([source] if source else [])]
        self.has_source = source is not None
        self.reference_count = len(references)
        self.has_references = bool(references)
        self._encoding = encoding
        for path in self.paths:
            check_exists(path)

    def check(self) -> int | None:
        """Find faults ahead of a streaming run, and count the rows. None where a pipe forbids it."""
        if not all(map(can_reread, self.paths)):
            return None
        files = [iterate_raw_lines(path, self._encoding) for path in self.paths]
        return sum(1 for _ in zip_parallel(files, self.paths, str.strip))

    def rows(self) -> Iterator[Row]:
        files = [iterate_lines(path, self._encoding) for path in self.paths]
        systems, end = len(self.names), len(self.names) + self.reference_count
        for number, lines in enumerate(zip_parallel(files, [shown(path) for path in self.paths]), 1):
            yield Row(
                str(number), lines[-1] if self.has_source else None, lines[:systems], lines[systems:end]
            )

    def columns(self) -> Columns:
        rows = list(self.rows())
        return Columns(
            {name: [row.translations[index] for row in rows] for index, name in enumerate(self.names)},
            [row.source or "" for row in rows] if self.has_source else None,
            [[row.references[index] for row in rows] for index in range(self.reference_count)],
            [row.id for row in rows],
        )


def open_inputs(
    systems: Sequence[str],
    *,
    source: str | None = None,
    references: Sequence[str] = (),
    encoding: str = "utf-8",
    lang: str | None = None,
    known_names: Collection[str] = (),
) -> Inputs:
    """Each system is `PATH` or `NAME=PATH`. Pass a model's system names as `known_names`."""
    split = [
        ("", system) if Path(system).exists() or "=" not in system else tuple(system.split("=", 1))
        for system in map(str, systems)
    ]
    made = iter(name_paths([path for name, path in split if not name], known_names))
    named: dict[str, str] = {}
    for name, path in split:
        name = name or next(made)
        if name in named:
            raise MtcombineError(f"{named[name]} and {path} are both called {name}; name each as NAME=PATH")
        named[name] = path
    return Inputs(named, source, references, encoding)
