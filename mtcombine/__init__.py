"""Combine machine translations, score their words, and harvest the good ones.

docs/api.md lists the functions. Each is imported on first use, so that the command starts quickly.
"""

import importlib
from typing import TYPE_CHECKING, Any

from mtcombine.runtime.errors import MtcombineError

if TYPE_CHECKING:
    from mtcombine.combination.combiner import combine, combine_segment, combine_with_details
    from mtcombine.combination.exchange.exporting import export
    from mtcombine.combination.exchange.importing import import_weights
    from mtcombine.combination.exchange.restoring import restore
    from mtcombine.combination.exchange.through_moses import combine_with_moses
    from mtcombine.combination.model import Model
    from mtcombine.combination.training import tune
    from mtcombine.formats.details import Record, Word
    from mtcombine.formats.lines import read_lines
    from mtcombine.metrics.scoring import score

_MODULE_OF = {
    "combine": "combination.combiner",
    "combine_segment": "combination.combiner",
    "combine_with_details": "combination.combiner",
    "combine_with_moses": "combination.exchange.through_moses",
    "export": "combination.exchange.exporting",
    "import_weights": "combination.exchange.importing",
    "restore": "combination.exchange.restoring",
    "Model": "combination.model",
    "tune": "combination.training",
    "Record": "formats.details",
    "Word": "formats.details",
    "read_lines": "formats.lines",
    "score": "metrics.scoring",
}

__all__ = [
    "Model",
    "MtcombineError",
    "Record",
    "Word",
    "combine",
    "combine_segment",
    "combine_with_details",
    "combine_with_moses",
    "export",
    "import_weights",
    "read_lines",
    "restore",
    "score",
    "tune",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'mtcombine' has no attribute {name!r}")
    return getattr(importlib.import_module(f"mtcombine.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
