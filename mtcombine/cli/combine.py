"""`mtcombine combine`."""

import argparse
from pathlib import Path

from mtcombine.cli.combination_options import add_aids, add_model_choice, add_systems, read_aids, side_files
from mtcombine.cli.options import add_workers
from mtcombine.runtime.files import check_outputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_systems(parser)
    add_model_choice(parser)
    parser.add_argument(
        "-o", "--output", default="-", metavar="FILE", help="the combined translation (default: stdout)"
    )
    parser.add_argument("--details", metavar="FILE", help="also write confidences and origins, as JSON Lines")
    add_workers(parser)
    add_aids(parser)


def run(args: argparse.Namespace) -> None:
    from mtcombine.combination.combiner import Combiner, choose_model
    from mtcombine.combination.setting import Setting, needs_corpus
    from mtcombine.formats.inputs import open_inputs
    from mtcombine.formats.streaming import run_streaming

    model, aids = choose_model(args.model, args.preset), read_aids(args)
    inputs = open_inputs(
        args.systems,
        source=args.src,
        encoding=args.encoding,
        lang=args.lang or model.lang,
        known_names=model.systems,
    )
    check_outputs([args.output, args.details], [*inputs.paths, *side_files(args)])
    corpus = inputs.columns().systems if needs_corpus(model, aids) else None
    setting = Setting(model, inputs.names, inputs.has_source, inputs.lang, aids, corpus)
    combiner = Combiner(setting)
    # With system LMs a segment's result depends on every line, so any change to a file voids a checkpoint.
    watched = [*side_files(args), *(inputs.paths if corpus else ())]
    stamps = [(str(path), Path(path).stat().st_mtime_ns) for path in watched]
    options = inputs.names, setting.in_use, setting.lang, args.protect, args.detokenize
    run_streaming(
        combiner.records if args.details else combiner.texts,
        inputs,
        output=args.output,
        details=args.details,
        fingerprint=repr((model.fingerprint(), options, stamps)),
        jobs=args.jobs,
        scheduler=args.scheduler,
        label="combining",
    )
