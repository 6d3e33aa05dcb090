"""`tune` and `combine`."""

import statistics
from collections.abc import Iterator

from measure import measure

import mtcombine
from speed.timing import MTCOMBINE, Row, run, seconds, timed
from speed.workloads import Workload


def start(load: Workload) -> Iterator[Row]:
    yield Row("--help", run([MTCOMBINE, "--help"], runs=3))
    cold = ["env", f"NUMBA_CACHE_DIR={load.folder / 'empty-cache'}", *load.tuned("combine")]
    yield Row("combine, compiling", measure(cold))


def tune(load: Workload) -> Iterator[Row]:
    systems, source, references, lang = load.tune
    yield Row("tune", load.tuning, seconds(mtcombine.tune, systems, references, source=source, lang=lang))


def combine(load: Workload) -> Iterator[Row]:
    systems, source, model = load.test.systems, load.test.source, mtcombine.Model.load(load.model)
    yield timed("combine", load.combining, lambda: mtcombine.combine(systems, model=model, source=source))


def segment(load: Workload) -> Iterator[Row]:
    systems, model = load.test.systems, mtcombine.Model.load(load.model)
    times = [
        seconds(mtcombine.combine_segment, dict(zip(systems, lines, strict=True)), model=model, source=source)
        for source, *lines in zip(load.test.source, *systems.values(), strict=True)
    ]
    yield Row("combine_segment(), median", None, statistics.median(times))
