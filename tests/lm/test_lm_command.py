import gzip
import subprocess
import sys

import pytest

TEXT = "The café's open, [really].\nSee <s> & <a href='x y'>this</a>\n"


def unigrams(arpa):
    section = arpa.split("\\1-grams:\n")[1].split("\n\n")[0]
    return [line.split("\t")[1] for line in section.split("\n")]


def test_raw_text_is_tokenised_and_escaped(cli, tmp_path):
    (tmp_path / "text").write_bytes(TEXT.encode())
    status, out, err = cli("lm", tmp_path / "text", "--order", 2)
    assert status == 0 and "too small" in err
    assert " ".join(unigrams(out)) == (
        "<unk> <s> </s> The café&apos;s open , &#91; really &#93; . See &lt;s&gt; &amp; "
        "&lt;a&#32;href=&apos;x&#32;y&apos;&gt; this &lt;/a&gt;"
    )


def test_tokenised_text_stands_as_it_is(cli, tmp_path):
    (tmp_path / "text").write_bytes("it's\ta\u00a0b  &amp; </s>\r\n".encode())
    _, out, _ = cli("lm", tmp_path / "text", "--tokenized")
    assert unigrams(out)[3:] == ["it's", "a\u00a0b", "&amp;", "&lt;/s&gt;"]


def test_stdin_encoding_compression_and_spare_lines_change_nothing(cli, tmp_path):
    (tmp_path / "text").write_bytes(TEXT.encode())
    command = [sys.executable, "-m", "mtcombine", "lm", "-", "--encoding", "cp1252", "-o", tmp_path / "lm.gz"]
    subprocess.run(command, input=(TEXT + "\n \n").replace("\n", "\r\n").encode("cp1252"), check=True)
    assert gzip.decompress((tmp_path / "lm.gz").read_bytes()).decode() == cli("lm", tmp_path / "text")[1]


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [(b" \n", [], "no words"), (b"a\n\xe9\n", [], "line 2"), (b"a\n", ["--order", 99], "from 1 to 12")],
)
def test_bad_input_leaves_the_earlier_file(cli, tmp_path, text, flags, message):
    (tmp_path / "text").write_bytes(text)
    (tmp_path / "lm").write_text("earlier")
    status, _, err = cli("lm", tmp_path / "text", "-o", tmp_path / "lm", *flags)
    assert status == 1 and message in err
    assert (tmp_path / "lm").read_text() == "earlier"


def test_the_text_is_not_overwritten(cli, tmp_path):
    (tmp_path / "text").write_text("a\n")
    assert "also an input" in cli("lm", tmp_path / "text", "-o", tmp_path / "text")[2]


def test_a_translation_memory_gets_a_notice(cli, fixtures):
    status, _, err = cli("lm", fixtures / "formats/memory.tmx")
    assert status == 0 and "as plain lines" in err
