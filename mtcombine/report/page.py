"""One HTML page that holds its data, style and script, and so works offline."""

import base64
import hashlib
import html
import json
import string
from collections.abc import Iterable, Mapping, Sequence
from importlib import resources
from typing import Any

from mtcombine.formats.details import Record
from mtcombine.formats.rows import Row
from mtcombine.report.scores import METRICS, score_table
from mtcombine.report.summary import Segment, checked_segments, phrases, score_bin, summarize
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
    return render_page(
        checked_segments(zip(records, rows, strict=True), "this source"), list(systems), lang, title
    )


def render_page(segments: Iterable[Segment], names: Sequence[str], lang: str | None, title: str) -> str:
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
