"""Negations of some widely translated languages. They are short, so rules for content words miss them.

One list serves every language. A word that means something else in another is merely kept with more care.
"""

_BY_LANGUAGE = {
    "ar": "لا لم لن ليس",
    "cs pl": "ne není nikdy nie nigdy",
    "da no sv": "ikke inte aldrig ingen",
    "de": "nicht nichts nie niemals niemand kein keine keinem keinen keiner keines weder",
    "el": "δεν μην όχι ποτέ",
    "en": "no not never cannot none nothing nobody neither",
    "es it pt": "no non não nunca nada nadie ninguém nessuno",
    "et fi": "ei pole",
    "fr": "pas jamais rien aucun aucune",
    "he": "לא אין",
    "hi": "नहीं मत",
    "hu ro tr": "nem nu değil yok",
    "id vi": "tidak bukan không",
    "nl": "niet geen nooit niets",
    "ru uk": "не нет ні немає никогда ніколи",
    "zh": "不 没 沒 未 无 無",
}
_NEGATIONS = frozenset(word.casefold() for words in _BY_LANGUAGE.values() for word in words.split())


def is_negation(folded: str) -> bool:
    return folded in _NEGATIONS or folded.endswith("n't")
