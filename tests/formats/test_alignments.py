import pytest

from mtcombine.formats.alignments import read_alignments, read_lexicon
from mtcombine.runtime.errors import MtcombineError

SOURCES = [["Das", "Haus", "("], ["Ja"]]
TARGETS = [["The", "house", "it's"], ["Yes", "!"]]
LINKS = [[(0, 0), (1, 1), (1, 2)], []]
GIZA = """\
# Sentence pair (1) source length 3 target length 3 alignment score : 0.01
the house it&apos;s\x20
NULL ({ }) das ({ 1 }) haus ({ 2 3 }) ( ({ })\x20
# Sentence pair (2) source length 1 target length 2 alignment score : 0.1
yes !
NULL ({ 1 2 }) ja ({ })
"""


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "given").write_bytes(text.encode())
        return tmp_path / "given"

    return write


@pytest.mark.parametrize("text", ["0-0 1-1 1-2\n\n", "\ufeff0-0\t1-1  1?2 \r\n\r\n\r\n", GIZA, f"{GIZA}\n"])
def test_both_formats_give_the_same_links(file, text):
    assert read_alignments(file(text), SOURCES, TARGETS) == LINKS


def test_giza_of_the_other_direction(file):
    assert read_alignments(file(GIZA), TARGETS, SOURCES) == [[(0, 0), (1, 1), (2, 1)], []]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0-0\n0:1\n", "line 2: '0:1' is not a link"),
        ("0-0\n1-1\n", "line 2: the link 1-1 lies outside"),
        ("0-0\n", "unequal line counts"),
        (GIZA.replace("yes", "no"), "line 4: its words are not this pair's"),
        (GIZA.removesuffix("({ })\n"), "line 4: not a GIZA A3 entry"),
        (GIZA.replace("({ 1 })", "({ 0 })"), "line 1: the link 0--1 lies outside"),
    ],
)
def test_faults_name_their_line(file, text, message):
    with pytest.raises(MtcombineError, match=message):
        read_alignments(file(text), SOURCES, TARGETS)


def test_a_lexicons_condition_is_its_second_column(file):
    assert read_lexicon(file("house Haus 0.8000000\nthe NULL 0.1\n\n")) == [("Haus", "house", 0.8)]
    with pytest.raises(MtcombineError, match="line 2"):
        read_lexicon(file("house Haus 0.8\nhome Haus nan\n"))
