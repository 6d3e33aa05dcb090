import pytest
from encoders import use_precision

from mtcombine import read_details, read_lines
from mtcombine.confidence import ConfidenceModel


def numbers(records):
    return [
        value for record in records for value in (record.score, *(word.confidence for word in record.words))
    ]


@pytest.mark.parametrize("name", ["confidence-default-1", "confidence-paper-1", "confidence-encoder-1"])
def test_a_stored_model_gives_its_recorded_details(fixtures, name, monkeypatch):
    if "encoder" in name:
        use_precision(monkeypatch, "float32")
        monkeypatch.chdir(fixtures / "stored")  # The model names its encoder's folder from here.
    recorded = list(read_details(fixtures / "stored" / f"{name}.jsonl"))
    sources, translations = (read_lines(fixtures / f"confidence/test.{side}")[:5] for side in ("src", "mt"))
    records = ConfidenceModel.load(fixtures / "stored" / name).predict(sources, translations)
    assert numbers(records) == pytest.approx(numbers(recorded), abs=1e-4)
