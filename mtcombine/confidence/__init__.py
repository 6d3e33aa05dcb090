"""Confidence in one engine's words and segments, with no reference. docs/confidence.md is the manual."""

from typing import TYPE_CHECKING

from mtcombine.runtime.lazy import lazy_exports

if TYPE_CHECKING:
    from mtcombine.confidence.degrading import degrade
    from mtcombine.confidence.evaluation import evaluate
    from mtcombine.confidence.model import ConfidenceModel
    from mtcombine.confidence.recalibrating import calibrate
    from mtcombine.confidence.reranking import rerank
    from mtcombine.confidence.training import train

__all__ = ["ConfidenceModel", "calibrate", "degrade", "evaluate", "rerank", "train"]

__getattr__ = lazy_exports(
    __name__,
    {
        "ConfidenceModel": "model",
        "calibrate": "recalibrating",
        "degrade": "degrading",
        "evaluate": "evaluation",
        "rerank": "reranking",
        "train": "training",
    },
)
