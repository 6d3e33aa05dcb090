"""The default model: boosted trees for words, and more trees over their verdicts for segments."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mtcombine.confidence.boosting import fit_trees
from mtcombine.confidence.calibration import Calibration
from mtcombine.confidence.columns import means, minima, nearby_means, shifted
from mtcombine.confidence.evaluation import Curve
from mtcombine.confidence.evidence import Segments
from mtcombine.confidence.examples import FOLDS, Examples, Material, cross_fit
from mtcombine.confidence.features import Matrices, describe_segments
from mtcombine.confidence.guessing import place_labels
from mtcombine.confidence.history import History, Slots
from mtcombine.confidence.knowledge import Knowledge
from mtcombine.confidence.units import Pairs, Text
from mtcombine.runtime.ragged import Ragged
from mtcombine.runtime.trees import Trees

_WORD_TREES = {"max_iter": 200, "learning_rate": 0.08, "max_features": 0.2, "l2_regularization": 20}
_SEGMENT_TREES = {"max_iter": 400, "learning_rate": 0.03, "max_features": 0.2, "max_leaf_nodes": 8}
_OMISSION_SHARE = 0.06
_LEAST_OMISSIONS = 100


@dataclass(frozen=True, eq=False)
class DefaultScorer:
    knowledge: list[Knowledge]
    history: History
    word_trees: Trees
    segment_trees: Trees
    calibration: Calibration
    threshold: float

    def score(self, segments: Segments) -> tuple[np.ndarray, np.ndarray]:
        """Each word's confidence and each segment's score."""
        target = segments.pairs.target
        matrices = describe_segments(segments, self.knowledge)
        recalled = self.history.matrices(Slots.of(segments.pairs, matrices.places))
        rows = _Rows.of(matrices, recalled, target)
        confidences = self.calibration.probabilities(
            _word_values(self.word_trees.predict(rows.units), target)
        )
        base, summary = _summarise(confidences, rows.segments, target)
        return confidences, base + self.segment_trees.predict(summary)

    def save(self, folder: Path) -> dict[str, Any]:
        """Write the arrays, and return what else `load` needs."""
        for number, knowledge in enumerate(self.knowledge):
            knowledge.save(folder, f"knowledge{number}")
        self.history.save(folder / "history.npz")
        self.word_trees.save(folder / "words.trees.npz")
        self.segment_trees.save(folder / "segments.trees.npz")
        return {
            "knowledge": len(self.knowledge),
            "calibration": self.calibration,
            "threshold": self.threshold,
        }

    @classmethod
    def load(cls, folder: Path, settings: dict[str, Any]) -> "DefaultScorer":
        return cls(
            [Knowledge.load(folder, f"knowledge{number}") for number in range(settings["knowledge"])],
            History.load(folder / "history.npz"),
            Trees.load(folder / "words.trees.npz"),
            Trees.load(folder / "segments.trees.npz"),
            Calibration._make(map(float, settings["calibration"])),
            float(settings["threshold"]),
        )

    @classmethod
    def train(cls, material: Material, random: np.random.Generator, jobs: int | None) -> "DefaultScorer":
        examples, whole = _with_omissions(material.examples, random)
        target = examples.segments.pairs.target
        knowledge, matrices = _cross_fit_knowledge(material._replace(examples=examples), jobs)
        if material.guessed_labels:
            examples = examples._replace(ok=_guessed(examples, matrices.units, whole, random))
        history, recalled = _cross_fit_history(examples, matrices.places, whole)
        rows, segment = _Rows.of(matrices, recalled, target), target.rows.row_of_values()
        del matrices, recalled
        settings = _WORD_TREES | {"min_samples_leaf": int(np.clip(len(segment) // 500, 5, 100))}
        word_trees, log_odds = fit_trees(
            rows.units, examples.ok, examples.folds[segment], settings, jobs, whole[segment]
        )
        values, ok, real = (
            _word_values(log_odds, target),
            examples.word_labels(),
            whole[segment[target.starts_word]],
        )
        calibration = Calibration.fit(values[real], ok[real])
        confidences = calibration.probabilities(values)
        threshold = Curve.of(confidences[real], ok[real]).best_mcc_threshold()
        base, summary = _summarise(confidences, rows.segments, target)
        settings = _SEGMENT_TREES | {"min_samples_leaf": int(np.clip(len(base) // 100, 5, 30))}
        segment_trees, _ = fit_trees(summary, examples.scores - base, examples.folds, settings, jobs)
        return cls(knowledge, history, word_trees, segment_trees, calibration, threshold)


class _Rows(NamedTuple):
    units: np.ndarray  # Each has its segment's features too.
    segments: np.ndarray

    @classmethod
    def of(cls, matrices: Matrices, recalled: tuple[np.ndarray, np.ndarray], target: Text) -> "_Rows":
        segments = np.hstack([matrices.segments, recalled[1]])
        parts = [matrices.units, recalled[0], np.repeat(segments, target.rows.lengths(), axis=0)]
        units = np.empty((len(parts[0]), sum(part.shape[1] for part in parts)), np.float32)
        return cls(np.concatenate(parts, axis=1, out=units), segments)


def _word_values(log_odds: np.ndarray, target: Text) -> np.ndarray:
    """A word of several units is as doubtful as its worst."""
    return np.minimum.reduceat(log_odds, np.flatnonzero(target.starts_word))


def _summarise(confidences: np.ndarray, features: np.ndarray, target: Text) -> tuple[np.ndarray, np.ndarray]:
    """Each segment's mean confidence, which the segment trees correct, and the rows that they read."""
    words = target.words()
    mean = means(confidences, words)
    columns = [
        mean,
        minima(confidences, words),
        minima(nearby_means(confidences, words), words),
        -minima(-confidences, words),
        means(np.square(confidences), words) - np.square(mean),
        means(confidences * shifted(confidences, words, 1, 1), words),
        means(np.log(confidences + 1e-3), words),
    ]
    return mean, np.column_stack([*columns, features]).astype(np.float32)


def _with_omissions(examples: Examples, random: np.random.Generator) -> tuple[Examples, np.ndarray]:
    """Add copies that lack a stretch of words and score less in step; mark which examples are whole.

    Labelled data holds few large omissions, and trees know nothing beyond what they have met.
    """
    target, size = examples.segments.pairs.target, len(examples.scores)
    count = min(max(round(_OMISSION_SHARE * size), _LEAST_OMISSIONS), size)
    copies = np.ones(size, np.int64)
    copies[random.choice(size, count, replace=False)] += 1
    segments = np.repeat(np.arange(size), copies)
    whole = np.diff(segments, prepend=-1) > 0
    places = target.places(segments)
    words = target.words().lengths()[segments]
    lost = np.where(whole, 0, (words * random.uniform(0.2, 0.95, len(words))).astype(np.int64))
    start = np.where(random.random(len(words)) < 0.5, words - lost, random.integers(0, words - lost + 1))
    row = places.row_of_values()
    position = target.word_of_units()[places.values] - target.words().offsets[segments][row] - start[row]
    kept: Ragged = places.where((position < 0) | (position >= lost[row]))
    enlarged = examples.take(segments, kept)
    return enlarged._replace(scores=enlarged.scores * (1 - lost / words)), whole


def _guessed(
    examples: Examples, features: np.ndarray, whole: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    places, ok = examples.segments.pairs.target.places(np.flatnonzero(whole)), examples.ok.copy()
    ok[places.values] = place_labels(
        ok[places.values], features[places.values], places, examples.scores[whole], random
    )
    return ok


def _cross_fit_knowledge(material: Material, jobs: int | None) -> tuple[list[Knowledge], Matrices]:
    general = [] if material.corpus is None else [Knowledge.learn(material.corpus, jobs)]

    def with_own(pairs: Pairs | None, jobs: int | None) -> list[Knowledge]:
        return general if pairs is None else [*general, Knowledge.learn(pairs, jobs)]

    parts = cross_fit(
        material.examples,
        material.pool,
        lambda segments, pairs: describe_segments(segments, with_own(pairs, 1)),
        jobs,
    )
    return with_own(material.pool, jobs), Matrices._make(map(np.concatenate, zip(*parts, strict=True)))


def _cross_fit_history(
    examples: Examples, places: np.ndarray, whole: np.ndarray
) -> tuple[History, tuple[np.ndarray, np.ndarray]]:
    pairs = examples.segments.pairs
    slots, parts = Slots.of(pairs, places), []
    for fold in range(FOLDS):
        history = History.learn(slots, examples.ok, examples.scores, whole & (examples.folds != fold))
        held_out = np.flatnonzero(examples.folds == fold)
        units = pairs.target.places(held_out).values
        parts.append(
            history.matrices(Slots(slots.units[units], [side.take(held_out) for side in slots.sides]))
        )
    units, segments = map(np.concatenate, zip(*parts, strict=True))
    return History.learn(slots, examples.ok, examples.scores, whole), (units, segments)
