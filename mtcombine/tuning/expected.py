"""Regularised expected score (Smith and Eisner 2006; Rosti et al. 2011), maximised with L-BFGS."""

import numpy as np

from mtcombine.tuning.pool import Objective, Pool

# The penalty, in points of the objective, for changing candidates' scores by one standard unit.
# It fades as segments are added, so that a small tune set stays near the prior.
_FIXED_PULL, _PULL_OF_ONE_SEGMENT = 0.03, 10.0
_PULL_ON_LENGTH = 0.05
_SHARPNESS = 2  # The softmax then comes near to taking the best candidate, as decoding does.
_DIAGONAL_SHARE = 0.02  # Also restrains features that cancel out on the pool but may not elsewhere.
_ITERATIONS = 40


def maximise_expected(
    pool: Pool,
    start: np.ndarray,
    objective: Objective,
    free: np.ndarray,
    prior: np.ndarray,
    caution: float = 1.0,
    length_weight: int = -1,
) -> np.ndarray:
    """Weights under which candidates, drawn by the softmax of their scores, have the best statistics.

    `caution` scales the pull towards `prior`. `length_weight` is the place, among the free weights, of
    the one that sets the length. It is held loosely, since length differs most between sets.
    """
    from scipy.optimize import minimize

    first, counts = pool.first[:-1], np.diff(pool.first)
    features = pool.features - np.repeat(pool.features[first], counts, axis=0)
    moving = np.flatnonzero(free)
    moving = np.append(np.delete(moving, length_weight), moving[length_weight])
    whitening = _whitening(features[:, moving], first, counts)
    directions = features[:, moving] @ (_SHARPNESS * whitening).astype(np.float32)
    prior_scores = features @ (_SHARPNESS * np.where(free, prior, start)).astype(np.float32)
    pull = np.full(len(whitening), caution * (_FIXED_PULL + _PULL_OF_ONE_SEGMENT / pool.segment_count))
    pull[0] *= _PULL_ON_LENGTH

    def loss(change: np.ndarray) -> tuple[float, np.ndarray]:
        scores = prior_scores + directions @ change.astype(np.float32)
        # The floor keeps the arithmetic clear of denormal numbers, which are slow.
        chances = np.exp(np.maximum(scores - np.repeat(np.maximum.reduceat(scores, first), counts), -30))
        chances /= np.repeat(np.add.reduceat(chances, first), counts)
        value, slopes = _value_and_slopes(objective, _expected_sum(chances, pool.statistics))
        gains = pool.statistics @ slopes.astype(np.float32)
        gains -= np.repeat(np.add.reduceat(chances * gains, first), counts)
        return (pull * change) @ change - value, 2 * pull * change - (chances * gains) @ directions

    begin = np.linalg.solve(whitening, (start - prior)[moving])
    found = minimize(loss, begin, jac=True, method="L-BFGS-B", options={"maxiter": _ITERATIONS, "ftol": 1e-6})
    weights = start.copy()
    weights[moving] = prior[moving] + whitening @ found.x
    return weights


def _whitening(features: np.ndarray, first: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Maps to weights from coordinates in which each unit moves a segment's scores equally far apart.

    The first coordinate moves the last weight alone, and the others leave the last feature's effect as it is.
    """
    means = np.add.reduceat(features, first) / counts[:, None]
    centred = features - np.repeat(means, counts, axis=0)
    covariance = centred.T @ centred / len(centred)
    variances = covariance.diagonal()
    covariance += np.diag(np.where(variances > 1e-9, _DIAGONAL_SHARE * variances, 1))
    return np.linalg.inv(np.linalg.cholesky(covariance[::-1, ::-1])).T[::-1]


def _expected_sum(chances: np.ndarray, statistics: np.ndarray) -> np.ndarray:
    """Summed in blocks, since one float32 sum over the whole pool is too coarse for a line search."""
    blocks = [slice(start, start + 2048) for start in range(0, len(chances), 2048)]
    return np.array([chances[block] @ statistics[block] for block in blocks], np.float64).sum(axis=0)


def _value_and_slopes(objective: Objective, totals: np.ndarray) -> tuple[float, np.ndarray]:
    steps = 1e-6 * np.maximum(totals, 1)
    values = objective(np.vstack([totals, totals + np.diag(steps)]))
    return float(values[0]), (values[1:] - values[0]) / steps
