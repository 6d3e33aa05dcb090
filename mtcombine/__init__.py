"""Combine machine translations, score their words, and harvest the good ones. docs/api.md is the manual."""

from typing import TYPE_CHECKING

from mtcombine.runtime.errors import MtcombineError
from mtcombine.runtime.lazy import lazy_exports

if TYPE_CHECKING:
    from mtcombine.combination.combiner import combine, combine_segment, combine_with_details
    from mtcombine.combination.exchange.exporting import export
    from mtcombine.combination.exchange.importing import import_weights
    from mtcombine.combination.exchange.restoring import restore
    from mtcombine.combination.exchange.through_moses import combine_with_moses
    from mtcombine.combination.model import Model
    from mtcombine.combination.training import tune
    from mtcombine.formats.details import Record, Word, read_details
    from mtcombine.formats.lines import read_lines
    from mtcombine.harvest.pairs import harvest_pairs
    from mtcombine.metrics.scoring import score
    from mtcombine.report.page import render_report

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
    "harvest_pairs",
    "import_weights",
    "read_details",
    "read_lines",
    "render_report",
    "restore",
    "score",
    "tune",
]
__getattr__ = lazy_exports(
    __name__,
    {
        "Model": "combination.model",
        "Record": "formats.details",
        "Word": "formats.details",
        "combine": "combination.combiner",
        "combine_segment": "combination.combiner",
        "combine_with_details": "combination.combiner",
        "combine_with_moses": "combination.exchange.through_moses",
        "export": "combination.exchange.exporting",
        "harvest_pairs": "harvest.pairs",
        "import_weights": "combination.exchange.importing",
        "read_details": "formats.details",
        "read_lines": "formats.lines",
        "render_report": "report.page",
        "restore": "combination.exchange.restoring",
        "score": "metrics.scoring",
        "tune": "combination.training",
    },
)
