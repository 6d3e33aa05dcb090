"""What the report says of a whole file, and the segments that it shows."""

import collections
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from mtcombine.formats.details import Record, check_source
from mtcombine.formats.rows import Row

MOST_SEGMENTS = 10_000
SCORE_BINS = 20


class Segment(NamedTuple):
    number: int  # From 1.
    record: Record
    row: Row  # Its source, references and other systems' translations, where they were given.


class Phrase(NamedTuple):
    end: int  # The number of words up to its end.
    systems: list[str]


@dataclass
class Summary:
    segments: int = 0
    scored: int = 0  # Those that are not locked.
    score_sum: float = 0.0
    spliced: int = 0
    words: int = 0
    doubtful: int = 0
    histogram: list[int] = field(default_factory=lambda: [0] * SCORE_BINS)
    backbones: collections.Counter[str] = field(default_factory=collections.Counter)
    supported: collections.Counter[str] = field(default_factory=collections.Counter)

    def add(self, record: Record) -> None:
        self.segments += 1
        if record.locked:
            return
        self.scored += 1
        self.score_sum += record.score
        self.spliced += bool(record.spliced)
        self.histogram[score_bin(record.score)] += 1
        self.words += len(record.words)
        self.doubtful += sum(not word.ok for word in record.words)
        self.backbones.update([record.backbone] if record.backbone else [])
        self.supported.update(name for word in record.words for name in word.systems or ())


def checked_segments(pairs: Iterable[tuple[Record, Row]], source_label: str) -> Iterator[Segment]:
    for number, (record, row) in enumerate(pairs, 1):
        if row.source is not None:
            check_source(record, row.source, source_label)
        yield Segment(number, record, row)


def score_bin(score: float) -> int:
    return min(int(score * SCORE_BINS), SCORE_BINS - 1)


def summarize(segments: Iterable[Segment]) -> tuple[Summary, list[Segment]]:
    """Count everything, and keep an even sample, the same on every run, in the file's order."""
    summary, sample, chance = Summary(), list[Segment](), random.Random(0)
    for segment in segments:
        summary.add(segment.record)
        if len(sample) < MOST_SEGMENTS:
            sample.append(segment)
        elif (place := chance.randrange(summary.segments)) < MOST_SEGMENTS:
            sample[place] = segment
    return summary, sorted(sample, key=lambda segment: segment.number)


def phrases(record: Record) -> list[Phrase]:
    """The fewest runs of words such that some system supports each run whole; the backbone comes first."""
    runs: list[Phrase] = []
    for end, word in enumerate(record.words, 1):
        own: Sequence[str] = word.systems or ()
        shared = [name for name in runs[-1].systems if name in own] if runs else []
        if shared or (runs and not own and not runs[-1].systems):
            runs[-1] = Phrase(end, shared)
        else:
            runs.append(Phrase(end, sorted(own, key=lambda name: name != record.backbone)))
    return runs
