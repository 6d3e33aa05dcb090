"""How a user's token is spelled in Moses' files: phrase tables, ARPA models, input and references."""

import re

_NAMED = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "'": "&apos;", '"': "&quot;"}
_CHARACTERS = {entity: character for character, entity in _NAMED.items()}

_UNSAFE = re.compile(r"""[&|<>'"\[\]\s\x00-\x1f\x7f-\x9f]""")
_ENTITY = re.compile(r"&(?:amp|lt|gt|apos|quot|#([1-9][0-9]{0,4}|0));")


def escape(word: str) -> str:
    """Moses' own escaping, with numeric entities for whitespace and control characters as well."""
    return word if word.isalnum() else _UNSAFE.sub(_entity, word)


def unescape(word: str) -> str:
    """Undo `escape`. Entities that it never writes stay as they are."""
    return _ENTITY.sub(_character, word) if "&" in word else word


def _entity(found: re.Match[str]) -> str:
    return _NAMED.get(found[0]) or f"&#{ord(found[0])};"


def _character(found: re.Match[str]) -> str:
    if found[1] is None:
        return _CHARACTERS[found[0]]
    character = chr(int(found[1]))
    return character if escape(character) == found[0] else found[0]
