"""Every command that writes, under the faults of real machines.

Each must give the right result or one clear message, and leave no litter and earlier files whole.
"""

import contextlib
import itertools
import json
import os
import resource
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest

from mtcombine import Model, MtcombineError, read_lines
from mtcombine.cli import decoder
from mtcombine.cli.main import main
from mtcombine.formats.nbest import read_nbest_lists
from mtcombine.lm.arpa import read_arpa
from mtcombine.lm.model import LanguageModel
from mtcombine.runtime.files import open_output, recover_folder, replacing_folder
from mtcombine.text.cleaning import clean
from mtcombine.text.nesting import is_balanced
from mtcombine.text.tokens import Tokenizer

NOBODY = 65534
SYSTEMS = "north.en east.en south.en west.en"
LABELLED = "--src train.src --mt train.mt"
COMMANDS = {
    "combine": f"combine {SYSTEMS} -o out/result --details out/result.jsonl",
    "tune": f"tune {SYSTEMS} --ref reference.txt --preset select -o out/result",
    "export": f"export {SYSTEMS} -o out/result",
    "restore": "restore export decoded -o out/result",
    "import-weights": "import-weights export/moses.ini --export export -o out/result",
    "lm": "lm reference.txt -o out/result.gz",
    "degrade": "confidence degrade --src train.src --ref train.pe --lang en -o out/result",
    "train": f"confidence train {LABELLED} --post-edits train.pe --lang en -o out/result",
    "predict": f"confidence predict --model confidence {LABELLED} -o out/result",
    "rerank": "confidence rerank test.nbest --model confidence --src test.src -o out/result",
    "harvest": "harvest --src source.de --details details.jsonl --keep 0.5 -o out/result.de out/result.en",
    "report": "report details.jsonl -o out/result",
    "decoder": "-f plain.ini -input-file input -n-best-list out/result 5",
}


def run(command):
    return (decoder.main if command.startswith("-f") else main)(shlex.split(command))


def start(arguments, **options):
    """Python in a process group of its own, which heeds Ctrl-C even if the tests run in the background."""
    return subprocess.Popen(
        [sys.executable, *arguments],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **options,
    )


def snapshot(folder="out"):
    """A checkpoint is kept on purpose, and a notice says so."""
    entries = (entry for entry in Path(folder).rglob("*") if entry.suffix != ".checkpoint")
    return {str(entry): entry.is_file() and entry.read_bytes() for entry in entries}


def errors(text):
    assert "Traceback" not in text and "Exception" not in text, text
    return [line for line in text.splitlines() if ": error: " in line]


@pytest.fixture(scope="module")
def workshop(fixtures):
    """Inputs and models, in a folder that any user can enter, which pytest's own are not."""
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        pytest.MonkeyPatch.context() as patch,
    ):
        for name in "_WORD_TREES", "_SEGMENT_TREES":
            patch.setattr(f"mtcombine.confidence.default.{name}", {"max_iter": 2})
        for part in "example", "confidence", "moses":
            shutil.copytree(fixtures / part, folder, dirs_exist_ok=True)
        Path(folder).chmod(0o755)
        for file in Path().glob("train.*"):
            file.write_text("".join(file.read_text().splitlines(keepends=True)[:60]))
        assert run(f"combine {SYSTEMS} --src source.de -o combined --details details.jsonl") == 0
        assert run(f"export {SYSTEMS} -o export") == 0
        assert run(COMMANDS["train"].replace("out/result", "confidence")) == 0
        assert run("-f export/moses.ini -input-file export/input -n-best-list decoded 1") == 0
        yield


@pytest.fixture
def empty(workshop):
    shutil.rmtree("out", ignore_errors=True)
    Path("out").mkdir()


@contextlib.contextmanager
def full_disk(monkeypatch):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@contextlib.contextmanager
def read_only_folder(monkeypatch):
    user = os.getuid()
    Path("out").chmod(0o555)
    os.setresuid(user or NOBODY, user or NOBODY, user)  # Root may write anywhere.
    try:
        yield
    finally:
        os.setresuid(user, user, user)
        Path("out").chmod(0o755)


@contextlib.contextmanager
def ctrl_c(monkeypatch):
    """At the last moment: everything is written, and nothing is in place yet."""
    with monkeypatch.context() as patch:
        for commit in "runtime.staging.Stage.commit", "harvest.transaction.Transaction.commit":
            patch.setattr(f"mtcombine.{commit}", lambda _: signal.raise_signal(signal.SIGINT))
        yield


@pytest.mark.parametrize("name", COMMANDS)
def test_a_fault_is_named_and_the_earlier_result_stays(empty, name, capsys, monkeypatch):
    assert run(COMMANDS[name]) == 0
    earlier = snapshot()
    for fault in full_disk, read_only_folder, ctrl_c:
        capsys.readouterr()
        with fault(monkeypatch):
            status = run(COMMANDS[name])
        said = capsys.readouterr().err
        if fault is ctrl_c:
            assert (status, errors(said)) == (130, []) and said.endswith("interrupted\n")
        else:
            (message,) = errors(said)
            assert status == 1 and "out/result" in message and "partial" not in message
        assert snapshot() == earlier, fault.__name__
    if name in ("combine", "predict", "harvest"):  # These resume.
        assert run(COMMANDS[name]) == 0
        assert snapshot() == earlier and not list(Path("out").glob("*.checkpoint"))


@pytest.mark.parametrize("fault", ["closed pipe", "full disk"])
def test_a_failing_stdout(workshop, fault):
    if fault == "full disk" and not Path("/dev/full").exists():
        pytest.skip("there is no /dev/full")
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) if fault == "closed pipe" else Path("/dev/full").open("w") as stdout:
        process = start(["-m", "mtcombine", "lm", "reference.txt"], stdout=stdout)
    said = errors(process.communicate()[1])
    full = (1, ["mtcombine: error: stdout: No space left on device"])
    assert (process.returncode, said) == ((141, []) if fault == "closed pipe" else full)


def test_odd_names_in_an_ascii_locale(empty):
    names = ["süd ost", "北", os.fsdecode(b"caf\xe9")]
    paths = [
        shutil.copy(system, f"out/{name}.en") for system, name in zip(SYSTEMS.split(), names, strict=False)
    ]
    ascii_locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    tuning = f"tune {shlex.join(paths)} --ref reference.txt --preset select -o 'out/mein Modéll'"
    process = start(["-m", "mtcombine", *shlex.split(tuning)], env=ascii_locale, stdout=subprocess.DEVNULL)
    assert errors(process.communicate()[1]) == [] and process.returncode == 0
    assert set(Model.load("out/mein Modéll").systems) == {"süd ost", "北", "caf\ufffd"}
    assert run(f"combine {shlex.join(paths)} --model 'out/mein Modéll' -o 'out/é é' --details out/d") == 0
    assert len(read_lines("out/é é")) == 30


STUCK = """
import hashlib, sys
from mtcombine.cli.main import run_reporting_errors
from mtcombine.runtime.files import open_output

def job():
    with open_output(sys.argv[1]):
        print(flush=True)
        hashlib.pbkdf2_hmac("sha256", b"as deaf as a kernel", b"", 2**31 - 1)

sys.exit(run_reporting_errors("mtcombine", job))
"""


@contextlib.contextmanager
def running(script, *arguments):
    """A process of `script`, once it has printed a line."""
    with start(["-c", script, *arguments], stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            yield process
        finally:
            process.kill()


def test_a_signal_ends_a_long_kernel(tmp_path):
    with running(STUCK, tmp_path / "result") as process:
        time.sleep(0.1)
        process.terminate()
        assert (process.communicate(timeout=30)[1], process.returncode) == ("mtcombine: interrupted\n", 143)
    assert not list(tmp_path.iterdir())


IN_PROCESSES = """
import itertools, sys, time
from mtcombine.cli.main import run_reporting_errors
from mtcombine.runtime.batches import map_batches

def batches():
    yield from [0] * 3
    print(flush=True)  # The workers are starting.
    yield from itertools.repeat(0.01)

work = map_batches(time.sleep, batches(), jobs=2, processes=True)
sys.exit(run_reporting_errors("mtcombine", lambda: sum(1 for _ in work)))
"""


@pytest.mark.parametrize("delay", [0, 1])
def test_worker_processes_leave_ctrl_c_to_the_command(delay):
    with running(IN_PROCESSES) as process:
        time.sleep(delay)
        os.killpg(process.pid, signal.SIGINT)
        assert (process.communicate(timeout=30)[1], process.returncode) == ("mtcombine: interrupted\n", 130)


def test_the_working_folder_is_not_replaced(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(MtcombineError, match="working folder"), replacing_folder(".", "a"):
        pass


def test_a_second_run_is_refused_until_the_first_is_killed(tmp_path):
    target = tmp_path / ("long" * 50)
    with running(STUCK, target), pytest.raises(MtcombineError, match="another run"), open_output(target):
        pass
    with open_output(target) as file:
        file.write(b"second")
    assert snapshot(tmp_path) == {str(target): b"second"}


REPLACING = """
import itertools, os, signal, sys
from mtcombine.runtime.files import replacing_folder

def die_at_step(event, _, steps=itertools.count()):
    if event in ("os.rename", "os.remove", "os.rmdir") and next(steps) == int(sys.argv[3]):
        os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(die_at_step)
with replacing_folder(sys.argv[1], "a") as folder:
    for name in "ab":
        (folder / name).write_text(sys.argv[2])
"""


def replace(folder, text, fatal_step=-1):
    return subprocess.Popen([sys.executable, "-c", REPLACING, folder, text, str(fatal_step)])


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir()}


def test_a_kill_at_any_step_leaves_one_whole_folder(tmp_path):
    target, found = tmp_path / "model", set()
    for step in itertools.count():
        with replacing_folder(target, "a") as folder:
            for name in "a", "b", "notes":
                (folder / name).write_text("old")
        assert list(tmp_path.iterdir()) == [target]
        if replace(target, "new", step).wait() == 0:
            break
        recover_folder(target)
        found.add(version := contents(target)["a"])
        assert contents(target) == {"a": version, "b": version, "notes": "old"}
    assert found == {"old", "new"}


def test_a_model_loads_after_a_kill_between_the_renames(fixtures, tmp_path):
    target = Path(shutil.copytree(fixtures / "stored" / "combination-1", tmp_path / "model"))
    (target / "a").touch()
    assert replace(target, "new", 2).wait() == -signal.SIGKILL and not target.exists()
    assert Model.load(target).lang == "en"
    assert list(tmp_path.iterdir()) == [target]


def test_runs_at_once_take_turns_at_a_folder(tmp_path):
    runs = [replace(tmp_path / "model", str(number)) for number in range(4)]
    assert [process.wait() for process in runs] == [0] * 4
    assert len(set(contents(tmp_path / "model").values())) == 1 and len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize(
    ("folder", "marker", "command"),
    [
        ("export/model", "combination.json", f"combine {SYSTEMS} --model out/copy"),
        ("confidence", "confidence.json", f"confidence predict --model out/copy {LABELLED}"),
        ("export", "export.json", "restore out/copy decoded"),
    ],
)
def test_a_damaged_model_is_named(empty, capsys, folder, marker, command):
    copy = Path(shutil.copytree(folder, "out/copy"))
    for file in [copy / marker, *sorted(copy.rglob("*.npz"))[::4]]:
        whole = file.read_bytes()
        newer = [whole.replace(b'"version": ', b'"version": 9').replace(b'"format": 1', b'"format": 91')]
        for damaged in b"", whole[: len(whole) // 2], b"[" * 100_000, *newer * (file.suffix == ".json"):
            file.write_bytes(damaged)
            assert run(command) == 1
            (message,) = errors(capsys.readouterr().err)
            assert "upgrade" in message if damaged in newer else str(file) in message
        file.write_bytes(whole)


@pytest.mark.parametrize(
    ("name", "edit"),
    [
        ("unknown_word", lambda word: word + 2**40),
        ("end_word", lambda word: word - 1000),
        ("words_slots", lambda slots: slots[:-1]),
        ("words_text", lambda text: text.astype(float)),
        ("states", lambda states: np.full_like(states, states[-1])),  # Backing off goes round in a circle.
    ],
)
def test_edited_arrays_never_reach_a_kernel(fixtures, tmp_path, name, edit):
    read_arpa(fixtures / "moses" / "words.arpa").save(path := tmp_path / "lm.npz")
    arrays = dict(np.load(path))
    np.savez(path, **arrays | {name: edit(arrays[name])})
    with pytest.raises(MtcombineError, match=r"lm\.npz is damaged"):
        LanguageModel.load(path)


@pytest.mark.parametrize(
    ("file", "edit"),
    [
        ("export.json", {"names": ["north", 1.5]}),
        ("export.json", {"detokenize": None}),
        ("model/combination.json", {"lang": ["en"]}),
        ("model/combination.json", {"weights": {"whole": 1e308}}),
        ("export.json", {"legend": [[[], "TM0", 1, True]]}),
    ],
)
def test_edited_settings_are_refused(empty, capsys, file, edit):
    path = Path(shutil.copytree("export", "out/copy"), file)
    path.write_text(json.dumps(json.loads(path.read_text()) | edit))
    assert run("restore out/copy decoded") == 1
    assert "is damaged" in capsys.readouterr().err


def test_a_huge_segment_number_is_refused_at_once(tmp_path):
    (tmp_path / "list").write_text("99999999999 ||| word ||| F= 1 ||| 1\n")
    with pytest.raises(MtcombineError, match="line 1: segment 99999999999 skips"):
        next(read_nbest_lists(tmp_path / "list"))


@pytest.mark.parametrize(
    ("start", "unit", "end"),
    [("<a b=", " ", "x"), ("<", "a", "/>"), ("", "\U0001f1e9", ""), ("a", "\u0301\u0316", "")],
)
def test_long_runs_are_tokenised(start, unit, end):
    """A pattern that backtracks over these would take minutes."""
    line = clean(start + unit * 300_000 + end)
    pieces = Tokenizer().pieces(line)
    assert "".join(pieces) == line and is_balanced(tuple(pieces[:1]))
