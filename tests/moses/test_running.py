import pytest

from mtcombine.moses.running import run_moses
from mtcombine.runtime.errors import MtcombineError


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (None, "not an executable file"),
        ("no interpreter line", "cannot run"),
        (
            "#!/bin/sh\necho 'Exception: bad weight' >&2; exit 1",
            "status 1. It said:\n  Exception: bad weight",
        ),
        ("#!/bin/sh\necho 'last words' >&2; kill -KILL $$", "signal .*\n  last words"),
        ("#!/bin/sh\necho one; echo two", "not Moses"),
        (
            "#!/bin/sh\necho one; touch nbest; echo 'jump too long' >&2",
            "1 lines for 2 segments.*\n  jump too long",
        ),
    ],
)
def test_a_missing_wrong_or_failing_moses_is_named_with_its_own_error(tmp_path, monkeypatch, script, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "input").write_text("a\nb\n")
    if script:
        (tmp_path / "moses").write_text(script)
        (tmp_path / "moses").chmod(0o755)
    with pytest.raises(MtcombineError, match=message):
        run_moses(tmp_path / "moses", "moses.ini", "input", "nbest")


def test_real_moses_error_is_passed_on(moses_bin, fixtures, tmp_path):
    (tmp_path / "moses.ini").write_text("[input-factors]\n0\n[feature]\nNoSuchFeature\n")
    with pytest.raises(MtcombineError, match="NoSuchFeature"):
        run_moses(moses_bin / "moses", tmp_path / "moses.ini", fixtures / "moses/input", tmp_path / "nbest")
