"""Snowball stems."""

from collections.abc import Sequence

import Stemmer

from mtcombine.text.languages import base_language


def _stemmer(lang: str | None) -> Stemmer.Stemmer | None:
    # A stemmer cannot be shared between threads, and a new one without a cache costs a microsecond.
    try:
        return Stemmer.Stemmer(base_language(lang), 0)
    except (KeyError, UnicodeEncodeError):
        return None


def has_stemmer(lang: str | None) -> bool:
    return _stemmer(lang) is not None


def stem_words(words: Sequence[str], lang: str | None) -> list[str]:
    """The stems of lower-case `words`, or the words themselves where the language has no stemmer."""
    stemmer = _stemmer(lang)
    return stemmer.stemWords(words) if stemmer else list(words)
