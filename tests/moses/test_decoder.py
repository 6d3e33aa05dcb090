"""mtcombine-decoder against Moses' recorded output, and against Moses itself where it is installed."""

import gzip
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from mtcombine.cli.decoder import main
from mtcombine.formats.nbest import read_nbest, read_nbest_lists
from mtcombine.moses.config import read_config, updated_weights
from mtcombine.moses.decoder import translate

SYSTEMS = pytest.mark.parametrize("name", ["plain", "factored"])
LISTING = ["-n-best-list", "nbest", "5", "distinct", "-include-segmentation-in-n-best", "-n-best-factor", "0"]


@pytest.fixture(autouse=True)
def folder(fixtures, tmp_path, monkeypatch):
    shutil.copytree(fixtures / "moses", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def decoder(capfd):
    def run(*switches, name="plain"):
        status = main(["-f", f"{name}.ini", "-input-file", "input", *switches])
        return status, *capfd.readouterr()

    return run


def text_of(path):
    return Path(path).read_text(encoding="utf-8")


def edit(path, old, new):
    assert old in text_of(path)
    Path(path).write_text(text_of(path).replace(old, new, 1), encoding="utf-8")


def close(values):
    return pytest.approx(values, rel=1e-5, abs=1e-3)


def features_of(entry):
    return list(updated_weights({}, entry.features.split()).items())


def assert_lists_agree(our_path, moses_path):
    """The same totals in order; the same features too, but for ties at the end of a list."""
    for ours, theirs in zip(read_nbest_lists(our_path), read_nbest_lists(moses_path), strict=True):
        assert [entry.total for entry in ours] == close([entry.total for entry in theirs])
        for entry in theirs:
            same_path = [
                features_of(own) for own in ours if (own.text, own.extra) == (entry.text, entry.extra)
            ]
            expected = [(name, close(values)) for name, values in features_of(entry)]
            assert expected in same_path if same_path else entry.total == close(ours[-1].total)


@SYSTEMS
def test_output_equals_the_recording_of_moses(decoder, name):
    status, out, _ = decoder(*LISTING, "-threads", "2", "-v", "0", name=name)
    assert (status, out) == (0, text_of(f"{name}.recorded-best"))
    assert_lists_agree("nbest", f"{name}.recorded-nbest")


@SYSTEMS
def test_weights_are_shown_as_moses_shows_them(decoder, name):
    def parsed(text):
        return [
            [float(word) if "." in word else word for word in line.split(" ")] for line in text.split("\n")
        ]

    assert parsed(decoder("-show-weights", name=name)[1]) == parsed(text_of(f"{name}.recorded-weights"))


@SYSTEMS
def test_moses_still_gives_the_recording(moses_bin, name):
    def moses(*switches):
        return subprocess.run(
            [moses_bin / "moses", "-f", f"{name}.ini", *switches], capture_output=True
        ).stdout

    assert moses("-show-weights").decode() == text_of(f"{name}.recorded-weights")
    assert moses("-i", "input", *LISTING).decode() == text_of(f"{name}.recorded-best")
    assert_lists_agree("nbest", f"{name}.recorded-nbest")


@pytest.mark.parametrize(
    "switches",
    [
        ["-dl", "0"],
        ["-distortion-limit", "-1", "-weight-overwrite", "LM0= -0.1 TM0= x 0.9"],
        ["-max-phrase-length", "20", "-b", "0"],
    ],
)
@pytest.mark.parametrize("distinct", [[], ["distinct"]])
def test_switches_mean_what_they_mean_to_moses(moses_bin, decoder, switches, distinct):
    switches = [*switches, "-include-segmentation-in-n-best", "-n-best-factor", "0", "-n-best-list"]
    decoder(*switches, "ours", "4", *distinct)
    command = [moses_bin / "moses", "-f", "plain.ini", "-i", "input", *switches, "theirs", "4", *distinct]
    subprocess.run(command, capture_output=True, check=True)
    assert_lists_agree("ours", "theirs")


@pytest.mark.parametrize("optimiser", [[], ["--batch-mira"]])
def test_mert_moses_can_drive_it(moses_bin, moses_scripts, optimiser):
    here = Path.cwd()
    Path("tune.ini").write_text(text_of("plain.ini").replace("path=", f"path={here}/"))
    Path("tune").write_text("das haus ist klein\nich habe das haus gesehen\n")
    Path("ref").write_text("the house is little\ni have seen the building\n")
    command = [moses_scripts / "training/mert-moses.pl", here / "tune", here / "ref"]
    command += [
        Path(sys.executable).with_name("mtcombine-decoder"),
        here / "tune.ini",
        "--mertdir",
        moses_bin,
    ]
    command += ["--no-filter-phrase-table", "--predictable-seeds", "--maximum-iterations", "2", *optimiser]
    done = subprocess.run([*command, "--decoder-flags", "-threads 2 -v 0"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    before, after = read_config("tune.ini"), read_config("mert-work/moses.ini")
    assert after.weights.keys() == before.weights.keys()
    assert after.weights["LM0"] != before.weights["LM0"]
    tuned = translate(after, text_of("tune").splitlines())
    assert optimiser or tuned == text_of("ref").splitlines()


def test_overwritten_weights_take_effect_and_x_keeps_one(decoder):
    assert "\nTM0= 0.21 -3\n" in decoder("-weight-overwrite", "TM0= x -3", "-show-weights")[1]
    assert decoder("-weight-overwrite", "Distortion0= 50")[1].split("\n")[1] == "i have the house seen "


def test_output_factors_are_printed_and_tell_entries_apart(decoder):
    out = decoder("-output-factors", "0", "1", "-n-best-list", "nbest", "50", "distinct", name="factored")[1]
    assert out.startswith("the|DET house|NOUN is|VERB small|ADJ \n")
    texts = {entry.text for entry in read_nbest("nbest")}
    assert {f"that|{tag} house|NOUN is|VERB small|ADJ" for tag in ("DET", "PRON")} <= texts


def test_files_as_people_save_them_give_the_same(decoder):
    for path in map(Path, ["phrase-table", "plain.ini", "input"]):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n").rstrip())
    Path("phrase-table.gz").write_bytes(gzip.compress(Path("phrase-table").read_bytes()))
    edit("plain.ini", "path=phrase-table", "path=phrase-table.gz")
    assert decoder()[1] == text_of("plain.recorded-best")


def test_a_table_with_cr_line_ends_or_no_entries_is_not_misread_in_silence(decoder):
    Path("phrase-table").write_bytes(Path("phrase-table").read_bytes().replace(b"\n", b"\r"))
    assert "CR alone" in decoder()[2]
    Path("phrase-table").write_bytes(b"")
    assert "phrase-table is empty" in decoder()[2]


def test_the_function_takes_strings():
    config = read_config("plain.ini")
    assert translate(config, ["das haus ist klein", ""]) == ["the house is small", ""]
    assert translate(config, [""]) == [""]
    assert translate(config, []) == []


@pytest.mark.parametrize(
    ("path", "old", "new", "message"),
    [
        ("plain.ini", "Distortion\n", "Distortion\nLexicalReordering path=x\n", "feature LexicalReordering"),
        ("plain.ini", "order=3", "oov-feature=1", "argument oov-feature of LM0"),
        ("plain.ini", "1 T 1", "0 T 1", "mapping step `0 T 1`"),
        ("plain.ini", "[mapping]", "[search-algorithm]\n1\n[mapping]", "-search-algorithm 1"),
        ("plain.ini", "TM1= 0.33", "TM1= 0.3 0.3", "TM1 needs 1 weight(s), not 2"),
        ("plain.ini", "TM1= 0.33", "TM2= 0.3", "TM2 has a weight"),
        ("plain.ini", "TM1= 0.33", "TM1= 0,33", "plain.ini, line 29"),
        ("plain.ini", "path=words.arpa", "path=lost.arpa", "lost.arpa: there is no such file"),
        ("plain.ini", "LM0 factor=0", "LM0 factor=1", "factor 1 is used"),
        ("plain.ini", "input-factor=0 output-factor=0", "output-factor=0,1", "needs 2 factors"),
        ("phrase-table", "0.7 0.8", "0.7", "phrase-table, line 7: expected 2 score(s)"),
        ("phrase-table", "0.7 0.8", "0.7 -0.8", "line 7"),
        ("phrase-table", "0.7 0.8", "0.7 0.8 ||| ||| ||| dog 1", "line 7: the built-in decoder lacks sparse"),
        ("phrase-table", "ist ||| is |||", "ist is", "line 9: expected `source ||| target"),
        ("phrase-table", "ist ||| is", "ist [X] ||| is [X]", "syntax label [X]"),
        ("input", "das ist doch", "<seg id=1>das</seg>", "input line 4"),
    ],
)
def test_what_it_cannot_do_is_refused_by_name(decoder, path, old, new, message):
    edit(path, old, new)
    status, out, err = decoder("-n-best-list", "nbest", "3")
    assert (status, out) == (1, "")
    assert message in err
    assert not Path("nbest").exists()


@pytest.mark.parametrize(
    ("switches", "message"),
    [
        (["-mbr"], "mbr"),
        (["-stack", "many"], "stack must be a number"),
        (["-n-best-list", "nbest"], "FILE SIZE"),
        (["-n-best-list", "phrase-table", "5"], "also an input"),
        (["-weight-overwrite", "0.5"], "Name= value"),
    ],
)
def test_bad_switches_are_refused(decoder, switches, message):
    status, _, err = decoder(*switches)
    assert status == 1
    assert message in err


def test_a_long_line_needs_a_distortion_limit(decoder):
    Path("input").write_text("das haus ist klein " * 600)
    assert "-distortion-limit 6" in decoder("-dl", "-1")[2]
    assert decoder("-dl", "6")[1].count("house") == 600


def test_paths_on_the_command_line_may_hold_spaces(decoder):
    shutil.copy("input", "my input")
    assert decoder(*LISTING, "-n-best-list", "my list", "5", "distinct", "-i", "my input")[0] == 0
    assert_lists_agree("my list", "plain.recorded-nbest")


def test_moses_ini_may_ask_for_a_list_on_one_line(decoder):
    edit("plain.ini", "[mapping]", "[n-best-list]\nnbest 5 distinct\n[mapping]")
    assert decoder("-include-segmentation-in-n-best")[0] == 0
    assert_lists_agree("nbest", "plain.recorded-nbest")
