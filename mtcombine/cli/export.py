"""`mtcombine export`."""

import argparse

from mtcombine.cli.combination_options import (
    add_aids,
    add_model_choice,
    add_systems,
    read_aids,
    side_files,
)
from mtcombine.cli.options import add_jobs, add_references
from mtcombine.runtime.files import check_outputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_systems(parser)
    add_model_choice(parser)
    add_references(parser)
    parser.add_argument(
        "-o", "--output", required=True, metavar="DIR", help="the folder; Moses allows no space in its path"
    )
    add_jobs(parser)
    add_aids(parser)


def run(args: argparse.Namespace) -> None:
    from mtcombine.combination.combiner import choose_model
    from mtcombine.combination.exchange.exporting import export_rows
    from mtcombine.combination.exchange.folder import earlier_files
    from mtcombine.formats.inputs import open_inputs

    model, aids = choose_model(args.model, args.preset), read_aids(args)
    inputs = open_inputs(
        args.systems,
        source=args.src,
        references=args.ref,
        encoding=args.encoding,
        lang=args.lang or model.lang,
        known_names=model.systems,
    )
    check_outputs(earlier_files(args.output), [*inputs.paths, *side_files(args)])
    export_rows(model, inputs.names, list(inputs.rows()), args.output, inputs.lang, aids, args.jobs)
