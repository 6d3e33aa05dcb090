"""Picking each segment's output from a decoder's candidates."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mtcombine.combination.segments import Segments
from mtcombine.combination.space import SearchSpace, segment_of
from mtcombine.combination.weights import Weights
from mtcombine.runtime.ragged import Ragged, concatenate

RETRY_CANDIDATES = 50


class Offers(NamedTuple):
    """Candidates as word numbers. Within a segment, the better come first."""

    lines: Ragged
    segment: np.ndarray


class Outputs(NamedTuple):
    """One for each segment."""

    lines: Ragged  # word numbers
    texts: list[str]


def first_lines(segments: Segments) -> Outputs:
    """The line of the first system that has one. A tuned model's first system is its best."""
    rows = np.arange(segments.count) * segments.system_count + segments.present.argmax(axis=1)
    return Outputs(segments.rows.take(rows), [next(filter(None, lines)) for lines in segments.lines])


def search_outputs(space: SearchSpace, weights: Weights, chosen: np.ndarray | None = None) -> Outputs:
    """Outputs from the built-in search. A segment that `chosen` leaves out gets a whole line."""

    def offers(count: int, segments: np.ndarray | None) -> Offers:
        found = space.search(weights, count, segments)
        return Offers(space.evidence.ngrams.as_words(found.words), segment_of(found))

    return choose_outputs(space, offers(1, chosen), lambda refused: offers(RETRY_CANDIDATES, refused))


def choose_outputs(
    space: SearchSpace, offers: Offers, more: Callable[[np.ndarray], Offers] | None = None
) -> Outputs:
    """The first offer with no flaw and the fewest losses, or else the highest-ranked whole line.

    `more` gives further offers for the segments that it is asked about, whose first ones failed.
    """
    segments = space.evidence.segments
    present = np.take_along_axis(segments.present, space.ranking, 1)
    segment, _ = np.nonzero(present)
    whole = Offers(segments.rows.take(segment * segments.system_count + space.ranking[present]), segment)
    outputs, accepted = _pick(space, _join(offers, whole))
    refused = np.zeros(segments.count, bool)
    refused[offers.segment] = accepted[offers.segment] >= len(offers.segment)
    if more and refused.any():
        outputs, _ = _pick(space, _join(offers, more(refused), whole))
    return outputs


def _join(*parts: Offers) -> Offers:
    return Offers(
        concatenate([part.lines for part in parts]), np.concatenate([part.segment for part in parts])
    )


def _pick(space: SearchSpace, offers: Offers) -> tuple[Outputs, np.ndarray]:
    """The outputs, and which offers they are. Each segment has a whole line among its offers."""
    count = space.evidence.segments.count
    barred, losses = offers.lines.lengths() == 0, np.zeros(len(offers.segment), np.int64)
    if space.inspector:
        flawed, losses = space.inspector.judge(*offers)
        barred |= flawed
    order = np.lexsort((losses, barred, offers.segment))
    place = np.searchsorted(offers.segment[order], np.arange(count))
    texts = [""] * count
    pending = np.arange(count)
    while len(pending):
        lines = offers.lines.take(order[place[pending]])
        failed = []
        for segment, text in zip(pending.tolist(), space.stitcher.stitch(lines, pending), strict=True):
            texts[segment] = text
            if space.inspector and not space.stitcher.keeps_words_whole(text, segment):
                failed.append(segment)
        pending = np.array(failed, np.int64)
        place[pending] += 1
    return Outputs(offers.lines.take(order[place]), texts), order[place]
