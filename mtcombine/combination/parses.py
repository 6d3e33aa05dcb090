"""Syntactic constituents of the systems' lines, from bracketed parses or from spaCy.

A constituent is a range of a line's letters and digits, so a parser may tokenise and spell
punctuation as it likes.
"""

import html
import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from mtcombine.combination.segments import Segments
from mtcombine.runtime.errors import MtcombineError
from mtcombine.runtime.numbering import number_keys, pair_keys
from mtcombine.runtime.progress import progress
from mtcombine.runtime.ragged import offsets_of
from mtcombine.text.languages import base_language

Constituents = dict[str, list[tuple[int, int]]]  # by line

_BRACKET_OR_LEAF = re.compile(r"\(\s*[^\s()]*|\)|[^\s()]+")
_SPELLED_BRACKET = re.compile(r"-[LR][RSC]B-", re.IGNORECASE)


def read_parses(parses: Mapping[str, Sequence[str]], systems: Mapping[str, Sequence[str]]) -> Constituents:
    """`parses[system]` has a bracketed tree for each segment, or an empty line where parsing failed."""
    if set(systems) - set(parses):
        raise MtcombineError(
            f"no parses are given for {', '.join(sorted(set(systems) - set(parses)))}; add --parses NAME=FILE"
        )
    constituents: Constituents = {}
    for name, lines in systems.items():
        trees = parses[name]
        if len(trees) < len(lines) or any(trees[len(lines) :]):
            raise MtcombineError(
                f"the parses of {name} have {len(trees)} lines, not {len(lines)}; give one tree a line"
            )
        for number, (tree, line) in enumerate(zip(trees, lines, strict=False), 1):
            constituents.setdefault(line, []).extend(
                _read_tree(tree, line, f"the parses of {name}, line {number}")
            )
    return constituents


def _read_tree(tree: str, line: str, where: str) -> list[tuple[int, int]]:
    found, starts, letters = [], [], ""
    for item in _BRACKET_OR_LEAF.findall(tree):
        if item[0] == "(":
            starts.append(len(letters))
        elif not starts:
            raise MtcombineError(
                f"{where}: {item!r} is outside the brackets; give a tree such as (S (NP It) (VP rains))"
            )
        elif item == ")":
            found.append((starts.pop(), len(letters)))
        else:
            letters += _letters(html.unescape(_SPELLED_BRACKET.sub("", item)))
    if starts:
        raise MtcombineError(f"{where}: a bracket is never closed; give each whole tree on one line")
    if letters and letters.casefold() != _letters(html.unescape(line)).casefold():
        raise MtcombineError(f"{where}: the tree's words are not those of the line; parse the same file")
    return found if letters else []


def spacy_pipeline(lang: str | None) -> str:
    language = base_language(lang)
    return f"{language}_core_{'web' if language in ('en', 'zh') else 'news'}_sm"


def parse_with_spacy(lines: Iterable[str], lang: str | None) -> Constituents:
    """Words, noun chunks and dependency subtrees count as constituents."""
    advice = "the syn feature needs parses: give --parses NAME=FILE for each system, or"
    if not lang:
        raise MtcombineError(f"{advice} give --lang and install spaCy (the `parse` extra)")
    try:
        import spacy

        pipeline = spacy.load(spacy_pipeline(lang), exclude=["ner", "lemmatizer"])
    except (ImportError, OSError) as error:
        raise MtcombineError(
            f"{advice} install spaCy (the `parse` extra) and run `python -m spacy download {spacy_pipeline(lang)}`"
        ) from error
    distinct = list(dict.fromkeys(filter(None, lines)))
    constituents = {}
    for line, parsed in zip(
        distinct, progress(pipeline.pipe(distinct), "parsing", len(distinct)), strict=True
    ):
        before = offsets_of([len(_letters(token.text)) for token in parsed]).tolist()
        ranges = [(token.i, token.i + 1) for token in parsed]
        ranges += [(token.left_edge.i, token.right_edge.i + 1) for token in parsed]
        if parsed.noun_chunks_iterator:
            ranges += [(chunk.start, chunk.end) for chunk in parsed.noun_chunks]
        constituents[line] = [(before[start], before[end]) for start, end in set(ranges)]
    return constituents


def are_constituents(
    constituents: Constituents, segments: Segments, start: np.ndarray, end: np.ndarray
) -> np.ndarray:
    """Whether each span of the batch's tokens is a constituent of its line."""
    before = offsets_of(np.array([len(_letters(word)) for word in segments.words])[segments.rows.values])
    known = [constituents.get(line, []) for segment in segments.lines for line in segment]
    ranges = np.array([span for of_line in known for span in of_line], np.int64).reshape(-1, 2)
    ranges += np.repeat(before[segments.rows.offsets[:-1]], [len(of_line) for of_line in known])[:, None]
    return number_keys(pair_keys(*ranges.T)).find(pair_keys(before[start], before[end])) >= 0


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
