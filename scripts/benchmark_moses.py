"""Check exports against real Moses, and time mtcombine beside it.

    python scripts/benchmark_moses.py DATA --moses-bin DIR --moses-scripts DIR [--lm ARPA] [--parts ...]

agreement  both decoders' feature values, best scores and 1-bests, on exports of the default and of P+r+cs+sl
decoder    time and memory of mtcombine-decoder and Moses on those exports, and their agreement
combine    `combine` with a tuned default model, beside Moses only decoding the P+cs+sl export
tune       `tune`, beside six iterations of mert-moses.pl on the P+cs+sl export

Each part uses a set's top six systems. The last two use wmt11.de-en.
"""

import argparse
import dataclasses
import sys
import tempfile
from pathlib import Path

import benchmark_decoder
from measure import Measurement, measure
from wmt import Half, as_arguments, read_half, top_six

import mtcombine
from mtcombine.combination.model import untuned_model
from mtcombine.formats.lines import write_lines
from mtcombine.lm.arpa import read_arpa

PARTS = "agreement", "decoder", "combine", "tune"
SETS, TIMED_SET = ["wmt11.de-en", "wmt23.en-zh", "wmt24.en-de"], "wmt11.de-en"
PRESETS, TIMED_PRESET = ["default", "P+r+cs+sl"], "P+cs+sl"
MTCOMBINE = Path(sys.executable).with_name("mtcombine")
MERT_ITERATIONS = 6


def read_cut(args: argparse.Namespace, name: str, half: str) -> Half:
    """At most `--lines` segments, spread over the whole half."""
    whole = read_half(args.data / name, half).of_systems(top_six(args.data / name))
    count = len(whole.source)
    kept = min(args.lines or count, count)
    return whole.of_lines([number * count // kept for number in range(kept)])


def export(half: Half, folder: Path, **choice: object) -> Path:
    mtcombine.export(half.systems, folder, references=half.references, lang=half.lang, **choice)
    return folder


def check_agreement(args: argparse.Namespace, folder: Path, scratch: Path) -> None:
    print(folder.name, flush=True)
    for name, program in ("moses", args.moses_bin / "moses"), ("ours", benchmark_decoder.DECODER):
        listing = ["-n-best-list", scratch / name, args.nbest, "distinct", "-include-segmentation-in-n-best"]
        measure(decoding(program, folder, args.threads) + listing)
    benchmark_decoder.report_agreement(scratch / "ours", scratch / "moses")


def decoding(program: Path, folder: Path, threads: int) -> list[object]:
    return [
        program,
        "-f",
        folder / "moses.ini",
        "-input-file",
        folder / "input",
        "-threads",
        threads,
        "-v",
        0,
    ]


def compare_decoders(args: argparse.Namespace, scratch: Path) -> None:
    for name in args.sets:
        half = read_cut(args, name, "test")
        for preset in args.presets:
            folder = export(half, scratch / f"{name}-{preset}", preset=preset)
            if "decoder" in args.parts:
                benchmark_decoder.compare(folder, str(args.moses_bin / "moses"), args.threads, None, scratch)
            else:
                check_agreement(args, folder, scratch)


def report(title: str, peer: str, theirs: Measurement, ours: Measurement) -> None:
    print(title)
    for name, result in (peer, theirs), ("mtcombine", ours):
        print(f"  {name:14} {result[0]:8.2f} s {result[1]:8.2f} CPU s {result[2]:6.0f} MB")
    wall, cpu, memory = (peer_value / own for peer_value, own in zip(theirs, ours, strict=True))
    print(f"  {'ratio':14} {wall:8.2f} x {cpu:8.2f}     x {memory:6.2f} x", flush=True)


def compare_commands(args: argparse.Namespace, scratch: Path) -> None:
    tune, test = (read_cut(args, TIMED_SET, half) for half in ("tune", "test"))
    write_lines(scratch / "reference.txt", tune.references[0])
    tuning = [MTCOMBINE, "tune", *as_arguments(tune, scratch / "tune"), "--ref", scratch / "reference.txt"]
    tuning += ["--jobs", args.threads, "-o", scratch / "model"]
    measure(tuning)  # Compiles, and gives `combine` its model.
    lm = read_arpa(args.lm) if args.lm else None
    paper = mtcombine.tune(tune.systems, tune.references, lang=tune.lang, preset=TIMED_PRESET, lm=lm)
    moses = args.moses_bin / "moses"
    if "combine" in args.parts:
        combining = [MTCOMBINE, "combine", *as_arguments(test, scratch / "test"), "--jobs", args.threads]
        combining += ["--model", scratch / "model"]
        measure(combining)
        folder = export(test, scratch / "test-export", model=paper)
        report("combine", "moses", measure(decoding(moses, folder, args.threads)), measure(combining))
    if "tune" in args.parts:
        # Both tunings start from untuned weights.
        untuned = dataclasses.replace(paper, weights=untuned_model(TIMED_PRESET).weights)
        folder = export(tune, scratch / "tune-export", model=untuned)
        mert = [args.moses_scripts / "training" / "mert-moses.pl", folder / "input", folder / "ref", moses]
        mert += [folder / "moses.ini", "--mertdir", args.moses_bin, "--working-dir", scratch / "mert"]
        mert += ["--no-filter-phrase-table", "--predictable-seeds", "--maximum-iterations", MERT_ITERATIONS]
        mert += ["--threads", args.threads, "--decoder-flags", f"-threads {args.threads} -v 0"]
        theirs = measure(mert)
        iterations = len(list((scratch / "mert").glob("run*.best*.out.gz")))
        report(f"tune ({iterations} iterations)", "mert-moses.pl", theirs, measure(tuning))


def main() -> None:
    def absolute(path: str) -> Path:
        return Path(path).resolve()

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds the wmt* sets")
    parser.add_argument("--moses-bin", type=absolute, required=True)
    parser.add_argument("--moses-scripts", type=absolute, help="needed by the part `tune`")
    parser.add_argument("--lm", type=Path, help="an English ARPA model for the P+cs+sl export")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--presets", nargs="+", default=PRESETS)
    parser.add_argument("--lines", type=int, help="use only this many segments of each half")
    parser.add_argument("--nbest", type=int, default=benchmark_decoder.NBEST, help="for the part `agreement`")
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    if "tune" in args.parts and not args.moses_scripts:
        parser.error("the part `tune` needs --moses-scripts")
    with tempfile.TemporaryDirectory() as scratch:
        if {"agreement", "decoder"} & set(args.parts):
            compare_decoders(args, Path(scratch))
        if {"combine", "tune"} & set(args.parts):
            compare_commands(args, Path(scratch))


if __name__ == "__main__":
    main()
