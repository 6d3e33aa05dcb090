"""From lines of text to a model, as `mtcombine lm` goes.

A kernel numbers the runs of text between spaces, so the tokeniser sees each distinct run only once.
"""

from collections.abc import Iterable

import numpy as np

from mtcombine.formats.lines import one_line
from mtcombine.lm.estimation import Estimate, check_order, kneser_ney
from mtcombine.runtime.batches import cut_batches
from mtcombine.runtime.errors import MtcombineError
from mtcombine.runtime.interning import Interner, intern, interned_words, new_interner, reserve
from mtcombine.runtime.intrinsics import int64
from mtcombine.runtime.kernels import kernel
from mtcombine.runtime.ragged import Ragged, Vocabulary, offsets_of, ragged
from mtcombine.runtime.scanning import LINE_FEED, as_block, byte_at, field_end, skip_blanks
from mtcombine.text.cleaning import clean
from mtcombine.text.escaping import escape
from mtcombine.text.tokens import Tokenizer, spaces_end_tokens

_BATCH_CHARACTERS = 1 << 17


def estimate_text(lines: Iterable[str], order: int, *, tokenized: bool = False) -> Estimate:
    """Estimate from one sentence a line; the result's `model()` answers queries.

    Raw text is tokenised and escaped. Tokenised text is split at spaces and tabs, and left as it is.
    """
    check_order(order)
    return kneser_ney(*number_lines(lines, tokenized=tokenized), order)


def number_lines(lines: Iterable[str], *, tokenized: bool = False) -> tuple[Ragged, list[str]]:
    """The lines as rows of indices into a list of words, less any blank lines at the end."""
    runs, batches = new_interner(), []
    for batch in cut_batches(map(one_line, lines), len, _BATCH_CHARACTERS):
        data = as_block("\n".join(batch).encode(), b"\n")
        divisible = np.full(len(batch), True) if tokenized else np.array(list(map(spaces_end_tokens, batch)))
        runs = reserve(runs, len(data) // 2, len(data))
        batches.append(Ragged(*_number_runs(data, divisible, runs)))
    words = interned_words(runs)
    if not tokenized:
        words = _tokenize_in_place(batches, words)
    if not words:
        raise MtcombineError("there are no words to estimate a language model from; give one sentence a line")
    lengths = np.trim_zeros(np.concatenate([batch.lengths() for batch in batches]), "b")
    return Ragged(np.concatenate([batch.values for batch in batches]), offsets_of(lengths)), words


def _tokenize_in_place(batches: list[Ragged], runs: list[str]) -> list[str]:
    """Replace each run's number by those of its tokens, and give the tokens."""
    tokenizer, tokens = Tokenizer(), Vocabulary()
    tokens_of_run = ragged([list(map(tokens.__getitem__, tokenizer.words(clean(run)))) for run in runs])
    for index, batch in enumerate(batches):
        taken = tokens_of_run.take(batch.values)
        batches[index] = Ragged(taken.values, taken.offsets[batch.offsets])
    return list(map(escape, tokens))


@kernel
def _number_runs(data: np.ndarray, divisible: np.ndarray, runs: Interner) -> tuple[np.ndarray, np.ndarray]:
    """Each line's runs, as the fields of a `Ragged`. A line that is not divisible is one run."""
    numbers, offsets = np.empty(len(data) // 2, np.int32), np.zeros(len(divisible) + 1, np.int64)
    end, size = int64(0), 0
    for line in range(len(divisible)):
        start = skip_blanks(data, end)
        while byte_at(data, start) != LINE_FEED:
            end = field_end(data, start)
            while not divisible[line] and byte_at(data, end) != LINE_FEED:
                end += 1
            numbers[size] = intern(runs, data, start, end)
            start, size = skip_blanks(data, end), size + 1
        end, offsets[line + 1] = start + 1, size
    return numbers[:size].copy(), offsets
