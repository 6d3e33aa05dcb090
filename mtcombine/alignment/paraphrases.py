"""The user's table of paraphrases, from Moses, PPDB or tab-separated lines."""

import math
import re
from collections.abc import Iterable, Sequence

from mtcombine.formats.lines import iterate_lines
from mtcombine.runtime.errors import MtcombineError
from mtcombine.runtime.files import PathLike
from mtcombine.runtime.progress import notice
from mtcombine.text.cleaning import clean
from mtcombine.text.escaping import unescape
from mtcombine.text.tokens import Tokenizer

MAX_PHRASE = 10

Phrase = tuple[str, ...]

_PPDB_LABEL = re.compile(r"\[[^\s\]]+\]")
_PPDB_GAP = re.compile(r"\[[^\s\]]+,\d\]")
_PPDB_SURPRISAL = re.compile(r"(?:^|\s)p\(e\|f\)=(\S+)")


class Paraphrases:
    """Pairs of phrases with their probabilities. A pair holds both ways, and case is ignored."""

    def __init__(self, entries: Iterable[tuple[str, str, float]]) -> None:
        self.alternatives: dict[Phrase, dict[Phrase, float]] = {}
        self.longest = 0
        tokenizer = Tokenizer()
        for first, second, probability in entries:
            one, other = (tuple(tokenizer.words(clean(text).lower())) for text in (first, second))
            longer = max(len(one), len(other))
            if one and other and one != other and longer <= MAX_PHRASE and probability > 0:
                self.longest = max(self.longest, longer)
                for phrase, alternative in (one, other), (other, one):
                    known = self.alternatives.setdefault(phrase, {})
                    known[alternative] = max(probability, known.get(alternative, 0))

    def find(self, words: Sequence[str]) -> dict[Phrase, list[int]]:
        """Where each phrase of the table starts among lower-case `words`, in rising order."""
        starts: dict[Phrase, list[int]] = {}
        for length in range(1, self.longest + 1):
            for start, phrase in enumerate(zip(*(words[skip:] for skip in range(length)), strict=False)):
                if phrase in self.alternatives:
                    starts.setdefault(phrase, []).append(start)
        return starts


def read_paraphrases(path: PathLike, encoding: str = "utf-8") -> Paraphrases:
    """Read `a ||| b ||| p`, PPDB or `a TAB b TAB p` lines. A missing probability is 1."""
    lines = enumerate(iterate_lines(path, encoding), 1)
    entries = (_parse(line, path, number) for number, line in lines if line)
    table = Paraphrases(entry for entry in entries if entry)
    if not table.alternatives:
        notice(f"{path} holds no pair of different phrases of up to {MAX_PHRASE} words")
    return table


def _parse(line: str, path: PathLike, number: int) -> tuple[str, str, float] | None:
    is_moses = "|||" in line
    fields = [field.strip() for field in line.split("|||" if is_moses else "\t")]
    try:
        if is_moses and len(fields) >= 4 and _PPDB_LABEL.fullmatch(fields[0]):
            return _parse_ppdb(*fields[1:4])
        first, second, *rest = map(unescape, fields) if is_moses else fields
        probability = float(rest[0].split()[0]) if rest and rest[0] else 1.0
        if not 0 <= probability <= 1:
            raise ValueError(probability)
    except ValueError:
        raise MtcombineError(
            f"{path}, line {number}: expected two phrases and a probability from 0 to 1, "
            "parted by tabs or by |||, or a line of PPDB"
        ) from None
    return first, second, probability


def _parse_ppdb(first: str, second: str, features: str) -> tuple[str, str, float] | None:
    if _PPDB_GAP.search(first):  # A syntactic rule, which is no pair of phrases.
        return None
    surprisal = _PPDB_SURPRISAL.search(features)
    return first, second, math.exp(-abs(float(surprisal[1]))) if surprisal else 1.0
