"""`combine` and `tune` as users run them."""

import gzip
import json
import lzma
import subprocess
import sys
import unicodedata

import pytest

LINES = {
    "a": "Le café est fermé aujourd’hui.\n\nUn\u2028deux\x85trois\x0c\rquatre\n",
    "b": "Le café est clos aujourd’hui.\n\nUn\u2028deux\x85trois\x0c\rquatre\n",
    "c": "Le bar est fermé aujourd’hui.\n\n\n",
}


@pytest.fixture
def files(tmp_path):
    for name, text in LINES.items():
        (tmp_path / f"{name}.txt").write_bytes(text.encode())
    return [tmp_path / f"{name}.txt" for name in LINES]


@pytest.mark.parametrize(
    ("suffix", "save"),
    [
        ("", str.encode),
        ("", lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")),
        ("", lambda text: text.removesuffix("\n").encode()),
        ("", lambda text: f"{text}\n\n".encode()),
        ("", lambda text: unicodedata.normalize("NFD", text).encode()),
        (".gz", lambda text: gzip.compress(text.encode())),
        (".xz", lambda text: lzma.compress(text.encode())),
    ],
)
def test_ways_of_saving_make_no_difference(cli, files, tmp_path, suffix, save):
    first = tmp_path / f"a.txt{suffix}"
    first.write_bytes(save(LINES["a"]))
    assert cli("combine", first, *files[1:], "-o", tmp_path / "out")[0] == 0
    assert (tmp_path / "out").read_bytes() == LINES["a"].encode()


@pytest.mark.parametrize(
    ("content", "output", "message"),
    [
        (b"one\n", "out", "a.txt"),
        (b"one\ncaf\xe9\nthree\n", "out", "line 2"),
        (b"1\n2\n3\n", "a.txt", "also an input"),
    ],
)
def test_bad_input_gets_one_message_and_no_file(cli, files, tmp_path, content, output, message):
    files[0].write_bytes(content)
    status, out, error = cli("combine", *files, "-o", tmp_path / output, "--details", tmp_path / "details")
    assert (status, out, error.count("\n")) == (1, "", 1) and message in error
    assert sorted(tmp_path.iterdir()) == files and files[0].read_bytes() == content


def test_a_model_tuned_on_dev_files_combines_test_files(cli, fixtures, tmp_path):
    names = "north", "east", "south", "west"
    for name in names:
        for part in "dev", "test":
            (tmp_path / f"{part}.{name}.en").write_bytes((fixtures / f"example/{name}.en").read_bytes())
    reference, model = fixtures / "example/reference.txt", tmp_path / "model"
    status, summary, _ = cli("tune", *tmp_path.glob("dev.*"), "--ref", reference, "-o", model)
    assert status == 0 and "best single system" in summary and "cross-validated" in summary

    status, out, _ = cli(
        "combine", *tmp_path.glob("test.*"), "--model", model, "--details", tmp_path / "details"
    )
    records = [json.loads(line) for line in (tmp_path / "details").read_text(encoding="utf-8").splitlines()]
    assert status == 0 and [record["text"] for record in records] == out.splitlines()
    assert {name for record in records for word in record["words"] for name in word["systems"]} == set(names)

    status, _, error = cli("combine", f"other={reference}", "--model", model)
    assert status == 1 and "does not know other" in error
    status, _, error = cli("combine", *tmp_path.glob("test.*"), "--model", model, "-o", model / "arrays.npz")
    assert status == 1 and "also an input" in error


@pytest.mark.parametrize(
    "command", ["combine", "tune", "score", "export", "lm", "confidence", "harvest", "report"]
)
def test_help_loads_no_heavy_library(command):
    arguments = [sys.executable, "-X", "importtime", "-m", "mtcombine", command, "--help"]
    result = subprocess.run(arguments, capture_output=True, text=True, check=True)
    assert "usage" in result.stdout and "numpy" not in result.stderr
