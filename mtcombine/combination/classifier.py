"""The confidence of each n-gram: the chance that a reference holds it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtcombine.combination.evidence import Evidence
from mtcombine.combination.experience import Experience, Lessons
from mtcombine.runtime.batches import map_batches
from mtcombine.runtime.progress import progress
from mtcombine.tuning.network import Network, train_network

FOLDS = 5
_LONGEST_BLOCK = 25
_MOST_STEPS = 1500
_RATE = 0.003
_PULL_OF_ONE_SEGMENT = 0.5


class Classifier(NamedTuple):
    network: Network
    experience: Experience

    def confidences(self, evidence: Evidence) -> np.ndarray:
        return self.network.predict(np.hstack([evidence.inputs, self.experience.inputs(evidence)]))


def assign_folds(segment_count: int) -> np.ndarray:
    """Neighbours share a fold, since they share a document's names and terms."""
    block = min(max(segment_count // (2 * FOLDS), 1), _LONGEST_BLOCK)
    return np.arange(segment_count) // block % FOLDS


def cross_fitted_inputs(
    batches: Sequence[Evidence], experience_of_fold: Sequence[Experience], folds: np.ndarray
) -> np.ndarray:
    """Every n-gram's inputs, each segment's from the experience of its own fold."""
    parts, start = [], 0
    for batch in batches:
        fold_of = folds[start + batch.ngrams.segment]
        start += batch.segments.count
        learned = experience_of_fold[0].inputs(batch)
        for fold in np.unique(fold_of[fold_of > 0]):
            np.copyto(learned, experience_of_fold[fold].inputs(batch), where=(fold_of == fold)[:, None])
        parts.append(np.hstack([batch.inputs, learned]))
    return np.concatenate(parts)


def train_classifier(
    batches: Sequence[Evidence], prior: Network, folds: np.ndarray, seed: int, jobs: int | None
) -> tuple[Classifier, list[np.ndarray]]:
    """The classifier, and each batch's confidences from classifiers that never saw its references.

    Tuning would trust confidences far too much if they came from the classifier itself.
    """
    lessons = Lessons(batches)
    held_out = range(FOLDS + 1)  # The last holds nothing out.
    experiences = list(map_batches(lambda fold: lessons.experience(folds != fold), held_out, jobs=jobs))
    inputs = cross_fitted_inputs(batches, experiences, folds)
    fold_of = folds[lessons.segment]

    def train(fold: int) -> Network:
        rows = np.flatnonzero(fold_of != fold)
        return train_network(
            prior,
            inputs,
            lessons.labels,
            rows,
            steps=min(len(rows) // 100, _MOST_STEPS),
            rate=_RATE,
            pull=_PULL_OF_ONE_SEGMENT / len(folds),
            random=np.random.default_rng([seed, fold]),
        )

    networks = list(progress(map_batches(train, held_out, jobs=jobs), "learning confidences", len(held_out)))
    confidences = np.empty(len(inputs), np.float32)
    for fold in range(FOLDS):
        confidences[fold_of == fold] = networks[fold].predict(inputs[fold_of == fold])
    ends = np.cumsum([len(batch.ngrams) for batch in batches])
    return Classifier(networks[-1], experiences[-1]), np.split(confidences, ends[:-1])
