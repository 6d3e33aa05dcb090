"""A length that can be compared across scripts."""

import regex

_SYLLABLES = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]+")
_SYLLABLE_LENGTH = 2.5  # A Chinese, Japanese or Korean character says about as much as this many letters.


def length_in_letters(text: str) -> float:
    syllables = 0 if text.isascii() else sum(map(len, _SYLLABLES.findall(text)))
    return len(text) + (_SYLLABLE_LENGTH - 1) * syllables
