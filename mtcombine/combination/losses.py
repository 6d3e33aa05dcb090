"""What any candidate, spliced or whole, may have failed to carry over from the source."""

from collections import Counter

import numpy as np

from mtcombine.combination.bounds import UNBOUNDED, Bounds, Trust
from mtcombine.combination.evidence import Evidence
from mtcombine.combination.ngrams import Ngrams, Occurrences
from mtcombine.combination.segments import MAX_TOKENS
from mtcombine.combination.strays import StrayFinder
from mtcombine.runtime.ragged import Ragged
from mtcombine.text.nesting import MarkupShape, markup_shape
from mtcombine.text.traits import Trait

_CUT_SHORT = 0.7  # of a complete line's length
_LONGEST_RATIO = 1.6  # of a complete line's length to its source's
_NOT_PLAIN = Trait.NUMBER | Trait.URL | Trait.MARKUP


class LossFinder:
    def __init__(self, evidence: Evidence, values: Ngrams, trust: Trust) -> None:
        """`values` indexes the lines' words by their "value" form."""
        self._segments, self._trust = evidence.segments, trust
        self._is_plain = self._segments.has(Trait.WORD) & ~self._segments.has(_NOT_PLAIN)
        self._markup_bounds, self._fact_bounds = self._bound_values(values)
        self._stray_finder = StrayFinder(evidence, trust)
        self._kept_by_none = self._markup_in_no_line(values)
        self._shapes = self._wanted_shapes()
        self._sentences, self._full_length = self._complete_lines()
        self._in_source = self._source_counts(evidence.folded) > 0
        self._is_translatable = self._are_translated(evidence.folded)

    def weigh(
        self, lines: Ragged, segment: np.ndarray, folded: Occurrences, values: Occurrences
    ) -> np.ndarray:
        """One number for each line, in which a graver kind of loss outweighs any amount of the next."""
        # A respelled placeholder is both missing and surplus, and is no worse than a dropped one.
        missing, surplus = self._markup_bounds.violations(values, segment)
        markup = np.maximum(missing + self._kept_by_none[segment], surplus)
        if self._shapes:
            marks = self._segments.only(Trait.MARKUP, lines)
            for line in np.flatnonzero(np.isin(segment, list(self._shapes))).tolist():
                markup[line] += self._shape(marks, line) != self._shapes[segment[line]]
        sentences, length = self._extent(lines)
        kinds = (
            self._are_copies(lines, folded) & self._is_translatable[segment],
            markup,
            (sentences < self._sentences[segment]) & (length < _CUT_SHORT * self._full_length[segment]),
            self._stray_finder.find(lines, segment, folded),
            self._fact_bounds.violations(values, segment)[0],
        )
        return np.polyval(np.minimum(kinds, MAX_TOKENS - 1), MAX_TOKENS)

    def _source_counts(self, ngrams: Ngrams) -> np.ndarray:
        source = self._segments.source
        if source is None:
            return np.zeros(ngrams.unigram_count, np.int32)
        return ngrams.counts_in(source, max_order=1).astype(np.int32)

    def _bound_values(self, values: Ngrams) -> tuple[Bounds, Bounds]:
        """Markup: the source's, or else that of half the trusted lines.

        Facts: the numbers and URLs of most of them, and a negation that all but one have.
        """
        trust = self._trust
        of_half, of_most, of_others = trust.counts_reached(
            values, trust.half, trust.majority, trust.all_but_one
        )
        markup, url, number, negation = (
            self._segments.has(kind)[values.words]
            for kind in (Trait.MARKUP, Trait.URL, Trait.NUMBER, Trait.NEGATION)
        )
        unbounded = np.full_like(of_most, UNBOUNDED)
        facts = Bounds(values, np.minimum(of_most * (number | url) + of_others * negation, 1), unbounded)
        if self._segments.source is None:
            return Bounds(values, of_half * markup, unbounded), facts
        wanted = self._source_counts(values)
        return Bounds(values, wanted * (markup | url), np.where(markup, wanted, unbounded)), facts

    def _markup_in_no_line(self, values: Ngrams) -> np.ndarray:
        segments = self._segments
        if segments.source is None:
            return np.zeros(segments.count, np.int64)
        marks = segments.only(Trait.MARKUP, segments.source)
        found = values.find(marks, np.arange(segments.count))
        return found.of_order(1).sums(found.ending[0] < 0).astype(np.int64)

    def _shape(self, marks: Ragged, line: int) -> MarkupShape:
        return markup_shape(self._segments.spell(marks.row(line)))

    def _wanted_shapes(self) -> dict[int, MarkupShape]:
        """For segments with markup whose order or nesting matters."""
        segments = self._segments
        if not segments.has(Trait.MARKUP).any():
            return {}
        marks = segments.only(Trait.MARKUP, segments.rows if segments.source is None else segments.source)
        wanted = {}
        for segment in np.flatnonzero(marks.lengths().reshape(segments.count, -1).any(axis=1)).tolist():
            trusted = segment * segments.system_count + np.flatnonzero(self._trust.lines[segment])
            rows = trusted.tolist() if segments.source is None else [segment]
            shape = Counter(self._shape(marks, row) for row in rows).most_common(1)[0][0]
            if any(shape):
                wanted[segment] = shape
        return wanted

    def _extent(self, lines: Ragged) -> tuple[np.ndarray, np.ndarray]:
        """Each line's sentence ends, and its length in a unit that suits any script."""
        ends = lines.sums(self._segments.has(Trait.SENTENCE_END)[lines.values])
        return ends, lines.sums(self._segments.described["letters"][lines.values])

    def _complete_lines(self) -> tuple[np.ndarray, np.ndarray]:
        """For each segment, the sentence ends of a complete line, and the length of the shortest, or 0.

        The source says what is complete, since the majority may be cut short. A line that is too long for
        the source does not count, or an engine's chatter would outrank the translations.
        """
        segments, trusted = self._segments, self._trust.lines
        ends, lengths = (values.reshape(trusted.shape) for values in self._extent(segments.rows))
        if segments.source is None:
            ordered = np.sort(ends * trusted, axis=1)
            wanted, longest = ordered[np.arange(segments.count), -self._trust.half], np.array(np.inf)
        else:
            wanted, source_lengths = self._extent(segments.source)
            longest = _LONGEST_RATIO * source_lengths[:, None]
        complete = trusted & (ends >= wanted[:, None]) & (lengths <= longest)
        shortest = lengths.min(axis=1, where=complete, initial=np.inf)
        return wanted, np.where(complete.any(axis=1), shortest, 0)

    def _are_translated(self, folded: Ngrams) -> np.ndarray:
        """Marks the segments that half the trusted lines do not copy; most, for one word, as names are."""
        trust = self._trust
        copies = self._are_copies(self._segments.rows, folded.inputs).reshape(trust.lines.shape)
        words = np.bincount(
            folded.segment[folded.of_order(1)], self._in_source * self._is_plain[folded.words]
        )
        return trust.holds(~copies, np.where(words > 1, trust.half, trust.majority))

    def _are_copies(self, lines: Ragged, folded: Occurrences) -> np.ndarray:
        """An untranslated line keeps all the source's markup and numbers, and must not win by that."""
        plain = self._is_plain[lines.values]
        words, copied = (
            lines.sums(plain),
            lines.sums(plain & self._in_source[folded.ending[0, folded.is_token]]),
        )
        return (words > 0) & (copied == words)
