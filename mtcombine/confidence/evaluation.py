"""How well confidences and scores agree with labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mtcombine.confidence.labels import Origin, check_counts, read_scores, read_tags
from mtcombine.formats.details import Record
from mtcombine.runtime.errors import MtcombineError

_CALIBRATION_BINS = 10


class Curve(NamedTuple):
    """What accepting the words at or above each threshold gives, from the lowest threshold up."""

    thresholds: np.ndarray
    car: np.ndarray  # Correct acceptance rate: the share of OK words that are accepted.
    crr: np.ndarray  # Correct rejection rate: the share of BAD words that are rejected.
    ok_share: float

    @classmethod
    def of(cls, confidences: np.ndarray, ok: np.ndarray) -> "Curve":
        levels, level_of = np.unique(confidences, return_inverse=True)
        rejected_ok, rejected_bad = (
            np.cumsum(np.bincount(level_of + 1, kind, len(levels) + 1)) for kind in (ok, ~ok)
        )
        thresholds = np.concatenate([levels[:1], (levels[:-1] + levels[1:]) / 2, [np.inf]])
        return cls(thresholds, 1 - rejected_ok / ok.sum(), rejected_bad / (~ok).sum(), float(ok.mean()))

    def f(self) -> np.ndarray:
        return f_measure(self.car, self.crr)

    def mcc(self) -> np.ndarray:
        return _mcc(self.car, self.crr, self.ok_share)

    def best_f_threshold(self) -> float:
        return float(self.thresholds[self.f()[:-1].argmax()])

    def best_mcc_threshold(self) -> float:
        return float(self.thresholds[self.mcc()[:-1].argmax()])

    def auc(self) -> float:
        return float(np.trapezoid(self.car, self.crr))


def f_measure(car: np.ndarray, crr: np.ndarray) -> np.ndarray:
    """The harmonic mean of CAR and CRR, as Raybaud et al. define F."""
    return 2 * car * crr / np.maximum(car + crr, 1e-12)


def _mcc(car: np.ndarray, crr: np.ndarray, ok_share: float) -> np.ndarray:
    accepted = ok_share * car + (1 - ok_share) * (1 - crr)
    return (car + crr - 1) * np.sqrt(ok_share * (1 - ok_share) / np.maximum(accepted * (1 - accepted), 1e-12))


@dataclass(frozen=True)
class WordResults:
    count: int
    bad_share: float
    car: float
    crr: float
    f: float
    mcc: float
    best_f: float  # At the threshold that suits these very words best; the others use the model's own.
    best_f_threshold: float
    auc: float
    calibration_error: float


@dataclass(frozen=True)
class SegmentResults:
    count: int
    mse: float
    variance: float  # The MSE of always guessing the mean.
    pearson: float | None  # None where either side is constant.
    spearman: float | None


@dataclass(frozen=True)
class Evaluation:
    words: WordResults | None
    segments: SegmentResults | None
    curve: Curve | None


def evaluate(
    records: Sequence[Record],
    *,
    tags: Sequence[str] | None = None,
    hter: Sequence[float | str] | None = None,
    scores: Sequence[float | str] | None = None,
    names: dict[str, str] | None = None,
) -> Evaluation:
    """Compare records with lines of tags, and with HTER or other scores.

    `names` says what messages call each argument, such as `{"tags": "test.tags"}`.
    """
    origin = Origin(names or {})
    check_counts(origin, records=records, tags=tags, hter=hter, scores=scores)
    if not records or (tags is None and hter is None and scores is None):
        raise MtcombineError("there is nothing to evaluate; give records, with --tags, --hter or --scores")
    words = curve = segments = None
    if tags is not None:
        ok, _ = read_tags(tags, [len(record.words) for record in records], origin)
        if ok.all() or not ok.any():
            raise MtcombineError(f"{origin.name('tags')} holds tags of one kind only; it needs OK and BAD")
        confidences = np.array([word.confidence for record in records for word in record.words])
        accepted = np.array([word.ok for record in records for word in record.words])
        words, curve = word_results(confidences, accepted, ok), Curve.of(confidences, ok)
    if (wanted := read_scores(hter, scores, origin)) is not None:
        segments = segment_results(np.array([record.score for record in records]), wanted)
    return Evaluation(words, segments, curve)


def word_results(confidences: np.ndarray, accepted: np.ndarray, ok: np.ndarray) -> WordResults:
    curve, car, crr = Curve.of(confidences, ok), accepted[ok].mean(), (~accepted[~ok]).mean()
    return WordResults(
        count=len(ok),
        bad_share=1 - curve.ok_share,
        car=float(car),
        crr=float(crr),
        f=float(f_measure(car, crr)),
        mcc=float(_mcc(car, crr, curve.ok_share)),
        best_f=float(curve.f().max()),
        best_f_threshold=curve.best_f_threshold(),
        auc=curve.auc(),
        calibration_error=calibration_error(confidences, ok),
    )


def calibration_error(confidences: np.ndarray, ok: np.ndarray) -> float:
    """The expected gap between confidence and the share of OK words, over bins of equal width."""
    bins = np.clip(confidences * _CALIBRATION_BINS, 0, _CALIBRATION_BINS - 1).astype(np.int64)
    return float(np.abs(np.bincount(bins, confidences - ok)).sum() / len(ok))


def segment_results(predicted: np.ndarray, wanted: np.ndarray) -> SegmentResults:
    from scipy.stats import rankdata

    return SegmentResults(
        count=len(wanted),
        mse=float(np.mean((predicted - wanted) ** 2)),
        variance=float(wanted.var()),
        pearson=_correlation(predicted, wanted),
        spearman=_correlation(rankdata(predicted), rankdata(wanted)),
    )


def _correlation(first: np.ndarray, second: np.ndarray) -> float | None:
    return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) and np.ptp(second) else None
