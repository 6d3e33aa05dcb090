"""Agreement with Moses where there is none, from its recorded n-best lists for two exports."""

import dataclasses
import shutil

import pytest
from exports import REFERENCE, SYSTEMS, decode, feature_values

import mtcombine
from mtcombine.combination.model import untuned_model
from mtcombine.formats.nbest import parse_nbest_line
from mtcombine.lm.corpus import estimate_text

SWITCHES = "-include-segmentation-in-n-best"
SIZE = 8


def export_paper(folder):
    """Depends on no shipped weight, and on no WordNet."""
    weights = {f"cs:{name}": 0.3 + place / 7 for place, name in enumerate(SYSTEMS)}
    weights |= {"sl": 0.3, "lm": 0.1, "Distortion": 0.2, "WordPenalty": -0.9, "PhrasePenalty": -1.1}
    lm = estimate_text(REFERENCE, order=3).model()
    model = dataclasses.replace(
        untuned_model("P+r+cs+sl"), weights=weights, backbone_weights={"ter": 1}, lm=lm
    )
    mtcombine.export({name: lines[3:9] for name, lines in SYSTEMS.items()}, folder, model=model)


@pytest.fixture(params=["default", "paper"])
def recorded(request, tmp_path, fixtures, monkeypatch):
    """Fills tmp_path/x, and gives Moses' list for it."""
    if request.param == "paper":
        export_paper(tmp_path / "x")
    else:
        monkeypatch.chdir(shutil.copytree(fixtures / "exports" / "default", tmp_path / "x"))
    return (fixtures / "exports" / f"{request.param}.recorded-nbest").read_text(encoding="utf-8").splitlines()


def assert_agreement(lines, recorded):
    ours, theirs = ([parse_nbest_line(line) for line in listed] for listed in (lines, recorded))
    for segment in range(theirs[-1].segment + 1):
        own, other = (
            next(entry for entry in listed if entry.segment == segment) for listed in (ours, theirs)
        )
        assert (own.text, own.total) == (other.text, pytest.approx(other.total, abs=1e-3))
    by_path = {(entry.segment, entry.text, entry.extra): entry for entry in ours}
    shared = [(by_path[key], entry) for entry in theirs if (key := (*entry[:2], entry.extra)) in by_path]
    assert len(shared) > len(theirs) / 2
    for own, other in shared:
        assert feature_values(own) == {
            name: pytest.approx(values, abs=1e-3) for name, values in feature_values(other).items()
        }


def test_the_built_in_decoder_agrees_with_the_recording(tmp_path, recorded):
    assert_agreement(decode(tmp_path / "x", SWITCHES, size=SIZE), recorded)


def test_moses_still_gives_the_recording(tmp_path, recorded, moses_bin):
    assert_agreement(decode(tmp_path / "x", SWITCHES, size=SIZE, moses=moses_bin / "moses"), recorded)
