"""Time and peak memory of `mtcombine harvest` on a large, generated details file.

    python scripts/benchmark_harvest.py SCRATCH_FOLDER --segments 5000000

The files take about 1.6 kB a segment, in a temporary folder inside SCRATCH_FOLDER. Memory is the
highest sum of resident memory over the command and its workers, sampled ten times a second (Linux).
"""

import argparse
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from mtcombine.formats.details import Record, Word, format_record, source_hash
from mtcombine.text.tokens import Tokenizer


def sentence(chance: random.Random, words: int) -> str:
    return " ".join("".join(chance.choices("aeiounrstlé", k=chance.randint(2, 8))) for _ in range(words))


def generate(folder: Path, segments: int) -> None:
    """A thousand translations of 3 to 30 words, made distinct by a number in their sources."""
    chance, models = random.Random(0), []
    for _ in range(1000):
        size = chance.randint(3, 30)
        text = sentence(chance, size)
        words = [Word(*token, chance.random(), True) for token in Tokenizer().tokens(text)]
        fields = json.loads(format_record(Record("", text, 0, words)))
        shared = json.dumps({key: fields[key] for key in ("text", "words")}, ensure_ascii=False)[1:-1]
        models.append((sentence(chance, size), shared))
    with (
        (folder / "source").open("w", encoding="utf-8") as sources,
        (folder / "details").open("w", encoding="utf-8") as details,
    ):
        for number in range(segments):
            start, shared = chance.choice(models)
            source = f"{start} {number}"
            own = f'"id": "{number}", "score": {chance.random():.6f}, "source_hash": "{source_hash(source)}"'
            sources.write(f"{source}\n")
            details.write(f"{{{own}, {shared}}}\n")


def resident_bytes(process: str) -> int:
    """Of a process and its descendants."""
    folder = Path("/proc", process)
    try:
        children = [child for task in folder.glob("task/*/children") for child in task.read_text().split()]
        pages = int((folder / "statm").read_text().split()[1])
    except OSError:  # It has just ended.
        return 0
    return pages * resource.getpagesize() + sum(map(resident_bytes, children))


def measure(label: str, arguments: list[str], folder: Path) -> None:
    start, peak = time.perf_counter(), 0
    with subprocess.Popen([sys.executable, "-m", "mtcombine", *arguments], cwd=folder) as run:
        while run.poll() is None:
            peak = max(peak, resident_bytes(str(run.pid)))
            time.sleep(0.1)
    if run.returncode:
        sys.exit(run.returncode)
    print(f"{label}: {time.perf_counter() - start:.1f} s, {peak / 1e6:.0f} MB\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--segments", type=int, default=5_000_000)
    parser.add_argument("--jobs", default="2")
    parser.add_argument("--append", action="store_true", help="then add the next best 30%% to the corpus")
    args = parser.parse_args()
    command = ["harvest", "--src", "source", "--details", "details", "--jobs", args.jobs, "-o", "a", "b"]
    with tempfile.TemporaryDirectory(dir=args.scratch) as folder:
        generate(Path(folder), args.segments)
        measure("keep 0.3", [*command, "--keep", "0.3"], Path(folder))
        if args.append:
            measure("append up to 0.6", [*command, "--keep", "0.6", "--append"], Path(folder))


if __name__ == "__main__":
    main()
