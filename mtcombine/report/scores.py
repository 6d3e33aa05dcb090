"""The report's score table."""

from collections.abc import Sequence
from typing import NamedTuple

from mtcombine.report.summary import Segment

METRICS = {"bleu": "BLEU", "chrf": "chrF", "ter": "TER"}

_FEWEST_TO_HALVE = 4
_LANGUAGE_OF_TOKENIZER = {"zh": "zh", "char": "ja"}


class ScoreRow(NamedTuple):
    label: str
    segments: int
    scores: list[float]  # One for each of METRICS.


def score_table(segments: Sequence[Segment], names: Sequence[str], lang: str | None) -> list[ScoreRow]:
    """The output, its more and less confident halves, and the systems, on the segments with references."""
    reviewed = [segment for segment in segments if any(segment.row.references)]
    if not reviewed:
        return []
    from mtcombine.metrics.bleu import bleu
    from mtcombine.metrics.chrf import chrf
    from mtcombine.metrics.edit_rates import edit_rate
    from mtcombine.metrics.scoring import segment_statistics
    from mtcombine.metrics.tokenizers import choose_tokenizer

    reviewed.sort(key=lambda segment: -segment.record.score)
    references = list(zip(*(segment.row.references for segment in reviewed), strict=True))
    if not lang:  # Settled once, or every metric of every row would announce the tokeniser.
        firsts = [next(filter(None, segment.row.references)) for segment in reviewed]
        lang = _LANGUAGE_OF_TOKENIZER.get(choose_tokenizer(None, firsts))

    def rows(texts: Sequence[str], parts: dict[str, slice]) -> list[ScoreRow]:
        statistics = [segment_statistics(metric, texts, references, lang) for metric in METRICS]
        scorers = list(zip((bleu, chrf, edit_rate), statistics, strict=True))
        return [
            ScoreRow(label, len(texts[part]), [float(score(own[part].sum(axis=0))) for score, own in scorers])
            for label, part in parts.items()
        ]

    half = len(reviewed) // 2
    parts = {"This output": slice(None)}
    if len(reviewed) >= _FEWEST_TO_HALVE:
        parts |= {"… more confident half": slice(half), "… less confident half": slice(half, None)}
    table = rows([segment.record.text for segment in reviewed], parts)
    for index, name in enumerate(names):
        table += rows([segment.row.translations[index] for segment in reviewed], {name: slice(None)})
    return table
