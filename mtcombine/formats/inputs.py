"""The one way in for the text that commands read, in every format."""

import collections
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from mtcombine.formats.arguments import Argument, parse_argument
from mtcombine.formats.choosing import choose_columns, choose_systems, columns_of
from mtcombine.formats.documents import Document, Entry, Layout, Role
from mtcombine.formats.joining import choose_leader, join
from mtcombine.formats.lines import iterate_lines, iterate_raw_lines, zip_parallel
from mtcombine.formats.names import as_text, name_paths
from mtcombine.formats.paths import can_reread, shown
from mtcombine.formats.readers import open_document
from mtcombine.formats.rows import Row
from mtcombine.runtime.errors import MtcombineError
from mtcombine.runtime.files import PathLike
from mtcombine.runtime.progress import notice

__all__ = ["Columns", "Inputs", "Row", "open_inputs"]


class Columns(NamedTuple):
    systems: dict[str, list[str]]
    source: list[str] | None
    references: list[list[str]]  # One list for each reference translation.
    ids: list[str]


class _Place(NamedTuple):
    document: int
    column: int


class Inputs:
    """Files lined up segment by segment. Where one is a pipe, the rows can be read only once.

    `names`, `paths`, `has_source`, `has_references` and `lang` are known before any row is read.
    """

    def __init__(
        self,
        systems: Sequence[Argument],
        source: Argument | None,
        references: Sequence[Argument],
        encoding: str,
        lang: str | None,
        known_names: Collection[str],
    ) -> None:
        self.documents: list[Document] = []
        self._opened: dict[tuple[str, str, str], int] = {}
        self._encoding, self.lang = encoding, lang
        self._others = [(argument, Role.REFERENCE) for argument in references]
        self._others += [(source, Role.SOURCE)] if source else []
        chosen = [self._choose(argument, Role.SYSTEM) for argument in systems]
        self._systems = [place for places in chosen for place in places]
        own_sources, own_references = self._beside_systems(Role.SOURCE), self._beside_systems(Role.REFERENCE)
        self._sources = self._choose(source, Role.SOURCE) if source else own_sources
        given = [place for argument in references for place in self._choose(argument, Role.REFERENCE)]
        # Several systems' files would each repeat the same references, so the first file's are taken.
        self._references = given or [
            own for own in own_references if own.document == own_references[0].document
        ]
        self.names = self._name_systems(systems, chosen, known_names)
        self._notice_double_roles()
        self.paths = [path for path, _, _ in self._opened]
        self.has_source, self.has_references = bool(self._sources), bool(self._references)
        self.reference_count = len(self._references)
        self.leader = choose_leader(self.documents, self.documents[self._sources[0][0]] if source else None)
        self.lang = lang or next(filter(None, (document.lang for document in self.documents)), None)
        self._was_read = False
        self._held: list[Row] | None = None

    def _choose(self, argument: Argument, role: Role) -> list[_Place]:
        key = (argument.path, argument.format, argument.choice if argument.format == "nbest" else "")
        if key not in self._opened:
            if not can_reread(argument.path) and any(path == argument.path for path, _, _ in self._opened):
                raise MtcombineError(f"{shown(argument.path)} can be read only once; save it to a file")
            self._opened[key] = len(self.documents)
            self.documents.append(open_document(argument, self._encoding, self.lang))
        elif argument.format == "lines" and not can_reread(argument.path):
            raise MtcombineError(
                f"{shown(argument.path)} is given twice, but can hold only one of the inputs"
            )
        index = self._opened[key]
        if role is Role.SYSTEM:
            columns = choose_systems(self.documents[index], argument, self._others)
        else:
            columns = choose_columns(self.documents[index], argument, role)
        return [_Place(index, column) for column in columns]

    def _beside_systems(self, role: Role) -> list[_Place]:
        """Sources or references that come inside the systems' files; of sources, the first in each."""
        places = [
            _Place(index, column)
            for index, document in enumerate(self.documents)
            for column in columns_of(document, role)[: 1 if role is Role.SOURCE else None]
        ]
        return [place for place in places if place not in self._systems]

    def _notice_double_roles(self) -> None:
        """A pattern such as *.txt easily takes in the source or a reference."""
        for role, places in (("the source", self._sources), ("a reference", self._references)):
            for name, place in zip(self.names, self._systems, strict=True):
                if place in places and len(self._systems) > 1:
                    notice(f"{name} is both {role} and a system; you may want to leave that system out")

    def _name_systems(
        self, arguments: Sequence[Argument], chosen: Sequence[list[_Place]], known: Collection[str]
    ) -> list[str]:
        columns = [[self.documents[index].columns[column] for index, column in places] for places in chosen]
        unnamed = [argument.path for argument in arguments if not argument.name]
        by_path = dict(zip(unnamed, name_paths(unnamed, known), strict=True))
        paths: dict[str, str] = {}
        for argument, own in zip(arguments, columns, strict=True):
            is_anonymous = all(column.anonymous for column in own) and (
                argument.format == "nbest" or (len(own) == 1 and not argument.choice)
            )
            stem = as_text(argument.name) or (by_path[argument.path] if is_anonymous else "")
            for column in own:
                is_whole = stem and len(own) == 1 and argument.format != "nbest"
                name = stem if is_whole else f"{stem}.{column.name}" if stem else column.name
                if name in paths:
                    raise MtcombineError(
                        f"{shown(paths[name])} and {shown(argument.path)} both give a system called "
                        f"{name}; name each as NAME=PATH"
                    )
                paths[name] = argument.path
        return list(paths)

    def layout(self) -> Layout:
        source_lang = next(filter(None, (document.source_lang for document in self.documents)), None)
        has_documents = self.leader.format != "lines" and any(e.document for e in self.leader.entries())
        return Layout(self.has_source, has_documents, source_lang or "und", self.lang or "und")

    def check(self) -> int | None:
        """Find faults ahead of a streaming run, and count the rows. None where a pipe forbids it."""
        if self._held is not None:
            return len(self._held)
        if not all(can_reread(document.path) for document in self.documents):
            return None
        if self.leader.format != "lines":
            return sum(1 for _ in self._joined_rows(collections.Counter()))
        files = [iterate_raw_lines(path, self._encoding) for path in self.paths]
        return sum(1 for _ in zip_parallel(files, self.paths, str.strip))

    def rows(self) -> Iterator[Row]:
        if self._held is not None:
            yield from self._held
            return
        pipes = [document.path for document in self.documents if not can_reread(document.path)]
        if pipes and self._was_read:
            raise MtcombineError(f"{shown(pipes[0])} can be read only once; save it to a file")
        self._was_read = True
        if self.leader.format == "lines":
            yield from self._line_rows()
            return
        missing: collections.Counter[PathLike] = collections.Counter()
        yield from self._joined_rows(missing)
        for path, count in missing.items():
            notice(f"{shown(path)} lacks {count} of the segments of {shown(self.leader.path)}")

    def _line_rows(self) -> Iterator[Row]:
        """The common case, which needs no entries and no matching."""
        files = [iterate_lines(path, self._encoding) for path in self.paths]
        places = [place.document for place in (*self._systems, *self._references, *self._sources)]
        systems, end = len(self._systems), len(self._systems) + len(self._references)
        for number, lines in enumerate(zip_parallel(files, [shown(path) for path in self.paths]), 1):
            texts = tuple(map(lines.__getitem__, places))
            yield Row(str(number), texts[-1] if self._sources else None, texts[:systems], texts[systems:end])

    def _joined_rows(self, missing: collections.Counter[PathLike]) -> Iterator[Row]:
        lead = next(index for index, document in enumerate(self.documents) if document is self.leader)
        lockable = {place.document for place in (*self._systems, *self._sources)}
        for number, entries in enumerate(join(self.documents, self.leader), 1):
            segment = entries[lead].id or str(number)
            for document, entry in zip(self.documents, entries, strict=True):
                if document.has_ids and not entry.id:
                    missing[document.path] += 1
            yield Row(
                segment,
                self._source_of(entries, segment),
                tuple(entries[index].cells[column] for index, column in self._systems),
                tuple(entries[index].cells[column] for index, column in self._references),
                locked=any(entries[index].locked for index in lockable),
                document=entries[lead].document,
                locked_target=self._locked_target(entries, lockable),
            )

    def _locked_target(self, entries: Sequence[Entry], lockable: Collection[int]) -> str:
        """The translation in the first file that locks the segment, even if it came as the source's."""
        targets = (
            entries[index].cells[column]
            for index in sorted(lockable)
            if entries[index].locked
            for column in columns_of(self.documents[index], Role.SYSTEM)
        )
        return next(filter(None, targets), "")

    def _source_of(self, entries: Sequence[Entry], segment: str) -> str | None:
        """Files that each carry the source must agree on it, or they translate different texts."""
        found = [(text, index) for index, column in self._sources if (text := entries[index].cells[column])]
        for text, index in found[1:]:
            if text.split() != found[0][0].split():
                raise MtcombineError(
                    f"{shown(self.documents[found[0][1]].path)} and {shown(self.documents[index].path)} have "
                    f"different sources for segment {segment}; give translations of one text, or "
                    "choose the source with --src"
                )
        return found[0][0] if found else "" if self._sources else None

    def columns(self) -> Columns:
        """Everything, in memory, where it stays: after this even a pipe's rows can be read again."""
        rows = self._held = list(self.rows())
        return Columns(
            {name: [row.translations[index] for row in rows] for index, name in enumerate(self.names)},
            [row.source or "" for row in rows] if self.has_source else None,
            [[row.references[index] for row in rows] for index in range(self.reference_count)],
            [row.id for row in rows],
        )


def open_inputs(
    systems: Sequence[PathLike],
    *,
    source: PathLike | None = None,
    references: Sequence[PathLike] = (),
    encoding: str = "utf-8",
    lang: str | None = None,
    known_names: Collection[str] = (),
) -> Inputs:
    """Open arguments of the form `[NAME=][FORMAT:]PATH[:COLUMN,...]`, where only systems take a name.

    Without `source` or `references`, those inside the systems' files are used. Pass a model's system
    names as `known_names`, so that its files are recognised in any company.
    """
    if not (systems or source or references):
        raise MtcombineError("no input is given; name at least one file")
    return Inputs(
        [parse_argument(system, may_be_named=True) for system in systems],
        None if source is None else parse_argument(source),
        [parse_argument(reference) for reference in references or ()],
        encoding,
        lang,
        known_names,
    )
