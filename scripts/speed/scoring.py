"""`score`, beside sacrebleu."""

import json
import math
import sys
from collections.abc import Iterator

from measure import measure

import mtcombine
from speed.timing import Row, command
from speed.workloads import Workload

# The library, unlike sacrebleu's command, gives unrounded scores and can leave an empty reference out.
_SACREBLEU = """
import json, sys, sacrebleu
metrics, (systems, _, references, lang) = sys.argv[1:], json.load(open("half.json"))
references = [[line or None for line in lines] for lines in references]
options = {"bleu": {"tokenize": "zh" if lang == "zh" else "13a"}}
scorers = [getattr(sacrebleu, m.upper())(references=references, **options.get(m, {})) for m in metrics]
print(*(scorer.corpus_score(lines, None).score for lines in systems.values() for scorer in scorers))
"""


def score(load: Workload) -> Iterator[Row]:
    yield _score(load, ["bleu", "chrf"], load.has_peers)
    yield _score(load, ["ter"], load.name == "segment")  # sacrebleu takes minutes over a set.
    if load.name in ("wmt", "paragraphs"):
        yield _score(load, ["terp"], False)


def beside_sacrebleu_ter(load: Workload) -> Iterator[Row]:
    yield _score(load, ["ter"], True)


def _score(load: Workload, metrics: list[str], with_peer: bool) -> Row:
    systems, _, references, lang = half = load.test
    job, output = f"score --metrics {','.join(metrics)}", load.folder / "scores"
    flags = [*load.systems(half), *load.references(half), "--lang", lang, "--json"]
    row = command(
        job, flags, lambda: mtcombine.score(systems, references, lang=lang, metrics=metrics), output
    )
    if not with_peer:
        return row
    scores = json.loads(output.read_text())["systems"]
    found = [scores[system][metric]["score"] for system in systems for metric in metrics]
    load.write("half.json", [json.dumps(half)])
    theirs = measure([sys.executable, "-c", _SACREBLEU, *metrics], stdout=output, cwd=load.folder)
    pairs = zip(found, map(float, output.read_text().split()), strict=True)
    return row.beside("sacrebleu", theirs, all(math.isclose(*pair, abs_tol=1e-9) for pair in pairs))
