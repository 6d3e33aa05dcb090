"""The Python function behind `mtcombine export`."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from mtcombine.combination.aids import Aids, listed
from mtcombine.combination.combiner import choose_model
from mtcombine.combination.corpus import Systems, make_corpus
from mtcombine.combination.exchange.decoder_files import write_decoder_files, write_references
from mtcombine.combination.exchange.folder import MANIFEST_FILE, Manifest, replacing_export, write_records
from mtcombine.combination.exchange.legend import write_legend
from mtcombine.combination.exchange.lines import is_searched, open_setting
from mtcombine.combination.model import Model
from mtcombine.formats.rows import Row
from mtcombine.moses.config import check_value
from mtcombine.runtime.errors import MtcombineError
from mtcombine.runtime.files import PathLike, check_replaceable

LEGEND_FILE = "features.tsv"


def export(
    systems: Systems,
    folder: PathLike,
    *,
    model: Model | PathLike | None = None,
    preset: str | None = None,
    source: Sequence[str] | None = None,
    references: Sequence[Sequence[str]] = (),
    lang: str | None = None,
    jobs: int | None = None,
    **aids: Unpack[Aids],
) -> None:
    """Write a folder that stock Moses decodes, and that mert-moses.pl tunes if there are references."""
    corpus = make_corpus(systems, source, references)
    export_rows(choose_model(model, preset), list(corpus.systems), corpus.rows, folder, lang, aids, jobs)


def export_rows(
    model: Model,
    names: Sequence[str],
    rows: Sequence[Row],
    folder: PathLike,
    lang: str | None,
    aids: Aids,
    jobs: int | None,
) -> None:
    target = Path(folder).resolve()
    check_value(target)
    check_replaceable(folder, MANIFEST_FILE)
    if not any(map(is_searched, rows)):
        raise MtcombineError("there is nothing to export: every segment is empty or locked")
    setting = open_setting(model, names, rows, lang, aids)
    stored = dataclasses.replace(model, lang=setting.lang, protect=setting.tokenizer.protect)
    with replacing_export(target) as partial:
        legend = write_decoder_files(setting, rows, partial, target, True, jobs)
        write_references(rows, setting.tokenizer, partial)
        write_legend(legend, partial / LEGEND_FILE)
        manifest = Manifest(list(names), listed(aids.get("detokenize", ())), list(setting.in_use), legend, {})
        write_records(partial, manifest, stored, rows)
