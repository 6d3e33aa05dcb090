import html
import json
import os
import re
import shutil
import subprocess

import pytest
import sacrebleu

from mtcombine.formats.details import Record, Word, format_record, source_hash
from mtcombine.formats.lines import write_lines
from mtcombine.report import summary
from mtcombine.report.page import render_report
from mtcombine.text.tokens import Tokenizer

MARKUP = "</script><script>document.title='ran'</script> <!-- <img src=x> $data"


def record(number, text, score=0.5, source=None, doubtful=(), systems=lambda place: ["alpha"]):
    words = [
        Word(token.text, token.start, token.end, 0.5, token.text not in doubtful, systems(place))
        for place, token in enumerate(Tokenizer().tokens(text))
    ]
    return Record(str(number), text, score, words, source and source_hash(source), "alpha", False)


def data_of(page):
    return json.loads(re.search(r'<script id="data"[^>]*>(.*?)</script>', page)[1])


def test_phrases_are_the_longest_runs_that_one_system_supports():
    support = [["beta", "alpha"], ["alpha", "beta"], ["gamma"], ["beta", "gamma"], [], []]
    found = summary.phrases(record(1, "a b c d e f", systems=support.__getitem__))
    assert found == [(2, ["alpha", "beta"]), (4, ["gamma"]), (6, [])]


def test_a_long_file_is_sampled_but_counted_whole(monkeypatch):
    monkeypatch.setattr(summary, "MOST_SEGMENTS", 50)
    data = data_of(render_report([record(n, "a b", n / 1000, doubtful="b") for n in range(1000)]))
    shown = [int(segment["id"]) for segment in data["segments"]]
    assert (len(shown), shown) == (50, sorted(set(shown)))
    assert 15 < sum(number >= 500 for number in shown) < 35
    assert (data["summary"]["histogram"], data["summary"]["doubtful"]) == ([50] * 20, 1000)


def test_command_scores_and_checks_the_source(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sources, texts = ["eins", "zwei"], ["the cat sat on the mat", "it rains a lot here"]
    references = ["the cat sat on a mat", "it rains a lot"]
    write_lines("details", [format_record(record(n, texts[n], source=sources[n])) for n in range(2)])
    for name, lines in [("src", sources), ("ref", references), ("other", sources[::-1])]:
        write_lines(name, lines)
    status, _, error = cli("report", "details", "--src", "other", "-o", "page.html")
    assert (status, "not made from other" in error, (tmp_path / "page.html").exists()) == (1, True, False)
    assert (
        cli("report", "details", "--src", "src", "--ref", "ref", "--systems", "ref", "-o", "page.html")[0]
        == 0
    )
    ours, perfect = data_of((tmp_path / "page.html").read_text(encoding="utf-8"))["scores"]
    metrics = [sacrebleu.corpus_bleu, sacrebleu.corpus_chrf, sacrebleu.corpus_ter]
    assert ours[2] == pytest.approx([metric(texts, [references]).score for metric in metrics])
    assert perfect == ["ref", 2, pytest.approx([100, 100, 0])]


@pytest.mark.parametrize(
    ("text", "reference", "tokenizer"),
    [
        ("今天下午有大雨。", "今天下午有小雨。", "zh"),
        ("あしたはあめがふる。", "あしたはゆきがふる。", "char"),
    ],
)
def test_the_tokeniser_is_announced_once(text, reference, tokenizer, caplog):
    (row,) = data_of(render_report([record(1, text)], references=[[reference]]))["scores"]
    assert row[2][0] == pytest.approx(sacrebleu.corpus_bleu([text], [[reference]], tokenize=tokenizer).score)
    assert caplog.text.count("tokeniser is used") == 1


USER = """
<iframe src="page.html"></iframe><pre></pre>
<script>
onload = () => {
  const page = frames[0].document;
  const all = (selector) => [...page.querySelectorAll(selector)];
  const texts = (selector) => all(selector).map((found) => found.textContent);
  const enter = (id, value) =>
    Object.assign(page.getElementById(id), {value}).dispatchEvent(new Event("input"));
  const seen = {title: page.title, texts: texts(".text").slice(0, 3), rows: all("li").length};
  seen.doubtful = texts(".text .doubtful");
  seen.directions = all(".text").slice(0, 3).map((text) => text.dir);
  seen.labels = all("li:first-child .phrase").map((phrase) => phrase.dataset.label);
  page.getElementById("more").click();
  seen.more = all("li").length;
  enter("order", "1");
  seen.worst = texts(".id")[0];
  enter("search", "NUMBER 999");
  seen.found = texts(".id").length;
  enter("search", "");
  all("#histogram button")[19].click();
  seen.filtered = texts("#count")[0];
  document.querySelector("pre").textContent = JSON.stringify(seen);
};
</script>
"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_in_a_browser(tmp_path):
    records = [
        record(0, "😀 rain falls", 1.0, doubtful=["rain"], systems=lambda place: [MARKUP if place else "a"]),
        record(1, MARKUP, 0.97),
        record(2, "iPhone هاتف ذكي جديد", 0.9),
        *(record(n, f"line number {n}", 0.5 - n / 20_000) for n in range(3, 10_000)),
    ]
    (tmp_path / "page.html").write_text(render_report(records, title=MARKUP), encoding="utf-8")
    (tmp_path / "user.html").write_text(USER)
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"
    flags += " --no-sandbox" * (os.geteuid() == 0)
    offline = "--host-resolver-rules=MAP * ~NOTFOUND"
    command = [
        "chromium",
        *flags.split(),
        offline,
        f"--user-data-dir={tmp_path}/profile",
        tmp_path / "user.html",
    ]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True).stdout
    assert json.loads(html.unescape(re.search("<pre>(.*?)</pre>", dom)[1])) == {
        "title": f"{MARKUP} · mtcombine",
        "texts": [one.text for one in records[:3]],
        "doubtful": ["rain"],
        "directions": ["ltr", "ltr", "rtl"],
        "labels": ["a", MARKUP],
        "rows": 100,
        "more": 200,
        "worst": "9999",
        "found": 11,
        "filtered": "2 of 10,000",
    }
