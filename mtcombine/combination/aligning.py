"""Word alignments between the lines of a segment: TERp's, or those that the user brings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from mtcombine.alignment.edits import MATCH, STEM, SUBSTITUTION
from mtcombine.alignment.lexicon import Lexicon, build_lexicon
from mtcombine.alignment.paraphrases import Paraphrases
from mtcombine.alignment.terp import Alignments, align
from mtcombine.combination.segments import Segments
from mtcombine.formats.alignments import check_links, parse_pharaoh
from mtcombine.runtime.errors import MtcombineError
from mtcombine.runtime.numbering import number_keys
from mtcombine.runtime.ragged import offsets_of
from mtcombine.text.synonyms import load_wordnet

# Links between the space-separated words of two lines, found by the lines themselves.
GivenLinks = dict[tuple[str, str], list[tuple[int, int]]]


@dataclass(frozen=True)
class Aligner:
    full_terp: bool  # Otherwise no shifts, and a word's first letters stand in for its stem.
    lang: str | None = None
    use_wordnet: bool = False
    paraphrases: Paraphrases | None = None
    given: GivenLinks = field(default_factory=dict)

    def align(self, segments: Segments, pairs: np.ndarray) -> Alignments:
        """Align each (other row, backbone row)."""
        lexicon = self._lexicon(segments)
        found = align(segments.rows, pairs, lexicon, shifts=self.full_terp)
        return self._with_given(segments, pairs, lexicon, found) if self.given else found

    def _lexicon(self, segments: Segments) -> Lexicon:
        if self.full_terp or self.paraphrases:
            wordnet = load_wordnet(self.lang) if self.use_wordnet else None
            return build_lexicon(segments.words, self.lang, wordnet, self.paraphrases)
        folded, stems = (number_keys(segments.described[form].copy()).numbers for form in ("folded", "stem"))
        return Lexicon([], folded, stems, None, None, None)

    def _with_given(
        self, segments: Segments, pairs: np.ndarray, lexicon: Lexicon, found: Alignments
    ) -> Alignments:
        columns = np.column_stack([found.hypothesis_position, found.reference_position, found.kind])
        links = np.split(columns, found.first_link[1:-1])
        for pair, rows in enumerate(pairs.tolist()):
            other, own = (
                segments.lines[row // segments.system_count][row % segments.system_count] for row in rows
            )
            if rows[0] != rows[1] and (other, own) in self.given:
                links[pair] = _token_links(segments, rows, self.given[other, own], lexicon)
        other_position, position, kind = np.concatenate(links).T.astype(np.int32, order="C")
        first_link = offsets_of([len(of_pair) for of_pair in links])
        return Alignments(found.cost, first_link, other_position, position, kind.astype(np.int8))


def index_links(
    alignments: Mapping[tuple[str, str], Sequence[str]], systems: Mapping[str, Sequence[str]]
) -> GivenLinks:
    """`alignments[a, b]` has a Pharaoh line for each segment, from system a's words to system b's."""
    given: GivenLinks = {}
    for (first, second), lines in alignments.items():
        label = f"the alignments of {first} with {second}"
        if first not in systems or second not in systems:
            raise MtcombineError(
                f"{label} name a system that is not given; the systems are {', '.join(systems)}"
            )
        if len(lines) < len(systems[first]) or any(lines[len(systems[first]) :]):
            raise MtcombineError(
                f"{label} have {len(lines)} lines, not {len(systems[first])}; give one a segment"
            )
        for number, (line, one, other) in enumerate(
            zip(lines, systems[first], systems[second], strict=False), 1
        ):
            links = parse_pharaoh(line, f"{label}, line {number}")
            check_links(links, len(one.split()), len(other.split()), f"{label}, line {number}")
            given[one, other] = [(int(start), int(end)) for start, end in links]
            given.setdefault((other, one), [(end, start) for start, end in given[one, other]])
    return given


def _token_links(
    segments: Segments, rows: list[int], given: list[tuple[int, int]], lexicon: Lexicon
) -> np.ndarray:
    """Links between tokens, in the backbone's order. Equal tokens within two linked words pair off."""
    other_words, words = (segments.rows.row(row) for row in rows)
    other_tokens, tokens = (_tokens_of_written_words(segments, row) for row in rows)
    links = {}
    for other_word, word in given:
        kinds = {
            (token, other): _kind(lexicon, words[token], other_words[other])
            for token in tokens[word]
            for other in other_tokens[other_word]
        }
        matched = [link for link, kind in kinds.items() if kind != SUBSTITUTION]
        for (token, other), kind in kinds.items():
            if kind != SUBSTITUTION or not any(token == left or other == right for left, right in matched):
                links[token, other] = kind
    return np.array(
        [(other, token, links[token, other]) for token, other in sorted(links)], np.int32
    ).reshape(-1, 3)


def _kind(lexicon: Lexicon, word: int, other: int) -> int:
    if lexicon.folded[word] == lexicon.folded[other]:
        return MATCH
    return STEM if lexicon.stems[word] == lexicon.stems[other] else SUBSTITUTION


def _tokens_of_written_words(segments: Segments, row: int) -> list[list[int]]:
    words: list[list[int]] = []
    for token, piece in enumerate(segments.pieces[slice(*segments.rows.offsets[row : row + 2])]):
        text = segments.piece_texts[piece]
        if words and not text[0].isspace():
            words[-1].append(token)
        else:
            words.append([token])
        words += [[token] for _ in text.split()[1:]]  # A tag may hold spaces.
    return words
