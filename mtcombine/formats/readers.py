"""Opening a file of any format. Each format's libraries are imported on use."""

import importlib
from typing import Any

from mtcombine.formats.arguments import Argument
from mtcombine.formats.documents import Column, Document, Entry, Request, Role
from mtcombine.formats.lines import iterate_lines
from mtcombine.formats.paths import SpooledInput, can_reread, shown
from mtcombine.runtime.errors import MtcombineError

_MODULES = {
    "csv": ("delimited", "csv"),
    "tsv": ("delimited", "tsv"),
    "xlsx": ("workbooks", "workbook"),
    "jsonl": ("jsonlines", "json_lines"),
    "xml": ("wmt", "wmt"),
    "sgml": ("sgml", "sgml"),
    "tmx": ("tmx", "tmx"),
    "xliff": ("xliff", "xliff"),
}
_MOST_NBEST_SYSTEMS = 100
_XML_ROOTS = {"dataset": "xml", "tmx": "tmx", "xliff": "xliff"} | dict.fromkeys(
    ["mteval", "srcset", "refset", "tstset"], "sgml"
)


def open_document(argument: Argument, encoding: str, lang: str | None) -> Document:
    path = argument.path
    if argument.format == "lines":
        column = Column("text", Role.SYSTEM, anonymous=True)
        return Document(path, "lines", [column], lambda: map(Entry, zip(iterate_lines(path, encoding))))
    # The other readers pass over their file more than once.
    request = Request(path if can_reread(path) else SpooledInput(path), encoding, lang)
    if argument.format == "nbest":
        return _open_nbest(request, argument.choice)
    form = _xml_format(request) if argument.format == "xml" else argument.format
    return handler(form, "read")(request)


def handler(form: str, verb: str) -> Any:
    """A format's function to `read` or `write`."""
    module, noun = _MODULES[form]
    return getattr(importlib.import_module(f"mtcombine.formats.{module}"), f"{verb}_{noun}")


def _open_nbest(request: Request, count: str) -> Document:
    from mtcombine.formats.nbest import DEFAULT_SYSTEMS, read_nbest_systems

    if count and not (count.isdecimal() and 1 <= int(count) <= _MOST_NBEST_SYSTEMS):
        raise MtcombineError(
            f"{shown(request.path)}:{count}: after the colon, give a number of entries "
            f"from 1 to {_MOST_NBEST_SYSTEMS}"
        )
    return read_nbest_systems(request, int(count or DEFAULT_SYSTEMS))


def _xml_format(request: Request) -> str:
    from mtcombine.formats.markup import root_name

    root = root_name(request.path)
    if root not in _XML_ROOTS:
        raise MtcombineError(
            f"{shown(request.path)} starts with <{root}>, so it is not WMT or NIST XML, TMX or XLIFF; "
            f"convert it, or write lines:{request.path} if it holds one segment a line"
        )
    return _XML_ROOTS[root]
