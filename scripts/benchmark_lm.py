"""Time language model estimation beside lmplz, and ARPA loading beside KenLM.

    python scripts/benchmark_lm.py DATA/europarl.fr-en/train.en.xz --moses-bin MOSES/bin

Prints a Markdown table. Each figure is for a whole process, the best of --runs, with kernels cached.
"""

import argparse
import itertools
import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from measure import Measurement, measure

from mtcombine.formats.lines import iterate_raw_lines, write_lines
from mtcombine.lm.corpus import number_lines

SMALL_LINES = 5000

ESTIMATE_ONLY = """
import sys
from mtcombine.formats.lines import iterate_raw_lines
from mtcombine.lm.corpus import estimate_text
estimate_text(iterate_raw_lines(sys.argv[1]), int(sys.argv[2]), tokenized=True).model()
"""
# Loads a tiny file and then the real one, and prints what the second load alone took.
LOAD = """
import resource, sys, time
from {module} import {function} as load
def usage():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.perf_counter(), time.process_time(), peak * 1024e-6
load(sys.argv[1])
before = usage()
load(sys.argv[2])
print(*(end - start for start, end in zip(before, usage())))
"""
OUR_LOAD = LOAD.format(module="mtcombine.lm.arpa", function="read_arpa")
KENLM_LOAD = LOAD.format(module="kenlm", function="Model")


def best(command: Sequence[object], runs: int) -> Measurement:
    return min(measure(command) for _ in range(runs))


def lm_command(text: Path, arpa: Path, order: int) -> list[object]:
    return [sys.executable, "-m", "mtcombine", "lm", text, "--order", order, "-o", arpa]


def write_tokenized(raw: Path, tokenized: Path) -> None:
    sentences, words = number_lines(iterate_raw_lines(raw))
    spellings = np.array(words, object)
    write_lines(tokenized, (" ".join(spellings[sentences.row(row)]) for row in range(sentences.size)))


def print_row(work: str, ours: Measurement, peer_name: str, peer: Measurement) -> None:
    figures = [f"{m.wall_seconds:.3g} | {m.cpu_seconds:.3g} | {m.peak_megabytes:.0f}" for m in (ours, peer)]
    ratio = peer.wall_seconds / ours.wall_seconds
    print(f"| {work} | {figures[0]} | {peer_name} | {figures[1]} | {ratio:.1f}x |", flush=True)


def compare_estimation(args: argparse.Namespace, folder: Path) -> None:
    raw, text = folder / "raw", folder / "large"
    lmplz = [args.moses_bin / "lmplz", "-o", args.order, "-S", args.lmplz_memory, "-T", folder]
    peer = best([*lmplz, "--text", text, "--arpa", folder / "large.arpa"], args.runs)
    commands = {
        "tokenised text to ARPA": [*lm_command(text, folder / "ours.arpa", args.order), "--tokenized"],
        "raw text to ARPA": lm_command(raw, folder / "ours.arpa", args.order),
        "tokenised text to a model in memory": [sys.executable, "-c", ESTIMATE_ONLY, text, args.order],
    }
    for work, command in commands.items():
        print_row(work, best(command, args.runs), "lmplz, tokenised text to ARPA", peer)


def compare_loading(arpa: Path, runs: int) -> None:
    def load(script: str) -> tuple[Measurement, Measurement]:
        report = arpa.with_name("report")
        whole = measure([sys.executable, "-c", script, arpa.with_name("tiny.arpa"), arpa], stdout=report)
        return whole, Measurement(*map(float, report.read_text().split()))

    ours, peer = (min(load(script) for _ in range(runs)) for script in (OUR_LOAD, KENLM_LOAD))
    work = f"load {arpa.stat().st_size / 1e6:.0f} MB of ARPA"
    print_row(work, ours[0], "kenlm", peer[0])
    print_row(f"{work}, start-up left out", ours[1], "kenlm", peer[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("text", type=Path, help="raw text, one sentence a line")
    parser.add_argument("--moses-bin", type=Path, default=os.environ.get("MOSES_BIN"), help="holds lmplz")
    parser.add_argument("--order", type=int, default=4)
    parser.add_argument("--lmplz-memory", default="2G", help="lmplz's -S; with less it sorts on disk")
    parser.add_argument("--runs", type=int, default=1)
    args = parser.parse_args()
    if args.moses_bin is None:
        parser.error("give --moses-bin or set MOSES_BIN")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_lines(folder / "raw", iterate_raw_lines(args.text))
        write_tokenized(folder / "raw", folder / "large")
        for size, lines in ("tiny", 10), ("small", SMALL_LINES):
            write_lines(folder / size, itertools.islice(iterate_raw_lines(folder / "large"), lines))
            measure([*lm_command(folder / size, folder / f"{size}.arpa", args.order), "--tokenized"])
        measure([sys.executable, "-c", OUR_LOAD, folder / "tiny.arpa", folder / "small.arpa"])  # Compiles.
        print("| Work | Wall s | CPU s | Peak MB | Peer | Wall s | CPU s | Peak MB | Speed |")
        print("|---|--:|--:|--:|---|--:|--:|--:|--:|")
        compare_estimation(args, folder)
        compare_loading(folder / "large.arpa", args.runs)
        compare_loading(folder / "small.arpa", args.runs)


if __name__ == "__main__":
    main()
