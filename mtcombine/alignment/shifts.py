"""The greedy search for block shifts (Snover et al. 2006), which TER and TERp share.

Each round tries the blocks that would match elsewhere and makes the shift that saves most, until
none pays for itself. Limits and ties are Tercom's, as sacrebleu has them.
"""

from typing import NamedTuple

import numpy as np

from mtcombine.alignment.edits import (
    LENGTH,
    MATCH,
    REFERENCE_END,
    REFERENCE_START,
    Batch,
    Pair,
    Prices,
    Table,
    fill,
    new_table,
    open_pair,
    same_stem,
    span_lengths,
    trace,
)
from mtcombine.runtime.kernels import kernel, leaf

MAX_BLOCK = 10
MAX_DISTANCE = 50

# Columns of `_Scratch.hypothesis` and `.reference`: running counts of words, from 0 before the first.
_WRONG, _CONTENT = range(2)


class Shifted(NamedTuple):
    order: np.ndarray  # int32: by `Batch.first_word`, the original position of the word now at each place
    counts: np.ndarray  # int64 [pairs]: shifts made
    distances: np.ndarray  # int64 [pairs]: the cost of the edits that remain


class _Scratch(NamedTuple):
    hypothesis: np.ndarray  # int64 [words + 1, 2]
    reference: np.ndarray  # int64 [words + 1, 2]
    place: np.ndarray  # int64 [reference words + 1]: hypothesis words used when j reference words are
    moves: np.ndarray  # int64 [budget, 3]: a block's start and length, and the place that it aims at
    tried: np.ndarray  # int32 [hypothesis words]: the order that the table holds


def shift_blocks(batch: Batch, is_content: np.ndarray, budgets: np.ndarray, prices: Prices) -> Shifted:
    """Reorder each hypothesis. A block needs a word that `is_content` marks on both sides.

    A pair's search ends before the round that would bring the shifts tried to its budget.
    """
    height, width = (int(lengths.max(initial=0)) for lengths in span_lengths(batch.spans))
    scratch = _Scratch(
        hypothesis=np.zeros((height + 1, 2), np.int64),
        reference=np.zeros((width + 1, 2), np.int64),
        place=np.zeros(width + 1, np.int64),
        moves=np.empty((budgets.max(initial=0) + MAX_BLOCK + 1, 3), np.int64),
        tried=np.empty(height, np.int32),
    )
    shifted = Shifted(unshifted_order(batch), np.zeros_like(budgets), np.zeros_like(budgets))
    _shift_all(batch, is_content, budgets, prices, new_table(batch), scratch, shifted)
    return shifted


def unshifted_order(batch: Batch) -> np.ndarray:
    starts = np.repeat(batch.first_word[:-1].astype(np.int32), np.diff(batch.first_word))
    return np.arange(len(starts), dtype=np.int32) - starts


@leaf
def _count_errors(path: np.ndarray, edits: int, scratch: _Scratch) -> None:
    """Only an exact match is right: stems, synonyms and paraphrases are errors even when free."""
    for edit in range(edits - 1, -1, -1):
        wrong = path[edit, 2] != MATCH
        for row in range(path[edit + 1, 0], path[edit, 0]):
            scratch.hypothesis[row + 1, _WRONG] = scratch.hypothesis[row, _WRONG] + wrong
        for column in range(path[edit + 1, 1], path[edit, 1]):
            scratch.reference[column + 1, _WRONG] = scratch.reference[column, _WRONG] + wrong
            scratch.place[column + 1] = path[edit, 0]


@leaf
def _corresponds(pair: Pair, word: int, column: int) -> bool:
    for index in range(pair.first_equivalent[word], pair.first_equivalent[word + 1]):
        equivalent = pair.equivalents[index]
        if equivalent[LENGTH] == 1 and equivalent[REFERENCE_START] == column == equivalent[REFERENCE_END] - 1:
            return True
    return same_stem(pair.hypothesis[word], pair.reference[column])


@leaf
def _worth_moving(counts: np.ndarray, start: int, length: int) -> bool:
    end = start + length
    return counts[end, _WRONG] > counts[start, _WRONG] and counts[end, _CONTENT] > counts[start, _CONTENT]


@leaf
def _add_moves(scratch: _Scratch, count: int, start: int, column: int, length: int) -> int:
    """Aim a block at each place round the reference words that it matches."""
    moves, place = scratch.moves, scratch.place
    if (
        _worth_moving(scratch.hypothesis, start, length)
        and _worth_moving(scratch.reference, column, length)
        and not start < place[column + 1] <= start + length
    ):
        for aim in range(column, column + length + 1):
            if aim == column or place[aim] != place[aim - 1]:
                moves[count, 0], moves[count, 1], moves[count, 2] = start, length, place[aim]
                count += 1
    return count


@leaf
def _list_moves(pair: Pair, order: np.ndarray, scratch: _Scratch, budget: int) -> int:
    height, width, count = len(order), len(pair.reference), np.int64(0)
    for start in range(height):
        word = order[start]
        key, plain = pair.hypothesis[word], pair.first_equivalent[word] == pair.first_equivalent[word + 1]
        for column in range(max(start - MAX_DISTANCE, 0), min(start + MAX_DISTANCE + 1, width)):
            if plain and not same_stem(key, pair.reference[np.uint64(column)]):
                continue
            for last in range(min(MAX_BLOCK, height - start, width - column)):
                if not _corresponds(pair, order[start + last], column + last):
                    break
                count = _add_moves(scratch, count, start, column, last + 1)
                if count >= budget:
                    return count
    return count


@leaf
def _move(order: np.ndarray, move: np.ndarray, tried: np.ndarray) -> int:
    """Write `order` after the move to `tried`; gives how many leading words of `tried` stay."""
    start, length, aim = move[0], move[1], move[2]
    # Tercom takes an aim inside the block as the place where the block should start.
    landing = aim - length if aim > start + length else min(aim, len(order) - length)
    kept = len(order)
    for place in range(len(order)):
        if landing <= place < landing + length:
            source = start + place - landing
        else:
            source = place if place < landing else place - length
            source += length * (source >= start)
        if tried[place] != order[source]:
            tried[place] = order[source]
            kept = min(kept, place)
    return kept


@leaf
def _best_move(
    pair: Pair, table: Table, order: np.ndarray, scratch: _Scratch, count: int, prices: Prices
) -> tuple[int, int]:
    """The move that leaves the least distance, and that distance. Long and early blocks win ties."""
    moves, tried = scratch.moves, scratch.tried[: len(order)]
    best, least, best_rank = 0, 0, 0
    for index in range(count):
        distance = fill(pair, table, tried, _move(order, moves[index], tried), prices)
        rank = (-moves[index, 1] << 48) + (moves[index, 0] << 24) + moves[index, 2]
        if index == 0 or distance < least or (distance == least and rank < best_rank):
            best, least, best_rank = index, distance, rank
    return best, least


@leaf
def _shift_pair(
    pair: Pair,
    is_content: np.ndarray,
    table: Table,
    order: np.ndarray,
    scratch: _Scratch,
    budget: int,
    prices: Prices,
) -> tuple[int, int]:
    """Shift `order` in place; gives the number of shifts and the distance that remains."""
    shifts, kept = 0, np.int64(0)
    while True:
        for place, word in enumerate(order):
            scratch.tried[place] = word
            scratch.hypothesis[place + 1, _CONTENT] = scratch.hypothesis[place, _CONTENT] + is_content[word]
        distance = fill(pair, table, order, kept, prices)
        _count_errors(table.path, trace(pair, table, order, prices), scratch)
        count = _list_moves(pair, order, scratch, budget)
        budget -= count
        if count == 0 or budget <= 0:
            return shifts, distance
        best, least = _best_move(pair, table, order, scratch, count, prices)
        if distance - least < prices.shift:
            return shifts, distance
        kept = _move(order, scratch.moves[best], scratch.tried)
        for place in range(len(order)):
            order[place] = scratch.tried[place]
        shifts += 1


@kernel
def _shift_all(
    batch: Batch,
    is_content: np.ndarray,
    budgets: np.ndarray,
    prices: Prices,
    table: Table,
    scratch: _Scratch,
    shifted: Shifted,
) -> None:
    for index in range(len(budgets)):
        pair = open_pair(batch, index, table, prices)
        order = shifted.order[batch.first_word[index] : batch.first_word[index + 1]]
        for column, content in enumerate(is_content[batch.spans[index, 2] : batch.spans[index, 3]]):
            scratch.reference[column + 1, _CONTENT] = scratch.reference[column, _CONTENT] + content
        shifted.counts[index], shifted.distances[index] = _shift_pair(
            pair, is_content[batch.spans[index, 0] :], table, order, scratch, budgets[index], prices
        )
