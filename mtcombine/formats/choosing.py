"""Which columns of a file an argument means."""

from mtcombine.formats.arguments import Argument
from mtcombine.formats.documents import Document, Role
from mtcombine.formats.paths import shown
from mtcombine.runtime.errors import MtcombineError
from mtcombine.runtime.progress import notice

_TABLES = ("csv", "tsv", "xlsx", "jsonl")


def columns_of(document: Document, role: Role) -> list[int]:
    return [place for place, column in enumerate(document.columns) if column.role is role]


def choose_columns(document: Document, argument: Argument, role: Role) -> list[int]:
    """The columns named after the colon; else those known to have `role`; else the only one with text."""
    if not document.columns:
        raise MtcombineError(f"{shown(document.path)} holds no text; check that it was written in full")
    if argument.choice and document.format != "nbest":
        whole = any(column.name == argument.choice for column in document.columns)
        names = [argument.choice] if whole else argument.choice.split(",")
        chosen = [_named_column(document, name.strip(), role) for name in names]
    else:
        chosen = columns_of(document, role) or _only_candidate(document, role)
    if not chosen or (role is Role.SOURCE and len(chosen) > 1):
        raise MtcombineError(
            f"{shown(document.path)} has {'more than one' if chosen else 'no'} {role.value} column; "
            f"pick one as {argument.path}:COLUMN, from {_listed(document)}"
        )
    if role is Role.SYSTEM and document.format in _TABLES and len(chosen) > 1 and not argument.choice:
        # Any header that is not known could be a system's, so a column of remarks may be among them.
        found = ", ".join(document.columns[place].name for place in chosen)
        notice(f"systems in {shown(document.path)}: {found}; to take fewer, write {argument.path}:NAME,NAME")
    return chosen


def _only_candidate(document: Document, role: Role) -> list[int]:
    systems, references = columns_of(document, Role.SYSTEM), columns_of(document, Role.REFERENCE)
    is_bare = not columns_of(document, Role.SOURCE) and not (systems and references)
    found = systems if role is Role.REFERENCE else (systems or references) if is_bare else []
    return found if len(found) == 1 else []


def _named_column(document: Document, name: str, role: Role) -> int:
    def likeness(place: int) -> tuple[bool, bool, bool, bool]:
        column = document.columns[place]
        own, wanted = column.name.casefold(), name.casefold()
        is_dialect = document.format == "tmx" and own.startswith(f"{wanted}-")
        return column.name == name, own == wanted, is_dialect, column.role is role

    best = max(range(len(document.columns)), key=likeness)
    if not any(likeness(best)[:3]):
        raise MtcombineError(
            f"{shown(document.path)} has no column {name!r}; choose from {_listed(document)}"
        )
    return best


def _listed(document: Document) -> str:
    return ", ".join(column.name for column in document.columns if column.name)
