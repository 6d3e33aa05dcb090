"""Time and memory of the commands and their Python functions, small and large. Prints Markdown tables.

The comparisons with other tools are in benchmark_moses.py, benchmark_scoring.py and benchmark_lm.py.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import Measurement, measure, print_table
from wmt import Half, as_arguments, read_half, top_six

import mtcombine
from mtcombine.formats.lines import write_lines

PROGRAM = Path(sys.executable).with_name("mtcombine")
RUNS = 3
Table = Iterator[tuple[object, ...]]


def run(*arguments: object, runs: int = RUNS) -> Measurement:
    """The run with the median time."""
    return sorted(measure([PROGRAM, *arguments]) for _ in range(runs))[runs // 2]


def shown(measured: Measurement) -> str:
    return f"{measured.wall_seconds:.1f} s, {measured.peak_megabytes:.0f} MB"


def seconds(call: Callable[..., object], *arguments: object, **options: object) -> float:
    started = time.perf_counter()
    call(*arguments, **options)
    return time.perf_counter() - started


def read_set(folder: Path, only_six: bool) -> tuple[Half, Half]:
    half, test = read_half(folder, "tune"), read_half(folder, "test")
    return (half.of_systems(top_six(folder)), test.of_systems(top_six(folder))) if only_six else (half, test)


def repeated(half: Half, count: int) -> Half:
    return half.of_lines([number % len(half.source) for number in range(count)])


def tune_command(half: Half, scratch: Path) -> list[object]:
    write_lines(scratch / "reference", half.references[0])
    return [
        "tune",
        *as_arguments(half, scratch / "tune"),
        "--ref",
        scratch / "reference",
        "-o",
        scratch / "model",
    ]


def commands_table(data: Path, scratch: Path) -> Table:
    yield "Input", "`tune`", "`combine`", "with `--details`", "`combine()`", "`harvest`", "`report`"
    six = read_set(data / "wmt11.de-en", True)
    workloads = {
        "1 segment, 6 systems": (six[0], repeated(six[1], 1)),
        "wmt11.de-en: 2,000 segments, 6 systems": six,
        "20,000 segments, 6 systems": (six[0], repeated(six[1], 20_000)),
        "wmt11.de-en: 26 systems": read_set(data / "wmt11.de-en", False),
        "wmt23.en-zh: 1,374 in Chinese, 15 systems": read_set(data / "wmt23.en-zh", False),
        "wmt24.en-de: 650 paragraphs, 26 systems": read_set(data / "wmt24.en-de", False),
    }
    for title, (half, test) in workloads.items():
        tuning = run(*tune_command(half, scratch), runs=1)
        combine = ["combine", *as_arguments(test, scratch / "test"), "--model", scratch / "model"]
        details, source = scratch / "details.jsonl", scratch / "source"
        write_lines(source, test.source)
        plain, detailed = run(*combine), run(*combine, "--details", details)
        model = mtcombine.Model.load(scratch / "model")
        call = [
            seconds(mtcombine.combine, test.systems, model=model, source=test.source) for _ in range(RUNS)
        ]
        harvest = run(
            "harvest", "--src", source, "--details", details, "--keep", 0.3, "-o", scratch / "kept.tsv"
        )
        report = run("report", details, "--src", source, "-o", scratch / "report.html")
        yield (
            title,
            *map(shown, (tuning, plain, detailed)),
            f"{statistics.median(call):.3f} s",
            shown(harvest),
            shown(report),
        )


def start_table(data: Path, scratch: Path) -> Table:
    yield "Job", "Time"
    example = sorted((Path(__file__).parent.parent / "fixtures/example").glob("*.en"))[:3]
    cold = measure(["env", f"NUMBA_CACHE_DIR={scratch / 'empty cache'}", PROGRAM, "combine", *example])
    yield "the first `combine`, which compiles", shown(cold)
    run("combine", *example, runs=1)
    yield "`combine`, three short files", shown(run("combine", *example))
    yield "`--help`", f"{run('--help').wall_seconds:.2f} s"
    half, test = read_set(data / "wmt11.de-en", True)
    model = mtcombine.tune(half.systems, half.references, source=half.source)
    times = [
        seconds(
            mtcombine.combine_segment, dict(zip(test.systems, lines, strict=True)), model=model, source=source
        )
        for source, *lines in zip(test.source, *test.systems.values(), strict=True)
    ]
    yield (
        "`combine_segment()`, 6 systems, median over wmt11.de-en",
        f"{1000 * statistics.median(times):.1f} ms",
    )


def scale_table(data: Path, scratch: Path) -> Table:
    yield "Segments, 6 systems", "`--jobs`", "`combine -o`"
    half, test = read_set(data / "wmt11.de-en", True)
    run(*tune_command(half, scratch), runs=1)
    for count, jobs in (20_000, 1), (20_000, os.cpu_count()), (200_000, 1), (200_000, os.cpu_count()):
        files = as_arguments(repeated(test, count), scratch / "test")
        options = "--model", scratch / "model", "--jobs", jobs, "-o", scratch / "combined"
        yield f"{count:,}", jobs, shown(run("combine", *files, *options, runs=1))


TABLES = {"start": start_table, "commands": commands_table, "scale": scale_table}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the wmt* sets")
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for table in args.tables:
            print_table(TABLES[table](args.data, Path(folder)))
