"""Compare mtcombine-decoder with Moses on folders that hold `moses.ini` and `input`.

    python scripts/benchmark_decoder.py --moses MOSES_BINARY FOLDER...

`mtcombine export` writes such folders. For 1-best and 100-best this prints both programs' time and
memory, and then how well their 100-best lists agree.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from measure import measure

from mtcombine.formats.nbest import NbestEntry, read_nbest_lists

DECODER = Path(sys.executable).with_name("mtcombine-decoder")
NBEST = 100


def tolerance(value: float) -> float:
    return 1e-3 + 1e-5 * abs(value)


def values(entry: NbestEntry) -> list[float]:
    return [float(word) for word in entry.features.split() if not word.endswith("=")]


def report_agreement(ours_path: Path, moses_path: Path) -> None:
    segments = at_least = same_or_tied = shared = unequal = 0
    for ours, theirs in zip(read_nbest_lists(ours_path), read_nbest_lists(moses_path), strict=True):
        gain, allowed = ours[0].total - theirs[0].total, tolerance(theirs[0].total)
        segments += 1
        at_least += gain >= -allowed
        same_or_tied += ours[0].text == theirs[0].text or abs(gain) <= allowed
        ours_by_path = {(entry.text, entry.extra): entry for entry in ours}
        for entry in theirs:
            # A hypothesis is its words and its segmentation, since another segmentation has other values.
            if own := ours_by_path.get((entry.text, entry.extra)):
                shared += 1
                pairs = zip([*values(own), own.total], [*values(entry), entry.total], strict=True)
                unequal += any(abs(mine - other) > tolerance(other) for mine, other in pairs)
    print(f"  best score at least Moses': {at_least} of {segments} segments")
    print(f"  same or tied 1-best: {same_or_tied} of {segments} segments")
    print(f"  a value beyond 1e-3 + 1e-5 |value|: {unequal} of {shared} shared hypotheses")


def compare(folder: Path, moses: str, threads: int, segments: int | None, scratch: Path) -> None:
    print(folder)
    source = scratch / "input"
    source.write_bytes(b"".join((folder / "input").read_bytes().splitlines(keepends=True)[:segments]))
    switches = ["-f", folder / "moses.ini", "-threads", threads, "-v", 0]
    measure([DECODER, *switches, "-n-best-list", scratch / "ours", 1], stdin=source)  # Compiles.
    for size in 1, NBEST:
        results = []
        for name, program in ("moses", moses), ("ours", DECODER):
            listing = ["-n-best-list", scratch / name, size, "distinct"]
            result = measure([program, *switches, *listing * (size > 1)], stdin=source)
            results.append(result)
            print(f"  {size:3}-best {name:5} {result[0]:7.2f} s {result[1]:7.2f} CPU s {result[2]:6.0f} MB")
        wall, cpu, memory = (theirs / ours for theirs, ours in zip(*results, strict=True))
        print(f"  {size:3}-best ratio {wall:7.2f} x {cpu:7.2f}     x {memory:6.2f} x")
    for name, program in ("moses", moses), ("ours", DECODER):
        listing = ["-n-best-list", scratch / name, NBEST, "distinct", "-include-segmentation-in-n-best"]
        measure([program, *switches, *listing], stdin=source)
    report_agreement(scratch / "ours", scratch / "moses")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--moses", required=True)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--segments", type=int, help="decode only so many; Moses reorders slowly")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for folder in args.folders:
            compare(folder, args.moses, args.threads, args.segments, Path(scratch))


if __name__ == "__main__":
    main()
