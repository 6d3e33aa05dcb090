"""Fitting trees by cross-validation, and calibrating what they say."""

from typing import Any, NamedTuple

import numpy as np

from mtcombine.runtime.batches import map_batches
from mtcombine.runtime.progress import progress
from mtcombine.runtime.trees import Trees, sigmoid

_PARTS = 4
_LEAST_SLOPE = 0.25


def fit_trees(
    rows: np.ndarray,
    wanted: np.ndarray,
    folds: np.ndarray,
    settings: dict[str, Any],
    jobs: int | None,
    used: np.ndarray | None = None,
) -> tuple[Trees, np.ndarray]:
    """The mean of several models, and each row's prediction by the one that did not learn from it.

    Boolean targets make a classifier. Only the rows that `used` marks are learnt from.
    """
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
    from threadpoolctl import threadpool_limits

    kind = HistGradientBoostingClassifier if wanted.dtype == np.bool_ else HistGradientBoostingRegressor
    learnable = np.ones(len(rows), np.bool_) if used is None else used
    predictions = np.zeros(len(rows))

    def fit_part(part: int) -> Trees:
        held_out = folds % _PARTS == part
        train, check = ~held_out & learnable, held_out & learnable
        # One thread a model gives the same trees on any machine, and suffers least on a busy one.
        with threadpool_limits(1, "openmp"):
            fitted = kind(
                early_stopping=True, n_iter_no_change=15, max_bins=63, random_state=part, **settings
            )
            fitted.fit(rows[train], wanted[train], X_val=rows[check], y_val=wanted[check])
        trees = Trees.from_sklearn(fitted)
        predictions[held_out] = trees.predict(rows[held_out])
        return trees

    models = list(progress(map_batches(fit_part, range(_PARTS), jobs=jobs), "fitting trees", _PARTS))
    return Trees.mean_of(models), predictions


class Calibration(NamedTuple):
    """Platt's sigmoid."""

    slope: float
    intercept: float

    @classmethod
    def fit(cls, values: np.ndarray, ok: np.ndarray) -> "Calibration":
        """The slope stays positive: on little data, cross-validation can seem to call for the reverse."""
        from scipy.optimize import minimize

        def loss(terms: np.ndarray) -> tuple[float, np.ndarray]:
            log_odds = terms[0] * values + terms[1]
            errors, pull = sigmoid(log_odds) - ok, terms[0] - 1
            total = np.sum(np.logaddexp(0, log_odds) - ok * log_odds) + pull**2 / 2
            return total / len(ok), np.array([np.sum(errors * values) + pull, errors.sum()]) / len(ok)

        found = minimize(loss, [1.0, 0.0], jac=True, bounds=[(_LEAST_SLOPE, None), (None, None)])
        return cls(*np.round(found.x, 6).tolist())

    def probabilities(self, values: np.ndarray) -> np.ndarray:
        return sigmoid(self.slope * values + self.intercept)
