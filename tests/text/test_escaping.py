from hypothesis import given
from hypothesis import strategies as st
from sacremoses import MosesTokenizer

from mtcombine.text.escaping import escape, unescape

FRAGMENTS = [*"a&|<>'\"[]#;雨", "&amp;", "&#124;", "&#65;", "lt;"]


@given(st.lists(st.sampled_from(FRAGMENTS)).map("".join))
def test_printable_words_are_escaped_as_moses_does(word):
    assert escape(word) == MosesTokenizer().escape_xml(word)


@given(
    st.lists(st.sampled_from([*FRAGMENTS, *" \t\n\r\0\x85\u00a0\u3000"]) | st.text(max_size=2)).map("".join)
)
def test_any_word_comes_back_from_one_field(word):
    assert unescape(escape(word)) == word
    assert not any(character.isspace() or character < " " for character in escape(word))


def test_other_entities_stay():
    assert unescape("&#65;&nbsp;&#032;&#32;") == "&#65;&nbsp;&#032; "
