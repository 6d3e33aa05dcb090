from .degrading import degrade
from .evaluation import evaluate
from .model import ConfidenceModel
from .recalibrating import calibrate
from .reranking import rerank
from .training import train

__all__ = ["ConfidenceModel", "calibrate", "degrade", "evaluate", "rerank", "train"]
