"""Combining: the Python functions behind `mtcombine combine`."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar, Unpack

from mtcombine.combination.aids import Aids
from mtcombine.combination.choosing import Outputs, first_lines, search_outputs
from mtcombine.combination.corpus import Systems, cut_rows, make_corpus
from mtcombine.combination.details import describe_outputs
from mtcombine.combination.model import Model, untuned_model
from mtcombine.combination.setting import Setting
from mtcombine.combination.space import SearchSpace
from mtcombine.formats.details import Record, source_hash
from mtcombine.formats.rows import Row
from mtcombine.runtime.batches import map_batches
from mtcombine.runtime.errors import MtcombineError
from mtcombine.runtime.files import PathLike
from mtcombine.runtime.progress import notice, progress

Result = TypeVar("Result")


def combine(
    systems: Systems,
    *,
    model: Model | PathLike | None = None,
    preset: str | None = None,
    source: Sequence[str] | None = None,
    lang: str | None = None,
    jobs: int | None = None,
    **aids: Unpack[Aids],
) -> list[str]:
    """One translation from several. `systems` maps each system's name to its list of segments."""
    corpus = make_corpus(systems, source)
    setting = Setting(
        choose_model(model, preset), list(corpus.systems), source is not None, lang, aids, corpus.systems
    )
    return list(_over_batches(Combiner(setting).texts, corpus.rows, jobs))


def combine_with_details(
    systems: Systems,
    *,
    model: Model | PathLike | None = None,
    preset: str | None = None,
    source: Sequence[str] | None = None,
    lang: str | None = None,
    jobs: int | None = None,
    **aids: Unpack[Aids],
) -> list[Record]:
    """As `combine`, with a confidence for each segment and word, and where each word came from."""
    corpus = make_corpus(systems, source)
    setting = Setting(
        choose_model(model, preset), list(corpus.systems), source is not None, lang, aids, corpus.systems
    )
    return list(_over_batches(Combiner(setting).records, corpus.rows, jobs))


def combine_segment(
    translations: Mapping[str, str] | Sequence[str],
    *,
    model: Model | PathLike | None = None,
    preset: str | None = None,
    source: str | None = None,
    lang: str | None = None,
    **aids: Unpack[Aids],
) -> Record:
    """Combine one segment. Load a model once with `Model.load` before calling this in a loop."""
    if isinstance(translations, str):
        raise MtcombineError("give one translation for each system, as a dict or a list, not a single string")
    systems: Systems = (
        {name: [text] for name, text in translations.items()}
        if isinstance(translations, Mapping)
        else [[text] for text in translations]
    )
    sources = None if source is None else [source]
    return combine_with_details(
        systems, model=model, preset=preset, source=sources, lang=lang, jobs=1, **aids
    )[0]


def choose_model(model: Model | PathLike | None, preset: str | None) -> Model:
    if model is None:
        return untuned_model(preset or "default")
    if preset is not None:
        raise MtcombineError("a model holds its own preset; give a model or a preset, not both")
    if not isinstance(model, Model):
        model = Model.load(model)
        if model.best_only:
            notice("combining did not help on the model's tune set, so the output is the best system's")
    return model


@dataclasses.dataclass(frozen=True)
class Combiner:
    """Rows in, results out. A row's result does not depend on the other rows of its batch."""

    setting: Setting

    def texts(self, rows: Sequence[Row]) -> list[str]:
        texts = [self._undisputed(lines) for lines in self.setting.lines(rows)]
        disputed = [row for row, text in zip(rows, texts, strict=True) if text is None]
        combined = iter(self._outputs(self._space(disputed)).texts if disputed else ())
        return [next(combined) if text is None else text for text in texts]

    def records(self, rows: Sequence[Row]) -> list[Record]:
        described = []
        if filled := [row for row in rows if any(row.translations)]:
            space = self._space(filled)
            described = describe_outputs(
                space, self._outputs(space), self.setting.model.calibration, self.setting.systems
            )
        return place_records(rows, described)

    def _undisputed(self, lines: Sequence[str]) -> str | None:
        first = next(filter(None, lines), "")
        return first if self.setting.model.best_only or set(lines) <= {first, ""} else None

    def _space(self, rows: Sequence[Row]) -> SearchSpace:
        batch = self.setting.prepare(rows)
        return self.setting.space(batch, self.setting.model.classifier.confidences(batch.evidence))

    def _outputs(self, space: SearchSpace) -> Outputs:
        model = self.setting.model
        return (
            first_lines(space.evidence.segments) if model.best_only else search_outputs(space, model.weights)
        )


def place_records(rows: Sequence[Row], described: Sequence[Record]) -> list[Record]:
    """A record for every row, given those of the rows that have text."""
    remaining = iter(described)
    records = [
        next(remaining) if any(row.translations) else Record("", "", 0.0, [], spliced=False) for row in rows
    ]
    for row, record in zip(rows, records, strict=True):
        record.id = row.id
        record.source_hash = None if row.source is None else source_hash(row.source)
    return records


def _over_batches(
    work: Callable[[list[Row]], list[Result]], rows: list[Row], jobs: int | None
) -> Iterator[Result]:
    batches = cut_rows(rows)
    results = map_batches(work, batches, jobs=jobs)
    for batch in progress(results, "combining", len(batches)) if len(batches) > 1 else results:
        yield from batch
