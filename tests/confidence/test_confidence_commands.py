import json
import shutil

import pytest

from mtcombine.formats.lines import read_lines, write_lines
from mtcombine.formats.nbest import read_nbest_lists


@pytest.fixture(autouse=True)
def in_a_copy_of_the_data(fixtures, tmp_path, monkeypatch, model_folder):
    monkeypatch.chdir(shutil.copytree(fixtures / "confidence", tmp_path / "data"))
    (tmp_path / "data" / "trained").symlink_to(model_folder)


@pytest.fixture
def confidence(cli):
    def run(line, status=0):
        got, out, err = cli("confidence", *line.split())
        assert got == status, err
        return err if status else out

    return run


def test_train_predict_and_evaluate_with_log_probabilities(confidence, tmp_path):
    def text(part):
        return f"--src {part}.src --mt {part}.mt --tokenized --subwords {part}.bpe --logprobs {part}.logprobs"

    confidence(f"train --lang en {text('train')} --tags train.tags --hter train.hter -o model")
    confidence(
        f"predict --model model {text('test')} -o out.jsonl --tags-out out.tags --gaps --hter-out out.hter"
    )
    found = json.loads(
        confidence("evaluate out.jsonl --tags test.tags --hter test.hter --json --plot roc.png")
    )
    assert found["words"]["mcc"] > 0.7 and found["segments"]["pearson"] > 0.7
    assert (tmp_path / "data" / "roc.png").read_bytes().startswith(b"\x89PNG")
    # The WMT files say just what the records do.
    own = confidence("evaluate out.jsonl --tags out.tags --hter out.hter")
    assert "1.0000  MCC" in own and "0.0000  MSE" in own
    assert "trained with --subwords" in confidence("predict --model model --src test.src --mt test.mt", 1)


def test_degraded_text_trains_the_paper_preset(confidence, tmp_path):
    confidence("degrade --src train.src --ref train.pe --corpus test.src test.pe --lang de -o bad")
    summary = json.loads((tmp_path / "data/bad/degrade.json").read_text())
    assert summary["bleu"] == pytest.approx(47, abs=1) and summary["wordnet"] is False
    labelled = "--src bad/src.txt --mt bad/mt.txt --tags bad/tags.txt --scores bad/scores.txt --tokenized"
    confidence(f"train --preset paper --corpus train.src train.pe {labelled} -o model")
    confidence("predict --model model --src test.src --mt test.mt -o out.jsonl")
    assert json.loads(confidence("evaluate out.jsonl --tags test.tags --json"))["words"]["auc"] > 0.7


def test_degrading_with_the_users_alignments_and_lexicon(confidence):
    write_lines("links", ["1-1"] * 60)
    write_lines("lex.f2e", ["tutor Lehrer 0.5", "the NULL 0.1"])
    confidence("degrade --src test.src --ref test.pe --tokenized --alignments links --lexicon lex.f2e -o bad")
    changed = [
        source
        for source, text in zip(*map(read_lines, ("test.src", "bad/mt.txt")), strict=True)
        if "tutor" in text
    ]
    assert changed and all("Lehrer" in source for source in changed)


def test_a_table_gives_the_same_records_as_line_files(confidence):
    rows = zip(read_lines("test.src"), read_lines("test.mt"), strict=True)
    write_lines("both.tsv", ["source\tengine", *map("\t".join, rows)])
    lines = confidence("predict --model trained --src test.src --mt test.mt")
    assert confidence("predict --model trained --mt both.tsv") == lines and lines.count("\n") == 60


def test_rerank_brings_the_correct_translation_to_the_top(confidence):
    confidence("rerank test.nbest --model trained --src test.src --top 1 -o best.nbest")
    best = [entry for (entry,) in read_nbest_lists("best.nbest")]
    right = [
        entry.text.replace("&apos;", "'") == edit
        for entry, edit in zip(best, read_lines("test.pe"), strict=True)
    ]
    assert sum(right) >= 55 and "Confidence0= " in best[0].features


def test_rerank_with_no_weight_keeps_the_decoders_order(confidence):
    confidence("rerank test.nbest --model trained --src test.src --weight 0 -o same.nbest")
    before, after = (
        [[(entry.text, entry.total) for entry in entries] for entries in read_nbest_lists(path)]
        for path in ("test.nbest", "same.nbest")
    )
    assert before == after


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("predict --model trained --src test.src --mt train.mt", "unequal line counts"),
        ("predict --model trained --mt test.mt", "add --src"),
        ("predict --model . --src test.src --mt test.mt", "not a confidence model"),
        ("predict --model trained --src test.src --mt test.mt -o test.mt", "also an input"),
        ("predict --model trained --src test.src --mt test.mt --tags-out tags", "with -o"),
        ("train --src train.src --mt train.mt --tags train.hter -o model", "train.hter, line 1"),
        ("train --corpus train.src train.pe -o .", "not an earlier result"),
        ("rerank test.nbest --model trained --src train.src", "n-best list ends after 60"),
        ("degrade --src test.src --ref test.pe --alignments test.tags -o bad", "--tokenized"),
    ],
)
def test_mistakes_get_one_clear_message(confidence, line, message):
    assert message in confidence(line, 1)


def test_calibrating_by_scores_alone_leaves_the_words(confidence):
    write_lines("halved", [str((1 - float(rate)) / 2) for rate in read_lines("test.hter")])
    confidence("calibrate --model trained --src test.src --mt test.mt --scores halved -o harsh")
    before, after = (
        json.loads(confidence(f"predict --model {model} --src test.src --mt test.mt").split("\n")[0])
        for model in ("trained", "harsh")
    )
    assert after["words"] == before["words"] and after["score"] < 0.7 * before["score"]
