"""One HTML page that holds its data, style and script, and so works offline."""

import base64
import hashlib
import html
import json
import string
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib import resources
from pathlib import Path
from typing import Any

from mtcombine.formats.details import Record, check_source, read_details
from mtcombine.formats.inputs import Inputs, open_inputs
from mtcombine.formats.lines import zip_parallel
from mtcombine.formats.paths import STDIN, shown
from mtcombine.formats.rows import Row
from mtcombine.report.scores import METRICS, score_table
from mtcombine.report.summary import Segment, phrases, score_bin, summarize
from mtcombine.runtime.errors import MtcombineError
from mtcombine.runtime.files import PathLike, check_outputs, open_output
from mtcombine.runtime.progress import progress
from mtcombine.text.segments import clean_parallel


def render_report(
    records: Sequence[Record],
    *,
    source: Sequence[str] | None = None,
    references: Sequence[Sequence[str]] = (),
    systems: Mapping[str, Sequence[str]] | None = None,
    lang: str | None = None,
    title: str = "Translations",
) -> str:
    """The page for `records`. With `references` it has a score table, to which `systems` adds rows."""
    systems = systems or {}
    labelled: dict[str, Sequence[str]] = {"records": [record.text for record in records]}
    labelled |= {f"system {name}": texts for name, texts in systems.items()}
    labelled |= {f"reference {number}": texts for number, texts in enumerate(references, 1)}
    columns = clean_parallel(labelled | ({} if source is None else {"source": source}))
    first, end = 1 + len(systems), 1 + len(systems) + len(references)
    rows = (
        Row("", None if source is None else texts[-1], texts[1:first], texts[first:end])
        for texts in zip(*columns.values(), strict=True)
    )
    return _render(_segments(zip(records, rows, strict=True), "this source"), list(systems), lang, title)


def write_report(
    details: PathLike,
    output: PathLike | None,
    *,
    source: PathLike | None = None,
    references: Sequence[PathLike] = (),
    systems: Sequence[PathLike] = (),
    lang: str | None = None,
    encoding: str = "utf-8",
) -> None:
    """Stream a details file of any size into a page."""
    inputs = None
    if source or references or systems:
        inputs = open_inputs(systems, source=source, references=references, encoding=encoding, lang=lang)
        if systems and not inputs.has_references:
            raise MtcombineError("--systems adds rows to the score table, which needs --ref")
        if details == STDIN and STDIN in inputs.paths:
            raise MtcombineError("stdin can hold only one of the inputs; save the others to files")
    check_outputs([output], [details, *(inputs.paths if inputs else ())])
    segments = _segments(_with_rows(details, inputs), shown(source or "the systems' source"))
    names, lang = (inputs.names, inputs.lang) if inputs else ([], lang)
    with open_output(output) as file:
        page = _render(progress(segments, "reading"), names, lang, Path(shown(details)).name)
        file.write(page.encode(errors="replace"))


def _with_rows(details: PathLike, inputs: Inputs | None) -> Iterator[tuple[Record, Row]]:
    if inputs is None:
        yield from ((record, Row("", None, ())) for record in read_details(details))
        return
    streams: list[Iterable[Any]] = [read_details(details), inputs.rows()]
    labels = [shown(details), shown(inputs.leader.path)]
    for number, (record, row) in enumerate(zip_parallel(streams, labels, _has_text), 1):
        if inputs.leader.has_ids and record.id not in (row.id, str(number)):
            raise MtcombineError(
                f"segment {number} is {record.id!r} in {labels[0]} but {row.id!r} in {labels[1]}; "
                "give the file that the details were made from as --src"
            )
        yield record, row


def _has_text(item: Record | Row) -> bool:
    return isinstance(item, Record) or any((item.source, *item.translations, *item.references))


def _segments(pairs: Iterable[tuple[Record, Row]], source_label: str) -> Iterator[Segment]:
    for number, (record, row) in enumerate(pairs, 1):
        if row.source is not None:
            check_source(record, row.source, source_label)
        yield Segment(number, record, row)


def _render(segments: Iterable[Segment], names: Sequence[str], lang: str | None, title: str) -> str:
    summary, sample = summarize(segments)
    groups: dict[tuple[str, ...], int] = {}  # Lists of systems recur, so each is written once.
    data = {
        "summary": vars(summary),
        "metrics": list(METRICS.values()),
        "scores": score_table(sample, names, lang),
        "segments": [_segment_data(segment, groups) for segment in sample],
        "groups": list(groups),
        "lang": lang,
    }
    template, style, script = (
        resources.files(__package__).joinpath(f"page.{kind}").read_text("utf-8")
        for kind in ("html", "css", "js")
    )
    return string.Template(template).substitute(
        title=html.escape(title),
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        # With no `<` in it, no text can close the element that holds the data.
        data=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", r"\u003c"),
    )


def _segment_data(segment: Segment, groups: dict[tuple[str, ...], int]) -> dict[str, Any]:
    def group(systems: Sequence[str] | None) -> int:
        return groups.setdefault(tuple(systems or ()), len(groups))

    record = segment.record
    return {
        "id": record.id,
        "text": record.text,
        "score": record.score,
        "bin": None if record.locked else score_bin(record.score),
        "spliced": record.spliced,
        "source": segment.row.source,
        "references": [text for text in segment.row.references if text],
        "words": [
            [word.start, word.end, round(word.confidence * 100), int(word.ok), group(word.systems)]
            for word in record.words
        ],
        "phrases": [[phrase.end, group(phrase.systems)] for phrase in phrases(record)],
    }
