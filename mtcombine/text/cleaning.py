"""The differences between two lines that mean nothing."""

import unicodedata

import regex

# NFC also swaps some single characters, such as the variant kanji of Japanese names. Those stay.
_COMPOSABLE = regex.compile(r"\P{NFC_Quick_Check=No}+")
_PILE_OF_ACCENTS = regex.compile(r"\p{M}{100}")  # No language has one, and sorting it takes quadratic time.


def clean(line: str) -> str:
    """Drop the space around a line, and compose its accents."""
    line = line.strip()
    if unicodedata.is_normalized("NFC", line) or _PILE_OF_ACCENTS.search(line):
        return line
    return _COMPOSABLE.sub(lambda run: unicodedata.normalize("NFC", run[0]), line)
