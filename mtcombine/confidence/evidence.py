"""Segments to judge, with what the user knows beside their text: log probabilities and feature columns."""

import difflib
import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtcombine.confidence.labels import Origin, check_counts
from mtcombine.confidence.units import Pairs, Text, plain_spelling, text_of_lines, text_of_words
from mtcombine.formats.tags import parse_numbers
from mtcombine.runtime.errors import MtcombineError
from mtcombine.runtime.ragged import Ragged, offsets_of, spans
from mtcombine.text.traits import fold

NumberLines = Sequence[str] | Sequence[Sequence[float]]  # A segment's numbers, as a line or as a list.

_LEAST_LIKENESS = 0.6
_LOWEST_LOGPROB = -100.0
_MARKERS = frozenset(["</s>", "<s>", "<pad>", "<|endoftext|>", "<|im_end|>"])
_SPACE_MARKS = str.maketrans("", "", "▁Ġ ")


class Evidence(NamedTuple):
    """Each given field has an entry for each segment."""

    subwords: Sequence[str] | None = None  # The engine's pieces, with spaces between them.
    logprobs: NumberLines | None = None  # One for each piece, and perhaps one more for the end.
    word_features: NumberLines | None = None  # The same count of numbers for each word, word after word.
    segment_features: NumberLines | None = None


class Layout(NamedTuple):
    """The evidence that a model takes."""

    logprobs: bool
    word_features: int
    segment_features: int


class Segments(NamedTuple):
    """Whatever else is known of a unit or a segment, an encoder's output too, is a column here."""

    pairs: Pairs
    unit_columns: np.ndarray  # float32 [target units, any]
    segment_columns: np.ndarray  # float32 [segments, any]

    @classmethod
    def plain(cls, pairs: Pairs) -> "Segments":
        units = len(pairs.target.starts_word)
        return cls(pairs, np.empty((units, 0), np.float32), np.empty((pairs.size, 0), np.float32))

    def take(self, segments: np.ndarray, places: Ragged | None = None) -> "Segments":
        """The given segments, with only the target units at `places` if those are given."""
        places = self.pairs.target.places(segments) if places is None else places
        pairs = Pairs(self.pairs.source.take(segments), self.pairs.target.at(places))
        return Segments(pairs, self.unit_columns[places.values], self.segment_columns[segments])


def find_layout(evidence: Evidence, words: Sequence[Sequence[str]], origin: Origin) -> Layout:
    """The layout of the first segment that has words."""
    check_counts(origin, translations=words, **evidence._asdict())
    first = next((index for index, row in enumerate(words) if row), None)

    def width(argument: str) -> int:
        if getattr(evidence, argument) is None or first is None:
            return 0
        count = len(_numbers(evidence, argument, first, origin))
        return max(count // len(words[first]) if argument == "word_features" else count, 1)

    return Layout(evidence.logprobs is not None, width("word_features"), width("segment_features"))


def build_segments(
    sources: Sequence[str], words: Sequence[Sequence[str]], evidence: Evidence, layout: Layout, origin: Origin
) -> Segments:
    check_counts(origin, translations=words, **evidence._asdict())
    check_given(evidence, layout)
    pairs = Pairs(text_of_lines(sources), text_of_words(words))
    unit_columns, segment_columns = ([columns] for columns in Segments.plain(pairs)[1:])
    if layout.logprobs:
        of_units, of_ends = _logprob_columns(pairs.target, evidence, origin)
        unit_columns.append(of_units)
        segment_columns.append(of_ends)
    if layout.word_features:
        rows = _feature_rows(evidence, "word_features", list(map(len, words)), layout.word_features, origin)
        unit_columns.append(rows[pairs.target.word_of_units()])
    if layout.segment_features:
        counts = [1] * len(words)
        segment_columns.append(
            _feature_rows(evidence, "segment_features", counts, layout.segment_features, origin)
        )
    return Segments(
        pairs, np.hstack(unit_columns, dtype=np.float32), np.hstack(segment_columns, dtype=np.float32)
    )


def check_given(evidence: Evidence, layout: Layout) -> None:
    """Refuse evidence that the model does not take, and the lack of any that it does."""
    if (evidence.subwords is None) != (evidence.logprobs is None):
        raise MtcombineError("--subwords and --logprobs go together; give both")
    for argument, taken in layout._asdict().items():
        flag = "--subwords and --logprobs" if argument == "logprobs" else f"--{argument.replace('_', '-')}"
        if taken and getattr(evidence, argument) is None:
            raise MtcombineError(f"the model was trained with {flag}; give the same here, or train without")
        if not taken and getattr(evidence, argument) is not None:
            raise MtcombineError(f"the model was trained without {flag}; do without here too, or train again")


def _numbers(evidence: Evidence, argument: str, index: int, origin: Origin) -> list[float]:
    line = getattr(evidence, argument)[index]
    return parse_numbers(
        line if isinstance(line, str) else " ".join(map(str, line)), origin.line(argument, index)
    )


def _feature_rows(
    evidence: Evidence, argument: str, counts: list[int], width: int, origin: Origin
) -> np.ndarray:
    values: list[float] = []
    for index, count in enumerate(counts):
        numbers = _numbers(evidence, argument, index, origin)
        if len(numbers) != count * width:
            each = f"each of its {count} words" if argument == "word_features" else "each segment"
            raise MtcombineError(
                f"{origin.line(argument, index)}: {len(numbers)} numbers do not fit; give {width} for {each}"
            )
        values += numbers
    return np.clip(values, -1e30, 1e30).reshape(-1, width)  # Larger ones would overflow float32 when summed.


@functools.lru_cache(maxsize=1 << 16)
def _piece_letters(piece: str) -> str:
    if piece in _MARKERS:
        return ""
    return fold(plain_spelling(piece.removesuffix("@@"))).translate(_SPACE_MARKS)


def _logprob_columns(target: Text, evidence: Evidence, origin: Origin) -> tuple[np.ndarray, np.ndarray]:
    """Columns for units, from the pieces that each overlaps, and for segments."""
    spellings = list(map(_piece_letters, target.spellings))
    units = [spellings[number] for number in target.rows.values.tolist()]
    logprobs: list[float] = []
    piece_ends: list[np.ndarray] = [np.empty(0, np.int64)]
    whole = np.zeros((target.rows.size, 3))
    unit_offsets = offsets_of(list(map(len, units)))
    for index, (start, end) in enumerate(zip(target.rows.offsets, target.rows.offsets[1:], strict=False)):
        if start < end:
            pieces, values = _read_pieces(evidence, index, origin)
            ends = _place_pieces(pieces, "".join(units[start:end]), origin, index)
            piece_ends.append(unit_offsets[start] + ends)
            logprobs += values[: len(pieces)]
            whole[index] = sum(values) / len(values), sum(values), sum(values[len(pieces) :])
    if not units:
        return np.empty((0, 5)), whole
    ends = np.concatenate(piece_ends)
    # The clipping keeps units without letters inside their own segment's pieces.
    segment, bounds = target.rows.row_of_values(), np.cumsum(list(map(len, piece_ends)))
    first = np.clip(
        np.searchsorted(ends, unit_offsets[:-1], "right"), bounds[segment], bounds[segment + 1] - 1
    )
    last = np.clip(np.searchsorted(ends, unit_offsets[1:], "left"), first, bounds[segment + 1] - 1)
    overlapped = spans(np.array(logprobs), first, last + 1)
    starts, counts = overlapped.offsets[:-1], overlapped.lengths()
    total, least = np.add.reduceat(overlapped.values, starts), np.minimum.reduceat(overlapped.values, starts)
    return np.column_stack([total, total / counts, least, overlapped.values[starts], counts]), whole


def _read_pieces(evidence: Evidence, index: int, origin: Origin) -> tuple[list[str], list[float]]:
    assert evidence.subwords is not None
    pieces, values = evidence.subwords[index].split(), _numbers(evidence, "logprobs", index, origin)
    if not pieces or len(values) - len(pieces) not in (0, 1):
        raise MtcombineError(
            f"{origin.line('logprobs', index)}: {len(values)} numbers do not fit the {len(pieces)} pieces in "
            f"{origin.name('subwords')}; give one for each piece, and perhaps one for the end"
        )
    if max(values) > 1e-3:
        raise MtcombineError(
            f"{origin.line('logprobs', index)}: {max(values):g} is above 0; give log probabilities"
        )
    spoken = len(pieces) - (len(pieces) > 1 and pieces[-1] in _MARKERS)
    return list(map(_piece_letters, pieces[:spoken])), [max(value, _LOWEST_LOGPROB) for value in values]


def _place_pieces(pieces: list[str], letters: str, origin: Origin, index: int) -> np.ndarray:
    """Where each piece ends in the translation's `letters`, which a detokeniser may have changed a little."""
    ends, joined = np.cumsum(list(map(len, pieces))), "".join(pieces)
    if joined == letters:
        return ends
    matcher = difflib.SequenceMatcher(None, joined, letters, autojunk=len(letters) > 2000)
    if matcher.ratio() < _LEAST_LIKENESS and len(letters) > 20:
        raise MtcombineError(
            f"{origin.line('subwords', index)}: these pieces do not spell the translation in "
            f"{origin.name('translations')}; give the same segments in the same order"
        )
    corners = [(0, 0), *((end, other_end) for _, _, end, _, other_end in matcher.get_opcodes())]
    return np.rint(np.interp(ends, *zip(*corners, strict=True))).astype(np.int64)
