"""Language codes as users write them."""

import re

# Three-letter codes, as in FLORES and NLLB, and aliases of the languages that get special treatment.
_ALIASES = {
    **{"ara": "ar", "arb": "ar", "ces": "cs", "dan": "da", "deu": "de", "ell": "el", "eng": "en"},
    **{"est": "et", "fin": "fi", "fra": "fr", "hin": "hi", "hun": "hu", "ita": "it", "jpn": "ja"},
    **{"khm": "km", "kor": "ko", "lao": "lo", "mya": "my", "nld": "nl", "pol": "pl", "por": "pt"},
    **{"ron": "ro", "rus": "ru", "spa": "es", "swe": "sv", "tha": "th", "tur": "tr", "ukr": "uk"},
    **{"bod": "bo", "zho": "zh", "cmn": "zh", "yue": "zh", "nb": "no", "nn": "no", "nob": "no"},
}


def base_language(lang: str | None) -> str:
    """The language alone: `pt` for pt-BR, `zh` for zh_Hans or zho_Hans, and "" for None."""
    code = re.split("[-_]", (lang or "").strip().lower())[0]
    return _ALIASES.get(code, code)
