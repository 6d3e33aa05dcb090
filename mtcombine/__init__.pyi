from .combination.combiner import combine, combine_segment, combine_with_details
from .combination.exchange.exporting import export
from .combination.exchange.importing import import_weights
from .combination.exchange.restoring import restore
from .combination.exchange.through_moses import combine_with_moses
from .combination.model import Model
from .combination.training import tune
from .formats.details import Record, Word, read_details
from .formats.lines import read_lines
from .harvest.pairs import harvest_pairs
from .metrics.scoring import score
from .report.page import render_report
from .runtime.errors import MtcombineError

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
