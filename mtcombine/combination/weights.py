"""Feature weights by name. A feature that each system has its own of is called `kind:system`."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

Weights = Mapping[str, float]


def of_systems(kind: str, systems: Sequence[str]) -> list[str]:
    return [f"{kind}:{system}" for system in systems]


def weight_vector(weights: Weights, features: Sequence[str]) -> np.ndarray:
    """The weights in the order of `features`. The weight of a bare kind is shared among its systems."""
    kinds = [feature.partition(":")[0] for feature in features]
    sharers = Counter(kinds)
    return np.array(
        [
            weights.get(feature, weights.get(kind, 0) / sharers[kind])
            for feature, kind in zip(features, kinds, strict=True)
        ]
    )
