"""Time `mtcombine score` beside sacrebleu, and check that their scores are equal.

    python scripts/benchmark_scoring.py DATA/wmt11.de-en/test

The folder holds ref.*.txt and systems/*.txt. Prints a Markdown table. Each figure is for a whole
process with kernels cached; mtcombine's is the best of --runs, and includes its bootstrap.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from measure import Measurement, measure

SACREBLEU = """
import json, sys, sacrebleu
from pathlib import Path
metrics, lang, references, systems = json.loads(sys.argv[1])
def read(path):
    return Path(path).read_bytes().decode().removesuffix("\\n").split("\\n")
references = [[line or None for line in read(path)] for path in references]
options = {"bleu": {"tokenize": {"zh": "zh", "ja": "char"}.get(lang, "13a")}}
scorers = {
    name: getattr(sacrebleu, name.upper())(references=references, **options.get(name, {})) for name in metrics
}
texts = map(read, systems)
print(json.dumps([[scorer.corpus_score(text, None).score for scorer in scorers.values()] for text in texts]))
"""


def score_command(metrics: list[str], lang: str, references: list[str], systems: list[str]) -> list[str]:
    flags = ["--metrics", ",".join(metrics), "--lang", lang, *(f"--ref={path}" for path in references)]
    return [sys.executable, "-m", "mtcombine", "score", *systems, *flags, "--json"]


def cells(measured: Measurement) -> str:
    return f"{measured.wall_seconds:.2f} | {measured.cpu_seconds:.2f} | {measured.peak_megabytes:.0f}"


def compare(metrics: list[str], args: argparse.Namespace, output: Path) -> bool:
    """Print one row; gives whether the scores were equal, or True where sacrebleu has no such metric."""
    references = sorted(map(str, args.folder.glob("ref.*.txt")))
    systems = sorted(map(str, args.folder.glob("systems/*.txt")))[: args.systems]
    measure(score_command(metrics, args.lang, references, systems[:1]))  # Compiles.
    command = score_command(metrics, args.lang, references, systems)
    ours = min(measure(command, stdout=output) for _ in range(args.runs))
    start = f"| {','.join(metrics)} | {len(systems)} | {cells(ours)}"
    # sacrebleu's TER takes a line of Chinese or Japanese for a word or two.
    if not set(metrics) <= ({"bleu", "chrf"} if args.lang in ("zh", "ja") else {"bleu", "chrf", "ter"}):
        print(f"{start} | | | | | |", flush=True)
        return True
    found = [
        row[name]["score"] for row in json.loads(output.read_text())["systems"].values() for name in metrics
    ]
    peer = measure(
        [sys.executable, "-c", SACREBLEU, json.dumps([metrics, args.lang, references, systems])],
        stdout=output,
    )
    expected = [value for row in json.loads(output.read_text()) for value in row]
    equal = all(abs(one - other) < 1e-9 for one, other in zip(found, expected, strict=True))
    speed = peer.wall_seconds / ours.wall_seconds
    print(f"{start} | {cells(peer)} | {speed:.1f}x | {'yes' if equal else 'NO'} |", flush=True)
    return equal


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--lang", default="en", help="the target language (default: en)")
    parser.add_argument("--systems", type=int, metavar="N", help="score only the first N systems")
    parser.add_argument("--metrics", nargs="+", default=["bleu,chrf", "ter", "terp"], help="a row for each")
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    print("| Metrics | Systems | Wall s | CPU s | Peak MB | sacrebleu s | CPU s | Peak MB | Speed | Equal |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|---|")
    with tempfile.TemporaryDirectory() as folder:
        equal = [compare(metrics.split(","), args, Path(folder) / "scores") for metrics in args.metrics]
    if not all(equal):
        sys.exit("scores differ from sacrebleu's")


if __name__ == "__main__":
    main()
