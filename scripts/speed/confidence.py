"""The `confidence` commands. The best system is the engine, and the reference its post-edit."""

from collections.abc import Iterator
from functools import cache, partial

from mtcombine import read_details, read_lines
from mtcombine.confidence import ConfidenceModel, calibrate, degrade, evaluate, rerank, train
from mtcombine.formats.nbest import read_nbest_lists
from speed.timing import MTCOMBINE, Row, command, run, seconds
from speed.workloads import Workload


@cache
def _training(load: Workload) -> Row:
    systems, source, (reference, *_), lang = load.tune
    engine = next(iter(systems.values()))
    files = {"src": source, "mt": engine, "post-edits": reference}
    flags = [f"--{flag}={load.write(f'{flag}.txt', lines)}" for flag, lines in files.items()]
    ours = run([MTCOMBINE, "confidence", "train", *flags, "--lang", lang, "-o", load.folder / "confidence"])
    function = seconds(train, lang=lang, sources=source, translations=engine, post_edits=reference)
    return Row("confidence train", ours, function)


def training(load: Workload) -> Iterator[Row]:
    yield _training(load)


def confidence(load: Workload) -> Iterator[Row]:
    """The model judges degraded references, since those come with tags."""
    _, source, (reference, *_), lang = load.test
    folder, details = load.folder / "degraded", load.folder / "predicted"
    flags = ["--src", load.write("src.txt", source), "--ref", load.write("ref.txt", reference), "-o", folder]
    yield command(
        "confidence degrade", [*flags, "--lang", lang], lambda: degrade(source, reference, lang=lang)
    )

    _training(load.teacher)
    model = ConfidenceModel.load(stored := load.teacher.folder / "confidence")
    degraded, whole, tags = (read_lines(folder / name) for name in ("mt.txt", "ref.txt", "tags.txt"))
    with_model, with_tags = ["--src", folder / "src.txt", "--model", stored], ["--tags", folder / "tags.txt"]
    flags = [*with_model, "--mt", folder / "mt.txt", "--tokenized", "-o"]
    yield command(
        "confidence predict", [*flags, details], lambda: model.predict(source, degraded, tokenized=True)
    )
    records = list(read_details(details))
    yield command("confidence evaluate", [details, *with_tags], lambda: evaluate(records, tags=tags))
    if len(source) > 1:
        function = partial(calibrate, model, source, degraded, tags=tags, tokenized=True)
        yield command("confidence calibrate", [*flags, load.folder / "calibrated", *with_tags], function)
    entries = (
        f"{n} ||| {lines[n]} ||| F= 0 ||| 0" for n in range(len(source)) for lines in (degraded, whole)
    )
    lists = list(read_nbest_lists(nbest := load.write("2-best", entries)))
    yield command("confidence rerank", [nbest, *with_model], lambda: list(rerank(lists, source, model)))
