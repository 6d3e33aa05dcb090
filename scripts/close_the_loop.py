"""Do the pairs that `harvest` keeps train a better phrase-based system than as many random pairs?

    python scripts/close_the_loop.py DATA [--moses MOSES_BINARY] [--pairs ro-en] [--split dev] [--draws 10]

DATA holds the folders mlqe-pe.PAIR. The base is 1,000 post-edited pairs of `train`, which are also all that
the confidence model learns from. The pool is the machine translations of the rest. Without --moses,
mtcombine-decoder decodes. Prints a Markdown table for each language pair.
"""

import argparse
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from benchmark_confidence import FILES, KEEP, read
from phrase_based import train_and_translate

from mtcombine.confidence import train
from mtcombine.harvest.pairs import harvest_pairs
from mtcombine.metrics.bleu import bleu
from mtcombine.metrics.chrf import chrf
from mtcombine.metrics.scoring import segment_statistics
from mtcombine.metrics.significance import confidence_interval, resampled_sums
from mtcombine.moses.running import find_moses

BASE = 1000
METRICS = {"bleu": bleu, "chrf": chrf}
RANDOM = "random"
HEADER = "| Pairs | HTER | Unknown | BLEU | Over random | chrF | Over random |\n" + "|---" * 8 + "|"
Columns = dict[str, Any]


def split_training(folder: Path) -> tuple[Columns, Columns]:
    columns = read(folder, "train", *(name for name in FILES if name != "scores"))
    order = np.random.default_rng(0).permutation(len(columns["sources"]))
    base, pool = (
        {name: [lines[row] for row in rows] for name, lines in columns.items()}
        for rows in np.split(order, [BASE])
    )
    return base, pool


def of_same_lengths(chosen: np.ndarray, fit: np.ndarray, lengths: np.ndarray, seed: int) -> np.ndarray:
    """Random segments from `fit`, with as many of each length as `chosen` has."""
    generator = np.random.default_rng(seed)
    return np.concatenate(
        [
            generator.choice(fit[lengths[fit] == length], count, replace=False)
            for length, count in zip(*np.unique(lengths[chosen], return_counts=True), strict=True)
        ]
    )


def choose(
    base: Columns, pool: Columns, held_out: list[str], lang: str, draws: int
) -> dict[str, list[np.ndarray]]:
    """For each row of the table, the pool's segments that each of its systems adds to the base."""
    model = train(lang=lang, tokenized=True, **base)
    evidence = {name: pool[name] for name in ("sources", "translations", "subwords", "logprobs")}
    records = model.predict(tokenized=True, **evidence)
    knowing = [
        replace(record, score=1 - min(float(hter), 1))
        for record, hter in zip(records, pool["hter"], strict=True)
    ]
    confident, best, fit = (
        harvest_pairs(pool["sources"], scored, keep=keep, exclude=held_out + base["sources"]).selection.kept
        for scored, keep in ((records, KEEP), (knowing, KEEP), (records, 1))
    )
    lengths = np.array([len(line.split()) for line in pool["sources"]])
    return {
        "nothing": [fit[:0]],
        RANDOM: [of_same_lengths(confident, fit, lengths, seed) for seed in range(draws)],
        "confident": [confident],
        "lowest true HTER": [best],
        "the whole pool": [fit],
    }


def unknown_share(training: Sequence[str], test: Sequence[str]) -> float:
    known = set(" ".join(training).lower().split())
    return float(np.mean([word not in known for word in " ".join(test).lower().split()]))


def score_cells(metric: str, outputs: dict[str, list[list[str]]], references: list[str]) -> dict[str, str]:
    """Each row's score, and its gain over the mean of the random draws with a paired bootstrap interval."""
    scores, samples = {}, {}
    for name, systems in outputs.items():
        statistics = np.stack([segment_statistics(metric, lines, [references]) for lines in systems], axis=1)
        scores[name] = METRICS[metric](statistics.sum(axis=0))
        samples[name] = METRICS[metric](resampled_sums(statistics)).mean(axis=1)
    random = scores.pop(RANDOM)
    cells = {RANDOM: f"{random.mean():.2f} | draws: {random.min():.2f} to {random.max():.2f}"}
    for name, (score,) in scores.items():
        low, high = confidence_interval(samples[name] - samples[RANDOM])
        cells[name] = f"{score:.2f} | {score - random.mean():+.2f} ({low:+.2f} to {high:+.2f})"
    return cells


def print_table(folder: Path, split: str, draws: int, decoder: Path, work: Path) -> None:
    base, pool = split_training(folder)
    sources, references = read(folder, split, "sources", "post_edits").values()
    choices = choose(base, pool, sources, folder.name[-2:], draws)
    hter, outputs, facts = np.array(pool["hter"], float), {}, {}
    for name, selections in choices.items():
        corpora = [
            list(zip(base["sources"], base["post_edits"], strict=True))
            + [(pool["sources"][row], pool["translations"][row]) for row in rows]
            for rows in selections
        ]
        outputs[name] = [train_and_translate(pairs, sources, decoder, work) for pairs in corpora]
        unknown = np.mean([unknown_share([source for source, _ in pairs], sources) for pairs in corpora])
        added = np.concatenate(selections)
        mean_hter = f"{hter[added].mean():.3f}" if len(added) else ""
        facts[name] = f"{len(selections[0]):,} | {mean_hter} | {unknown:.1%}"
    scores = [score_cells(metric, outputs, [line.lower() for line in references]) for metric in METRICS]
    print(f"| {folder.suffix[1:]}: base plus {HEADER}")
    for name in choices:
        print(f"| {name} | {facts[name]} | {' | '.join(cells[name] for cells in scores)} |")
    print(flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--moses", default=Path(sys.executable).with_name("mtcombine-decoder"))
    parser.add_argument("--pairs", nargs="+", default=["ro-en", "et-en"])
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--draws", type=int, default=10, help="of random pairs")
    args = parser.parse_args()
    decoder = Path(find_moses(args.moses))
    with tempfile.TemporaryDirectory() as work:
        for pair in args.pairs:
            print_table(args.data / f"mlqe-pe.{pair}", args.split, args.draws, decoder, Path(work))


if __name__ == "__main__":
    main()
