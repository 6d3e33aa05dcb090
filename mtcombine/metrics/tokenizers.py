"""The tokens that metrics count. They are sacrebleu's, so that scores compare with published ones."""

import functools
from collections.abc import Callable, Sequence

import regex

from mtcombine.runtime.progress import notice
from mtcombine.runtime.ragged import Ragged, Vocabulary
from mtcombine.text.languages import base_language
from mtcombine.text.tokens import UNSPACED_LETTERS

_BY_LANGUAGE = {"zh": "zh"} | dict.fromkeys(("ja", "th", "lo", "km", "my", "bo", "dz"), "char")
_SAMPLED_LINES, _SAMPLED_CHARACTERS = 200, 200


def choose_tokenizer(lang: str | None, references: Sequence[str]) -> str:
    """`13a`, `zh` or `char`: the language's, or without a language the one that suits the script."""
    by_script = _by_script(references)
    if not lang:
        if by_script != "13a":
            notice(f"the references put no space between words, so the {by_script} tokeniser is used")
        return by_script
    chosen = _BY_LANGUAGE.get(base_language(lang), "13a")
    if chosen == "13a" and by_script != "13a":
        notice(
            f"the references put no space between words, so word metrics for {lang} will mean little; "
            "--lang is the language of the translations"
        )
    return chosen


def _by_script(lines: Sequence[str]) -> str:
    sample = " ".join(line[:_SAMPLED_CHARACTERS] for line in lines[:: len(lines) // _SAMPLED_LINES + 1])
    if sample.isascii():
        return "13a"
    han, others, letters = (
        len(regex.findall(f"[{characters}]", sample))
        for characters in (r"\p{Han}", rf"\p{{Hiragana}}\p{{Katakana}}{UNSPACED_LETTERS}", r"\p{L}")
    )
    if 3 * (han + others) <= letters:  # One such character says as much as about three letters.
        return "13a"
    return "zh" if 10 * others < han else "char"


def tokenize(lines: Sequence[str], tokenizer: str) -> tuple[Ragged, list[str]]:
    """The lines as rows of word numbers, and the word for each number."""
    words, split = Vocabulary(), _splitter(tokenizer)
    if tokenizer != "13a":
        return words.encode([split(line) for line in lines]), list(words)
    # No rule of 13a looks past a space, so each distinct chunk needs tokenising only once.
    chunks = Vocabulary()
    rows = chunks.encode([line.split(" ") for line in lines])
    tokens_of_chunk = words.encode([[chunk] if chunk.isalnum() else split(chunk) for chunk in chunks])
    tokens = tokens_of_chunk.take(rows.values)
    return Ragged(tokens.values, tokens.offsets[rows.offsets]), list(words)


@functools.cache
def _splitter(tokenizer: str) -> Callable[[str], list[str]]:
    if tokenizer == "space":
        return str.split
    if tokenizer == "char":
        return lambda line: list("".join(line.split()))
    from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a
    from sacrebleu.tokenizers.tokenizer_zh import TokenizerZh

    spaced = TokenizerZh() if tokenizer == "zh" else Tokenizer13a()
    return lambda line: spaced(line).split()
