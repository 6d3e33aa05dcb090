"""Exports under the programs that users run on them: Moses behind `combine`, and mert-moses.pl."""

import dataclasses
import subprocess
import sys
from pathlib import Path

import pytest
from exports import REFERENCE, SYSTEM_FILES, SYSTEMS, decode

import mtcombine
from mtcombine.combination.model import untuned_model
from mtcombine.moses.config import read_config

DECODER = Path(sys.executable).with_name("mtcombine-decoder")


@pytest.fixture(params=["builtin", "moses"])
def program(request):
    return request.getfixturevalue("moses_bin") / "moses" if request.param == "moses" else DECODER


def test_combine_through_moses_gives_the_built_in_text_and_details(cli, tmp_path, program):
    files = []
    for name, lines in SYSTEMS.items():
        files.append(tmp_path / name)
        files[-1].write_text("\n".join(["", *lines, "", "Same.", ""]))
    expected = cli("combine", *files, "--details", tmp_path / "builtin.jsonl")
    flags = "--decoder", "moses", "--moses", program
    assert cli("combine", *files, *flags, "--details", tmp_path / "moses.jsonl")[:2] == expected[:2]
    assert (tmp_path / "moses.jsonl").read_text() == (tmp_path / "builtin.jsonl").read_text()


def test_empty_text_needs_no_decoding():
    records = mtcombine.combine_with_moses([["", ""], ["", ""]], moses=DECODER)
    assert [record.text for record in records] == ["", ""]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (None, "not an executable file"),
        ("echo 'no such model' >&2; exit 3", "no such model"),
        (":", "not Moses"),
    ],
)
def test_a_failing_moses_is_reported_and_never_replaced(cli, tmp_path, script, message):
    moses = tmp_path / "moses"
    if script:
        moses.write_text(f"#!/bin/sh\n{script}\n")
        moses.chmod(0o755)
    status, _, error = cli("combine", *SYSTEM_FILES, "--moses", moses, "-o", tmp_path / "out")
    assert status == 1
    assert message in error
    assert not (tmp_path / "out").exists()


def test_moses_reads_the_plf(tmp_path, moses_bin):
    mtcombine.export(
        {"a": ["it's a cat", "", "\\ no"], "b": ["it's the dog", "", "\\ yes"]},
        tmp_path / "x",
        preset="W+cs",
    )
    # Moses counts an arc's scores only if its table has the word.
    words = "a", "the", "cat", "dog", "no", "yes"
    (tmp_path / "table").write_text("".join(f"{word} ||| {word} ||| 1\n" for word in words))
    features = "UnknownWordPenalty\nInputFeature num-features=3 num-input-features=3 real-word-count=0\n"
    features += (
        f"PhraseDictionaryMemory num-features=1 path={tmp_path}/table input-factor=0 output-factor=0\n"
    )
    sections = "[input-factors]\n0\n[mapping]\n0 T 0\n[inputtype]\n2\n[distortion-limit]\n0\n"
    (tmp_path / "ini").write_text(f"{sections}[feature]\n{features}[weight]\nInputFeature0= -1 0 0\n")
    command = [moses_bin / "moses", "-f", tmp_path / "ini", "-i", tmp_path / "x" / "lattices.plf"]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert [line.strip() for line in output.splitlines()] == ["it&apos;s the dog", "", "\\ yes"]


@pytest.mark.parametrize(
    ("preset", "flags"), [("default", []), ("default", ["--batch-mira"]), ("P+r+cs+sl", [])]
)
def test_mert_moses_tunes_an_export(tmp_path, moses_bin, moses_scripts, program, preset, flags):
    folder, names = tmp_path / "x", ["Deep L", "gpt_4", "系统", "a=b#"]
    systems = {
        name: [*lines[:6], "", *lines[6:]] for name, lines in zip(names, SYSTEMS.values(), strict=True)
    }
    references = [[*REFERENCE[:6], "", *REFERENCE[6:]]] * 2
    model = untuned_model(preset)
    # Weights that prefer the worst output leave tuning something to gain.
    turned = {name: -weight for name, weight in model.weights.items() if name != "Distortion"}
    model = dataclasses.replace(model, weights={**model.weights, **turned})
    mtcombine.export(systems, folder, model=model, references=references)
    command = [moses_scripts / "training" / "mert-moses.pl", folder / "input", folder / "ref", program]
    command += [folder / "moses.ini", "--mertdir", moses_bin, "--working-dir", tmp_path / "mert"]
    command += ["--no-filter-phrase-table", "--predictable-seeds", "--maximum-iterations", "3", *flags]
    subprocess.run(command, check=True, capture_output=True)

    tuned = tmp_path / "mert" / "moses.ini"
    before, after = read_config(folder / "moses.ini").weights, read_config(tuned).weights
    assert after["WordPenalty"] != before["WordPenalty"]
    assert all(after[name] == before[name] for name in before.keys() & {"UnknownWordPenalty", "unseen"})
    combined = mtcombine.combine(systems, model=mtcombine.import_weights(tuned, folder))
    assert combined == mtcombine.restore(folder, decode(folder, config=tuned), config=tuned)
    outputs = {"tuned": combined, "untuned": mtcombine.combine(systems, model=model)}
    scores = mtcombine.score(outputs, references, metrics=["bleu"]).systems
    assert scores["tuned"]["bleu"].score > scores["untuned"]["bleu"].score
