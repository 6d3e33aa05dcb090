"""Grammar at a distance: word pairs of one sentence that no system uses together.

Trigrams cannot see an auxiliary that has lost its verb, or Sie beside du. Such a splice joins two
bigrams that no single line has both of. That also happens, harmlessly, when two independent choices
of a noun or verb come from different systems, so bigrams that differ only in such a word are exempt.
"""

import numpy as np

from mtcombine.combination.evidence import Evidence
from mtcombine.combination.ngrams import Ngrams, Occurrences
from mtcombine.runtime.kernels import kernel
from mtcombine.text.traits import Trait

_LONGEST_FUNCTION_WORD = 5
_REACH = 25  # tokens
_EXEMPT = -1  # Shares a system with every bigram.


class ClashFinder:
    def __init__(self, evidence: Evidence) -> None:
        segments, folded = evidence.segments, evidence.folded
        bigrams = folded.of_order(2)
        holders = _holders(folded, bigrams.stop)
        stem_of = folded.counterparts(evidence.stems)[: folded.unigram_count]
        stem_holders = _holders(evidence.stems, evidence.stems.unigram_count)[stem_of]
        is_long = segments.described["length"] > _LONGEST_FUNCTION_WORD
        is_lexical = is_long | segments.has(Trait.NUMBER | Trait.IDEOGRAPH) & ~segments.has(Trait.PARTICLE)
        lexical = is_lexical[folded.words]
        # Systems that share a stem and differ in its ending disagree on grammar, not on the word.
        uninflected = lexical & (stem_holders == holders[: folded.unigram_count])
        left, right = folded.prefix[bigrams], folded.last_unigram(2)
        exempt = uninflected[left] & uninflected[right]
        for word in left, right:
            exempt |= lexical[word] & (holders[bigrams] == stem_holders[word])
        holders[bigrams][exempt] = _EXEMPT
        self._holders = holders
        self._ends_sentence = segments.has(Trait.SENTENCE_END)[folded.word[: bigrams.stop]]

    def count(self, found: Occurrences) -> np.ndarray:
        """The clashes in each line, given its n-grams in the folded index."""
        counts = np.zeros(len(found.offsets) - 1, np.int64)
        _count(found.ending[1], found.offsets, self._holders, self._ends_sentence, counts)
        return counts


def _holders(ngrams: Ngrams, count: int) -> np.ndarray:
    """A bit for each system that has the n-gram. Past 64 systems share bits, which only hides clashes."""
    packed = np.packbits(ngrams.counts[:count], axis=1)
    padded = np.zeros((count, -(-packed.shape[1] // 8) * 8), np.uint8)
    padded[:, : packed.shape[1]] = packed
    return np.bitwise_or.reduce(padded.view(np.int64), axis=1)


@kernel
def _count(
    bigrams: np.ndarray,
    offsets: np.ndarray,
    holders: np.ndarray,
    ends_sentence: np.ndarray,
    counts: np.ndarray,
) -> None:
    for line in range(len(counts)):
        start = offsets[line]
        for position in range(offsets[line], offsets[line + 1]):
            if bigrams[position] < 0:
                continue
            for earlier in range(max(start, position - _REACH), position):
                if bigrams[earlier] >= 0 and holders[bigrams[earlier]] & holders[bigrams[position]] == 0:
                    counts[line] += 1
                    start = position  # One bad seam counts once, however many words it sets at odds.
                    break
            if ends_sentence[bigrams[position]]:
                start = position + 1
