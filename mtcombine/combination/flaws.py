"""Checks that no score can outweigh, judged against a segment's most trusted lines.

Only a few lines are trusted, since a rule that asked for every input would let one junk system
switch it off.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from mtcombine.combination.clashes import ClashFinder
from mtcombine.combination.evidence import Evidence
from mtcombine.combination.ngrams import Ngrams, Occurrences, index_ngrams
from mtcombine.combination.segments import MAX_TOKENS
from mtcombine.runtime.kernels import kernel
from mtcombine.runtime.numbering import extend_hash, hash_rows, number_keys
from mtcombine.runtime.ragged import Ragged
from mtcombine.text.nesting import TagPlaces, is_balanced, tag_places
from mtcombine.text.traits import Trait

TRUSTED = 6
_UNBOUNDED = 1 << 30


class Verdicts(NamedTuple):
    flawed: np.ndarray  # A spliced candidate with a flaw is never the output.
    losses: np.ndarray  # Placeholders, tags, numbers and URLs not kept. The fewest wins, spliced or not.
    clashes: np.ndarray  # Each is a risk, which the candidate's merit must pay for.


class _Bounds(NamedTuple):
    """How often each of the first n-grams of an index may occur in an output."""

    ngrams: Ngrams
    low: np.ndarray
    high: np.ndarray

    def violations(self, found: Occurrences, segment: np.ndarray) -> np.ndarray:
        missing = np.bincount(self.ngrams.segment[: len(self.low)], self.low)[segment].astype(np.int64)
        _add_violations(found.ending, found.offsets, self.low, self.high, np.zeros_like(self.low), missing)
        return missing


class Inspector:
    def __init__(self, evidence: Evidence, trust_order: np.ndarray) -> None:
        """`trust_order` lists each segment's systems, the most trusted first."""
        self._segments = segments = evidence.segments
        present = np.take_along_axis(segments.present, trust_order, 1)
        self._trusted = np.zeros_like(present)
        np.put_along_axis(self._trusted, trust_order, present & (present.cumsum(axis=1) <= TRUSTED), 1)
        self._trusted_count = self._trusted.sum(axis=1)

        self._word_bounds = self._bound_words(evidence.folded)
        self._clash_finder = ClashFinder(evidence)
        self._number_bounds = self._markup_bounds = None
        if segments.has(Trait.NUMBER | Trait.URL | Trait.MARKUP).any():
            self._values = index_ngrams(segments, "value", 1)
            self._number_bounds, self._markup_bounds = self._bound_values(self._values)
        sizes = self._sizes(segments.rows).reshape(2, *present.shape)
        self._least_sizes = np.where(self._trusted, sizes, _UNBOUNDED).min(axis=2)
        self._inputs = number_keys(_keys(segments.rows, segments.segment_of_row))
        marks = self._marks(segments.rows)
        self._sound_marks = number_keys(_keys(marks, segments.segment_of_row)[self._are_sound(marks)])
        self._tag_places = self._wanted_tag_places(marks)

    def judge(self, lines: Ragged, segment: np.ndarray) -> Verdicts:
        """Judge candidates, given as word numbers."""
        marks = self._marks(lines)
        folded = self._word_bounds.ngrams.find(lines, segment, 2)
        flawed = self._word_bounds.violations(folded, segment) > 0
        flawed |= (self._sizes(lines) < self._least_sizes[:, segment]).any(axis=0)
        flawed |= self._sound_marks.find(_keys(marks, segment)) < 0
        flawed &= self._inputs.find(_keys(lines, segment)) < 0
        losses = np.zeros(lines.size, np.int64)
        if self._number_bounds and self._markup_bounds:
            values = self._values.find(lines, segment)
            losses += self._markup_bounds.violations(values, segment)
            for line in np.flatnonzero(np.isin(segment, list(self._tag_places))).tolist():
                losses[line] += tag_places(self._spell(marks, line)) != self._tag_places[segment[line]]
            # Markup comes first: without it, a program that uses the text breaks.
            losses = losses * MAX_TOKENS + self._number_bounds.violations(values, segment)
        return Verdicts(flawed, losses, self._clash_finder.count(folded))

    def _trusted_counts(self, index: Ngrams, span: slice) -> np.ndarray:
        return index.counts[span] * self._trusted.take(index.segment[span], 0)

    def _reached_by(self, index: Ngrams, holders: np.ndarray) -> np.ndarray:
        """For each unigram, the count that `holders[segment]` of the trusted lines reach."""
        counts = np.sort(self._trusted_counts(index, index.of_order(1)), axis=1)
        return counts[np.arange(len(counts)), -holders[index.segment[: len(counts)]]].astype(np.int32)

    def _bound_words(self, folded: Ngrams) -> _Bounds:
        """No word or word pair more often than in any trusted line; no word that five in six have missing."""
        is_word = self._segments.has(Trait.WORD)[folded.words]
        pairs = is_word[folded.prefix[folded.of_order(2)]] & is_word[folded.last_unigram(2)]
        limited = np.concatenate([self._segments.has(Trait.CONTENT)[folded.words], pairs])
        most = self._trusted_counts(folded, slice(len(limited))).max(axis=1, initial=1).astype(np.int32)
        low = np.zeros(len(limited), np.int32)
        low[: len(is_word)] = is_word & (self._reached_by(folded, (5 * self._trusted_count + 5) // 6) > 0)
        return _Bounds(folded, low, np.where(limited, most, np.int32(_UNBOUNDED)))

    def _bound_values(self, values: Ngrams) -> tuple[_Bounds, _Bounds]:
        """The numbers and URLs of most trusted lines; and exactly the source's markup, or at least theirs."""
        segments = self._segments
        usual = self._reached_by(values, self._trusted_count // 2 + 1)
        unbounded = np.full_like(usual, _UNBOUNDED)
        numbers = _Bounds(
            values, np.minimum(usual, 1) * segments.has(Trait.NUMBER | Trait.URL)[values.words], unbounded
        )
        markup = segments.has(Trait.MARKUP)[values.words]
        if segments.source is None:
            return numbers, _Bounds(values, usual * markup, unbounded)
        found = values.find(segments.source, np.arange(segments.count))
        wanted = found.counts(len(values), 1)[:, 0].astype(np.int32)
        return numbers, _Bounds(values, wanted * markup, np.where(markup, wanted, unbounded))

    def _sizes(self, lines: Ragged) -> np.ndarray:
        return np.array([lines.lengths(), lines.sums(self._segments.described["length"][lines.values])])

    def _marks(self, lines: Ragged) -> Ragged:
        return lines.where(self._segments.has(Trait.PAIRED)[lines.values])

    def _spell(self, marks: Ragged, line: int) -> tuple[str, ...]:
        return tuple([self._segments.words[word] for word in marks.row(line).tolist()])

    def _are_sound(self, marks: Ragged) -> np.ndarray:
        """Which inputs have brackets, quotes and tags that a spliced line may copy.

        It must copy one input's exactly, which also keeps it from mixing styles of quotation.
        """
        kinds = number_keys(hash_rows(*marks))
        balanced = np.array([is_balanced(self._spell(marks, line)) for line in kinds.first])[kinds.numbers]
        balanced = balanced.reshape(self._trusted.shape)
        expected = 2 * (balanced & self._trusted).sum(axis=1) > self._trusted_count
        return (self._segments.present & (balanced | ~expected[:, None])).ravel()

    def _wanted_tag_places(self, marks: Ragged) -> dict[int, TagPlaces]:
        segments = self._segments
        tags = segments.has(Trait.PAIRED) & segments.has(Trait.MARKUP)
        if not tags.any():
            return {}
        source_marks = None if segments.source is None else self._marks(segments.source)
        wanted = {}
        for segment in np.unique(segments.segment_of_row[marks.sums(tags[marks.values]) > 0]).tolist():
            if source_marks is None:
                rows = segment * segments.system_count + np.flatnonzero(self._trusted[segment])
                places = Counter(tag_places(self._spell(marks, row)) for row in rows).most_common(1)[0][0]
            else:
                places = tag_places(self._spell(source_marks, segment))
            if places:
                wanted[segment] = places
        return wanted


def _keys(lines: Ragged, segment: np.ndarray) -> np.ndarray:
    return extend_hash(hash_rows(*lines), segment)


@kernel
def _add_violations(
    ending: np.ndarray,
    offsets: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    seen: np.ndarray,
    total: np.ndarray,
) -> None:
    """`total` starts as each line's number of required occurrences; those that it has are taken off."""
    for line in range(len(total)):
        for order in range(len(ending)):
            for position in range(offsets[line], offsets[line + 1]):
                ngram = ending[order, position]
                if ngram >= 0:
                    seen[ngram] += 1
                    total[line] += int(seen[ngram] > high[ngram]) - int(seen[ngram] <= low[ngram])
            for position in range(offsets[line], offsets[line + 1]):
                seen[max(ending[order, position], 0)] = 0
