"""Word labels and segment scores: read from the user's lines, or derived from references."""

from collections.abc import Mapping, Sequence, Sized
from typing import NamedTuple

import numpy as np

from mtcombine.alignment.edits import MATCH
from mtcombine.alignment.lexicon import Lexicon
from mtcombine.alignment.ter import edit_counts
from mtcombine.alignment.terp import Costs, align
from mtcombine.formats.tags import parse_score, parse_tags, split_gaps
from mtcombine.runtime.errors import MtcombineError
from mtcombine.runtime.ragged import Ragged, concatenate

_LEVENSHTEIN = Costs(insertion=1, deletion=1, substitution=1)
_HIGHEST_HTER = 10  # An edit rate passes 1 now and then, but values like this are percentages.


class Origin(NamedTuple):
    """Where arguments came from, for messages."""

    names: Mapping[str, str]  # The file behind an argument.
    ids: Sequence[str] | None = None

    def name(self, argument: str) -> str:
        return self.names.get(argument, argument)

    def line(self, argument: str, index: int) -> str:
        return f"{self.name(argument)}, line {self.ids[index] if self.ids else index + 1}"


def check_counts(origin: Origin, **arguments: Sized | None) -> None:
    """Refuse arguments that are not lists with as many items as the first."""
    given = {origin.name(name): items for name, items in arguments.items() if items is not None}
    first = next(iter(given))
    for name, items in given.items():
        if isinstance(items, str):
            raise MtcombineError(f"{name} must be a list with an item for each segment, not a string")
        if len(items) != len(given[first]):
            raise MtcombineError(
                f"unequal line counts: {first} has {len(given[first])}, but {name} has {len(items)}; "
                "give one line a segment in each"
            )


def read_tags(lines: Sequence[str], lengths: Sequence[int], origin: Origin) -> tuple[np.ndarray, np.ndarray]:
    """Whether each word is OK, and for each segment the share of its words and BAD gaps that is OK."""
    ok: list[bool] = []
    shares = np.zeros(len(lines))
    for index, (line, length) in enumerate(zip(lines, lengths, strict=True)):
        where = origin.line("tags", index)
        words, gaps = split_gaps(parse_tags(line, where), length, where)
        ok += words
        shares[index] = sum(words) / max(length + len(gaps) - sum(gaps), 1)
    return np.array(ok, np.bool_), shares


def read_scores(
    hter: Sequence[float | str] | None, scores: Sequence[float | str] | None, origin: Origin
) -> np.ndarray | None:
    """Scores from 0 to 1, higher for better. Any other scale is stretched or shrunk to fit."""
    if hter is not None and scores is not None:
        raise MtcombineError("give either HTER or other scores, not both")
    if hter is not None:
        rates = _numbers(hter, "hter", origin)
        for index in np.flatnonzero((rates < 0) | (rates >= _HIGHEST_HTER))[:1].tolist():
            raise MtcombineError(
                f"{origin.line('hter', index)}: {rates[index]:g} is not an edit rate; write 25% as 0.25, "
                "and give scores that are higher for better translations as --scores"
            )
        return 1 - np.minimum(rates, 1)
    if scores is None:
        return None
    values = _numbers(scores, "scores", origin)
    if np.all((values >= 0) & (values <= 1)):
        return values
    return (values - values.min()) / (np.ptp(values) or 1)


def _numbers(lines: Sequence[float | str], argument: str, origin: Origin) -> np.ndarray:
    return np.array(
        [parse_score(str(line), origin.line(argument, index)) for index, line in enumerate(lines)]
    )


def levenshtein_labels(translations: Ragged, references: Ragged) -> np.ndarray:
    """Whether each word of `translations` is aligned to the same word of its reference."""
    sentences, pairs = _paired(translations, references)
    numbers = np.arange(sentences.values.max(initial=0) + 1, dtype=np.int32)
    found = align(
        sentences, pairs, Lexicon([], numbers, numbers, None, None, None), _LEVENSHTEIN, shifts=False
    )
    places = np.repeat(translations.offsets[:-1], np.diff(found.first_link)) + found.hypothesis_position
    ok = np.zeros(len(translations.values), np.bool_)
    ok[places[found.kind == MATCH]] = True
    return ok


def edit_scores(translations: Ragged, references: Ragged) -> np.ndarray:
    """1 - HTER for each segment, at least 0."""
    edits = edit_counts(*_paired(translations, references))
    return 1 - np.minimum(edits / np.maximum(references.lengths(), 1), 1)


def _paired(translations: Ragged, references: Ragged) -> tuple[Ragged, np.ndarray]:
    pairs = np.arange(2 * translations.size, dtype=np.int32).reshape(2, -1).T
    return concatenate([translations, references]), np.ascontiguousarray(pairs)
