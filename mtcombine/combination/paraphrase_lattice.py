"""Ma and McKeown's lattice: paraphrases of the backbone, scored by cs, lex and syn for each system."""

from collections.abc import Callable, Sequence

import numpy as np

from mtcombine.alignment.terp import Alignments
from mtcombine.combination.evidence import Evidence
from mtcombine.combination.extraction import extract_phrase_pairs
from mtcombine.combination.parses import Constituents, are_constituents
from mtcombine.combination.presets import Preset
from mtcombine.combination.weights import of_systems
from mtcombine.decoding.lattice import Lattices
from mtcombine.runtime.kernels import kernel
from mtcombine.runtime.numbering import extend_hash, hash_rows, number_keys
from mtcombine.runtime.ragged import Ragged, offsets_of, spans

_PHRASE_FEATURES = "cs", "lex", "syn"


def phrase_features(preset: Preset, systems: Sequence[str]) -> list[str]:
    return [
        name for kind in _PHRASE_FEATURES if kind in preset.features for name in of_systems(kind, systems)
    ]


def build_paraphrase_lattices(
    evidence: Evidence,
    backbone: np.ndarray,
    preset: Preset,
    align: Callable[[np.ndarray], Alignments],
    constituents: Constituents,
) -> Lattices:
    """`backbone` holds each segment's system. The option features are `phrase_features`."""
    segments, words = evidence.segments, evidence.ngrams.input_rows()
    backbone_rows = np.arange(segments.count) * segments.system_count + backbone
    if preset.unit == "segment":
        ones = np.ones(segments.count, np.int32)
        return Lattices(
            ones,
            offsets_of(ones),
            ones - 1,
            ones,
            words.take(backbone_rows),
            np.zeros((len(ones), 0), np.float32),
        )

    # The backbone is aligned with itself too, which gives the options that change nothing.
    segment, system = np.nonzero(segments.present)
    pairs = np.column_stack([segment * segments.system_count + system, backbone_rows[segment]]).astype(
        np.int32
    )
    links = align(pairs)
    found = extract_phrase_pairs(links, words.lengths()[pairs], preset.unit == "word")
    other_base, base = words.offsets[pairs[found.pair]].T
    targets = spans(words.values, other_base + found.other_start, other_base + found.other_end)
    options = number_keys(extend_hash(extend_hash(hash_rows(*targets), found.start), found.end))
    lattices = Lattices(
        words.lengths()[backbone_rows].astype(np.int32),
        offsets_of(np.bincount(segment[found.pair[options.first]])),
        found.start[options.first],
        found.end[options.first],
        targets.take(options.first),
        np.zeros((len(options.first), 0), np.float32),
    )

    columns = {
        kind: np.zeros((len(options.first), segments.system_count), np.float32)
        for kind in _PHRASE_FEATURES
        if kind in preset.features
    }
    cell = options.numbers * np.int64(segments.system_count) + system[found.pair]
    if "cs" in columns:
        np.maximum.at(
            columns["cs"].ravel(), cell, found.matches / (found.matches + found.edits).astype(np.float32)
        )
    if "lex" in columns:
        folded = evidence.folded_of[: evidence.ngrams.unigram_count]
        linked, first_linked = _linked_words(links, pairs, Ragged(folded[words.values], words.offsets))
        folded_targets = Ragged(folded[lattices.targets.values], lattices.targets.offsets)
        _weigh_lexically(lattices, folded_targets, linked, first_linked, segment, system, columns["lex"])
    if "syn" in columns:
        both = are_constituents(constituents, segments, base + found.start, base + found.end)
        both &= are_constituents(
            constituents, segments, other_base + found.other_start, other_base + found.other_end
        )
        columns["syn"].ravel()[cell[both]] = 1
    return lattices._replace(features=np.hstack(list(columns.values())))


def _linked_words(links: Alignments, pairs: np.ndarray, words: Ragged) -> tuple[Ragged, np.ndarray]:
    """A row for each backbone word of each pair, with the other line's words that are linked to it."""
    first_row = offsets_of(words.lengths()[pairs[:, 1]])
    pair = np.repeat(np.arange(len(pairs)), np.diff(links.first_link))
    tokens = words.offsets[pairs[pair, 0]] + links.hypothesis_position
    once = number_keys(tokens.astype(np.uint64)).first  # A paraphrase links a word several times.
    rows = first_row[pair[once]] + links.reference_position[once]
    return Ragged(
        words.values[tokens[once]], offsets_of(np.bincount(rows, minlength=first_row[-1]))
    ), first_row


@kernel
def _weigh_lexically(
    lattices: Lattices,
    targets: Ragged,
    linked: Ragged,
    first_linked: np.ndarray,
    segment: np.ndarray,
    system: np.ndarray,
    lex: np.ndarray,
) -> None:
    """lex = common words of the target and A / (|target| + |A|), where A is linked to the source span."""
    taken = np.full(len(linked.values), -1)
    for pair in range(len(segment)):
        for option in range(lattices.first_option[segment[pair]], lattices.first_option[segment[pair] + 1]):
            start = linked.offsets[first_linked[pair] + lattices.start[option]]
            end = linked.offsets[first_linked[pair] + lattices.end[option]]
            common = 0
            for token in range(targets.offsets[option], targets.offsets[option + 1]):
                for other in range(start, end):
                    if taken[other] != option and linked.values[other] == targets.values[token]:
                        taken[other] = option
                        common += 1
                        break
            lex[option, system[pair]] = common / (
                targets.offsets[option + 1] - targets.offsets[option] + end - start
            )
