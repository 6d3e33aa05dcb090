"""Paired bootstrap resampling (Koehn 2004), with sacrebleu's samples and intervals."""

import numpy as np

SAMPLES = 1000
SEED = 12345

_DRAWS_AT_ONCE = 500_000


def resampled_sums(statistics: np.ndarray) -> np.ndarray:
    """[SAMPLES, ...]: sums over resampled segments, the first axis. Every call draws the same ones."""
    segments = len(statistics)
    flat = statistics.reshape(segments, -1).astype(np.float64, copy=False)
    generator, sums = np.random.default_rng(SEED), []
    step = max(_DRAWS_AT_ONCE // segments, 1)
    for done in range(0, SAMPLES, step):
        draws = generator.integers(segments, size=(min(step, SAMPLES - done), segments))
        times_drawn = np.array([np.bincount(sample, minlength=segments) for sample in draws], np.float64)
        sums.append(times_drawn @ flat)
    return np.concatenate(sums).reshape(SAMPLES, *statistics.shape[1:])


def confidence_interval(samples: np.ndarray) -> tuple[float, float]:
    """The range of the middle 95% of a score's samples."""
    ordered, tail = np.sort(samples), len(samples) // 40
    return float(ordered[tail]), float(ordered[-1 - tail])


def p_value(difference: float, sampled_differences: np.ndarray) -> float:
    """How often chance alone would part two systems by `difference` or more."""
    sizes = np.abs(sampled_differences)
    # sacrebleu counts only "more", and so finds a system significantly different from itself.
    return float((np.sum(sizes - sizes.mean() >= abs(difference)) + 1) / (len(sizes) + 1))
