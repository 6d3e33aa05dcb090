"""Text that is no translation of its segment: a refusal, a preamble, a second try, a line out of place.

A tune set seldom shows a good engine failing so, and its learned weight would carry such a line.
"""

import numpy as np

from mtcombine.combination.bounds import Trust
from mtcombine.combination.evidence import Evidence
from mtcombine.combination.ngrams import Occurrences
from mtcombine.runtime.numbering import is_first
from mtcombine.runtime.ragged import Ragged
from mtcombine.text.traits import Trait

_AGREEING = 0.6  # A line agrees if other lines have this share of its letters, in whole words.
_STRANGE = 0.3  # Text with less than this share has nothing to do with the others.
_LEAST_LETTERS = 8  # Fewer extra letters are a matter of wording.
_PADDED = 1.4  # times the usual length
_TRUNCATED = 0.6  # Of the source's length. A usual length below this is no measure.


class StrayFinder:
    def __init__(self, evidence: Evidence, trust: Trust) -> None:
        segments, folded = evidence.segments, evidence.folded
        self._letters = segments.described["letters"] * segments.has(Trait.WORD)
        self._is_stop = segments.has(Trait.SENTENCE_END | Trait.COLON)
        self._is_shared = (folded.counts[: folded.unigram_count] > 0).sum(axis=1) > 1
        self._is_usual = trust.counts_reached(folded, trust.majority)[0] > 0

        measures = self._measure(segments.rows, folded.inputs)
        lengths, shared = (values.reshape(trust.lines.shape) for values in measures)
        self._most_agree = trust.holds(shared >= _AGREEING * lengths, trust.majority)
        ordered = np.sort(np.where(trust.lines, lengths, np.inf), axis=1)
        self._usual_length = ordered[np.arange(segments.count), trust.majority - 1]
        self._source_sentences = np.ones(segments.count)
        if source := segments.source:
            self._source_sentences = self._count_sentences(source).clip(1)
            least = _TRUNCATED * source.sums(self._letters[source.values])
            self._usual_length[self._usual_length < least] = np.inf

    def find(self, lines: Ragged, segment: np.ndarray, folded: Occurrences) -> np.ndarray:
        """Marks the lines that stand alone against agreeing others, or that add text to what most say."""
        lengths, shared = self._measure(lines, folded)
        strays = self._most_agree[segment] & (shared < _STRANGE * lengths)
        usual = self._usual_length[segment]
        extra = lengths - usual
        if extra.max(initial=0) >= _LEAST_LETTERS / 2:
            strays |= (extra >= _LEAST_LETTERS) & (lengths > _PADDED * usual)
            says_more = self._count_sentences(lines) > self._source_sentences[segment]
            remarks = says_more * self._strange_letters(lines, folded)
            strays |= (remarks >= _LEAST_LETTERS) & (extra >= remarks / 2)
        return strays

    def _measure(self, lines: Ragged, folded: Occurrences) -> tuple[np.ndarray, np.ndarray]:
        """Each line's letters, and those in words that two lines have."""
        letters = self._letters[lines.values]
        return lines.sums(letters), lines.sums(letters * self._is_shared[folded.ending[0, folded.is_token]])

    def _sentences(self, lines: Ragged) -> np.ndarray:
        """A number for each token that its sentence shares. A colon ends one too."""
        stops = self._is_stop[lines.values]
        return stops.cumsum() - stops + lines.row_of_values()

    def _count_sentences(self, lines: Ragged) -> np.ndarray:
        has_letters = self._letters[lines.values] > 0
        starts = is_first(self._sentences(lines)[has_letters].astype(np.uint64))
        return lines.where(has_letters).sums(starts)

    def _strange_letters(self, lines: Ragged, folded: Occurrences) -> np.ndarray:
        """Each line's letters in sentences that most trusted lines have nothing like."""
        letters, sentence = self._letters[lines.values], self._sentences(lines)
        usual = np.bincount(sentence, letters * self._is_usual[folded.ending[0, folded.is_token]])
        return lines.sums(letters * (usual < _STRANGE * np.bincount(sentence, letters))[sentence])
