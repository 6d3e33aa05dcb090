"""Run a command and measure it, and print the results. The benchmark scripts share this."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

PathLike = str | os.PathLike[str]


class Measurement(NamedTuple):
    wall_seconds: float
    cpu_seconds: float  # user and system, with the children that the command waited for
    peak_megabytes: float  # resident memory of its largest process


def measure(
    command: Sequence[object],
    *,
    stdin: PathLike = os.devnull,
    stdout: PathLike = os.devnull,
    cwd: PathLike | None = None,
) -> Measurement:
    """Run `command` between two files. If it fails, the error holds the end of its stderr."""
    # A child's peak memory starts at its parent's, so a fresh small process is the parent.
    with (
        Path(stdin).open("rb") as source,
        Path(stdout).open("wb") as sink,
        tempfile.TemporaryDirectory() as folder,
    ):
        report = Path(folder) / "report"
        launcher = [sys.executable, "-S", str(Path(__file__).resolve()), str(report), *map(str, command)]
        done = subprocess.run(launcher, stdin=source, stdout=sink, stderr=subprocess.PIPE, cwd=cwd)
        if done.returncode != 0:
            raise RuntimeError(f"{command[0]} failed:\n{done.stderr[-2000:].decode(errors='replace')}")
        return Measurement(*map(float, report.read_text().split()))


def print_table(rows: Iterable[Sequence[object]]) -> None:
    """Print Markdown, each row as soon as it is ready. The first row is the header."""
    for number, cells in enumerate(rows):
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
        if number == 0:
            print("|---" * len(cells) + "|")
    print()


def _launch(report: str, command: list[str]) -> int:
    started = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    wall = time.perf_counter() - started
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    Path(report).write_text(f"{wall} {usage.ru_utime + usage.ru_stime} {peak_bytes / 1e6}")
    return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    sys.exit(_launch(sys.argv[1], sys.argv[2:]))
