"""From lines of text to a model, as `mtcombine lm` goes."""

import array
from collections.abc import Callable, Iterable

import numpy as np

from mtcombine.lm.estimation import Estimate, check_order, kneser_ney
from mtcombine.runtime.errors import MtcombineError
from mtcombine.runtime.ragged import Ragged, Vocabulary
from mtcombine.text.cleaning import clean
from mtcombine.text.escaping import escape
from mtcombine.text.tokens import Tokenizer, spaces_end_tokens

_LONGEST_REMEMBERED = 40  # Longer runs, such as Chinese sentences, seldom come again.


class _Runs(dict[str, bytes]):
    """The word numbers of each run of text between spaces, as int32. Most runs have been seen before."""

    def __init__(self, split: Callable[[str], Iterable[str]]) -> None:
        self.split = split
        self.words = Vocabulary()

    def __missing__(self, run: str) -> bytes:
        numbers = array.array("i", map(self.words.__getitem__, self.split(run))).tobytes()
        if len(run) <= _LONGEST_REMEMBERED:
            self[run] = numbers
        return numbers


def estimate_text(lines: Iterable[str], order: int, *, tokenized: bool = False) -> Estimate:
    """Estimate from one sentence a line; the result's `model()` answers queries.

    Raw text is tokenised and escaped. Tokenised text is split at spaces and tabs, and left as it is.
    """
    check_order(order)
    return kneser_ney(*number_lines(lines, tokenized=tokenized), order)


def number_lines(lines: Iterable[str], *, tokenized: bool = False) -> tuple[Ragged, list[str]]:
    """The lines as rows of indices into a list of words, less any blank lines at the end."""
    tokenizer = Tokenizer()
    runs = _Runs(_split_at_blanks if tokenized else lambda run: map(escape, tokenizer.words(clean(run))))
    values, ends = bytearray(), array.array("q", [0])
    for line in lines:
        whole = not (tokenized or spaces_end_tokens(line))
        values += runs[line] if whole else b"".join(map(runs.__getitem__, line.split(" ")))
        ends.append(len(values))
    if not values:
        raise MtcombineError("there are no words to estimate a language model from; give one sentence a line")
    offsets = np.array(ends[: ends.index(len(values)) + 1]) // np.dtype(np.int32).itemsize
    return Ragged(np.frombuffer(values, np.int32), offsets), list(runs.words)


def _split_at_blanks(run: str) -> Iterable[str]:
    return filter(None, run.replace("\r", "\t").replace("\n", "\t").split("\t"))
