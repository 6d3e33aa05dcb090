import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from faults.harness import LABELLED, SYSTEMS, errors, run

from mtcombine import MtcombineError
from mtcombine.lm.arpa import read_arpa
from mtcombine.lm.model import LanguageModel


@pytest.mark.parametrize(
    ("folder", "marker", "command"),
    [
        ("export/model", "combination.json", f"combine {SYSTEMS} --model out/copy"),
        ("confidence", "confidence.json", f"confidence predict --model out/copy {LABELLED}"),
        ("confidence", "confidence.json", "confidence rerank test.nbest --model out/copy --src test.src"),
        ("export", "export.json", "restore out/copy decoded"),
        ("export", "export.json", "import-weights export/moses.ini --export out/copy -o out/result"),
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
        ("counts", lambda counts: counts[None]),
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


@pytest.mark.parametrize(
    ("file", "part", "edit", "command"),
    [
        ("export/model/combination.json", "preset", {"method": ""}, f"combine {SYSTEMS}"),
        ("export/model/combination.json", "preset", {"distortion_limit": 10**30}, f"combine {SYSTEMS}"),
        ("confidence/confidence.json", "settings", {"knowledge": -1}, f"confidence predict {LABELLED}"),
    ],
)
def test_impossible_settings_are_refused(empty, capsys, file, part, edit, command):
    path = Path(shutil.copytree(Path(file).parent, "out/copy"), Path(file).name)
    settings = json.loads(path.read_text())
    path.write_text(json.dumps(settings | {part: settings[part] | edit}))
    assert run(f"{command} --model out/copy") == 1
    assert "is damaged" in capsys.readouterr().err
