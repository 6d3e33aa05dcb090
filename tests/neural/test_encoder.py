import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from encoders import use_precision, write_encoder
from hypothesis import given
from hypothesis import strategies as st

from mtcombine import read_lines
from mtcombine.neural.loading import load_encoder, reload_encoder
from mtcombine.neural.windows import batch_by_length
from mtcombine.runtime.errors import MtcombineError


@pytest.fixture(scope="module")
def lines(fixtures):
    return [read_lines(fixtures / f"confidence/test.{side}") for side in ("src", "mt")]


@pytest.fixture(scope="module")
def folder(lines, tmp_path_factory):
    return write_encoder(tmp_path_factory.mktemp("encoder"), [*lines[0], *lines[1], "我们喜欢 我们喜欢"])


@pytest.fixture(scope="module")
def encoder(folder):
    return load_encoder(folder)


@pytest.fixture
def copy(folder, tmp_path):
    return Path(shutil.copytree(folder, tmp_path / "copy"))


@pytest.mark.parametrize("family", ["xlm-roberta", "roberta", "camembert", "bert"])
@pytest.mark.parametrize("paired", [False, True])
def test_word_vectors_are_those_of_transformers(lines, tmp_path, monkeypatch, family, paired):
    use_precision(monkeypatch, "float32")
    from tokenizers import Tokenizer
    from torch import tensor
    from transformers import AutoModel

    folder = write_encoder(tmp_path, lines[0] + lines[1], family=family, positions=130)
    model, tokenizer = AutoModel.from_pretrained(folder), Tokenizer.from_file(f"{folder}/tokenizer.json")
    sources, sentences = ([line.split() for line in side[:12]] for side in lines)
    expected = []
    for source, words in zip(sources, sentences, strict=True):
        found = tokenizer.encode(*[source] * paired, words, is_pretokenized=True)
        given = {"input_ids": tensor([found.ids]), "token_type_ids": tensor([found.type_ids])}
        states = model(**given, output_hidden_states=True).hidden_states[3][0].detach().numpy()
        expected += [states[slice(*found.word_to_tokens(n, paired))].mean(0) for n in range(len(words))]
    vectors = load_encoder(folder).word_vectors(sentences, sources if paired else None, layer=3)
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(vectors, expected, atol=1e-4)


def test_bfloat16_is_close_to_float32_and_a_change_is_announced(folder, lines, monkeypatch, caplog):
    sentences = [line.split() for line in lines[1][:5]]
    use_precision(monkeypatch, "float32")
    exact = load_encoder(folder)
    use_precision(monkeypatch, "bfloat16")
    first, second = (
        each.word_vectors(sentences, layer=3) for each in (exact, reload_encoder(exact.identity))
    )
    assert 0 < np.abs(first - second).max() < 0.1
    assert "ran in float32 for training and runs in bfloat16" in caplog.text


WORDS = st.lists(st.sampled_from(["the", "Lehrer", ".", "我", "们", "", "</s>", "xq" * 50]), max_size=8)


@given(WORDS, WORDS, st.integers(1, 40), st.integers(1, 40))
def test_each_word_of_any_text_is_in_one_window_that_fits(encoder, words, source, repeats, source_repeats):
    windows = encoder.cutter.windows([["the"], words * repeats], [["der"], source * source_repeats])
    assert np.concatenate([window.words for window in windows]).tolist() == list(
        range(1 + len(words) * repeats)
    )
    for window in windows:
        assert window.padded_length <= 64
        assert np.all((window.begin <= window.starts) & (window.starts < window.ends))
        assert window.ends.max() <= len(window.pieces)
    assert sorted(np.concatenate(batch_by_length(windows, 100))) == list(range(len(windows)))


def test_words_of_long_text_keep_their_own_pieces_and_meet_their_source(encoder, folder, lines):
    from tokenizers import Tokenizer

    tokenizer, words = Tokenizer.from_file(f"{folder}/tokenizer.json"), " ".join(lines[1]).split()
    windows = encoder.cutter.windows([words], [words])
    assert len(windows) > 20
    for window in windows:
        source = " ".join(map(str, window.pieces[: window.begin]))
        for word, start, end in zip(window.words, window.starts, window.ends, strict=True):
            own = window.pieces[start:end].tolist()
            assert own == tokenizer.encode(words[word], add_special_tokens=False).ids[: len(own)]
            assert " ".join(map(str, own)) in source


def test_chinese_is_read_without_spaces(encoder):
    (apart,), (whole,) = (encoder.cutter.windows([words]) for words in (list("我们喜欢"), ["我们喜欢"]))
    assert apart.pieces.tolist() == whole.pieces.tolist() and len(apart.words) == 4


def test_an_encoder_travels_as_its_identity(encoder):
    sent = pickle.dumps(encoder)
    vectors = [each.word_vectors([["the", "cook"], []], layer=2) for each in (encoder, pickle.loads(sent))]
    assert len(sent) < 1000 and np.array_equal(*vectors)


def test_other_weights_and_a_lost_folder_are_refused(copy):
    identity = load_encoder(str(copy)).identity
    weights = bytearray((copy / "model.safetensors").read_bytes())
    weights[-4] ^= 1
    (copy / "model.safetensors").write_bytes(weights)
    with pytest.raises(MtcombineError, match="not those that the model was trained with"):
        reload_encoder(identity)
    shutil.rmtree(copy)
    with pytest.raises(MtcombineError, match="no such folder"):
        reload_encoder(identity)


def test_a_name_on_the_hub_is_pinned_to_its_commit(folder, tmp_path, monkeypatch):
    snapshot, asked = Path(shutil.copytree(folder, tmp_path / "c0ffee")), []

    def download(name, file, revision):
        asked.append(revision)
        if name != "some/encoder":
            raise OSError("404 Not Found\nmore")
        return snapshot / file

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    identity = load_encoder("some/encoder").identity
    assert reload_encoder(identity).identity == identity
    assert identity[:2] == ("some/encoder", "c0ffee") and asked == [None, *["c0ffee"] * 5]
    with pytest.raises(MtcombineError, match=r"some/other is no folder.*\(404 Not Found\)"):
        load_encoder("some/other")


@pytest.mark.parametrize("file", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_cut_or_missing_file_is_named(copy, file):
    (copy / file).write_bytes((copy / file).read_bytes()[:100])
    with pytest.raises(MtcombineError, match=f"{file} is damaged"):
        load_encoder(str(copy))
    (copy / file).rename(copy / "pytorch_model.bin")
    with pytest.raises(MtcombineError, match=f"has no {file}"):
        load_encoder(str(copy))


def test_a_folders_own_code_is_never_run(copy):
    config = json.loads((copy / "config.json").read_text()) | {"auto_map": {"AutoModel": "custom.Model"}}
    (copy / "custom.py").write_text("raise SystemExit('ran')")
    (copy / "config.json").write_text(json.dumps(config))
    assert load_encoder(str(copy)).width == 16
    (copy / "config.json").write_text(json.dumps(config | {"model_type": "custom"}))
    with pytest.raises(MtcombineError, match="of type custom; give an encoder of type"):
        load_encoder(str(copy))


def test_without_the_extra_one_message_names_it(fixtures, tmp_path):
    program = "import sys; sys.modules['torch'] = None; from mtcombine.cli.main import main; sys.exit(main())"
    arguments = f"confidence train --corpus train.src train.pe --encoder any -o {tmp_path}/model".split()
    done = subprocess.run(
        [sys.executable, "-c", program, *arguments],
        cwd=fixtures / "confidence",
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and "mtcombine[encoder]" in done.stderr
