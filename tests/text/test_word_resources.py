import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from wordnet_files import tiny_wordnet, write_wordnet

from mtcombine.runtime.errors import MtcombineError
from mtcombine.text import synonyms
from mtcombine.text.function_words import function_words
from mtcombine.text.stems import stem_words


@pytest.mark.parametrize(
    ("lang", "word", "stem"),
    [
        ("en", "running", "run"),
        ("EN-gb", "running", "run"),
        ("pt-BR", "gatos", "gat"),
        ("deu_Latn", "häuser", "haus"),
        ("zh_Hans", "running", "running"),
        ("中文", "running", "running"),
        (None, "running", "running"),
    ],
)
def test_stems(lang, word, stem):
    assert stem_words([word], lang) == [stem]


def test_stemming_on_threads():
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda _: stem_words(["cats", "walked"] * 500, "en"), range(16)))
    assert found == [["cat", "walk"] * 500] * 16


def test_function_words_leave_out_negation():
    assert "the" in function_words("en-US")
    assert "not" not in function_words("en")
    assert function_words(None) == function_words("tlh") == frozenset()


@pytest.mark.parametrize(
    ("one", "other", "shared"),
    [
        ("Cars", "automobile", True),
        ("children", "kids", True),
        ("bought", "purchasing", True),
        ("largest", "big", True),
        ("automobile", "wagon", False),
        ("car", "buy", False),  # The same offset, in another part of speech.
        ("as", "a", False),
        ("1", "1", False),
    ],
)
def test_synonyms(one, other, shared):
    wordnet = tiny_wordnet()
    assert bool(wordnet.synsets(one) & wordnet.synsets(other)) == shared


def test_named_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("WNSEARCHDIR", str(write_wordnet(tmp_path / "dict")))
    assert len(synonyms.load_wordnet("en").synsets("car")) == 2
    assert synonyms.load_wordnet("de") is None
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path / "elsewhere"))
    with pytest.raises(MtcombineError, match="WNSEARCHDIR"):
        synonyms.load_wordnet("en")


@pytest.fixture
def nltk_data(tmp_path, monkeypatch):
    """A machine whose only place for WordNet is this empty nltk folder."""
    monkeypatch.delenv("WNSEARCHDIR", raising=False)
    monkeypatch.setattr(synonyms, "_SYSTEM_FOLDER", tmp_path / "absent")
    monkeypatch.setattr("nltk.data.path", [str(tmp_path)])
    synonyms._load.cache_clear()
    yield tmp_path
    synonyms._load.cache_clear()


@pytest.mark.parametrize("zipped", [False, True])
def test_nltk_data(nltk_data, zipped):
    folder = write_wordnet(nltk_data / "corpora" / "wordnet")
    if zipped:
        shutil.make_archive(folder, "zip", folder.parent, "wordnet")
        shutil.rmtree(folder)
    assert len(synonyms.load_wordnet("en").synsets("car")) == 2


def test_absent_wordnet(nltk_data):
    assert synonyms.load_wordnet("en") is None
    assert "nltk.downloader" in synonyms.wordnet_advice("en")
