"""Training a confidence model from whatever the user has."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mtcombine.confidence.columns import means
from mtcombine.confidence.degrading import PAPER_BLEU, Corpus, clean_corpus, degrade
from mtcombine.confidence.evidence import Evidence, Layout, NumberLines, build_segments, find_layout
from mtcombine.confidence.examples import Examples, Material, assign_folds, marks_of, unseen
from mtcombine.confidence.guessing import draw_labels
from mtcombine.confidence.labels import (
    Origin,
    check_counts,
    edit_scores,
    levenshtein_labels,
    read_scores,
    read_tags,
)
from mtcombine.confidence.model import PRESETS, ConfidenceModel
from mtcombine.confidence.units import Pairs, split_words, text_of_lines
from mtcombine.runtime.errors import MtcombineError
from mtcombine.runtime.progress import notice
from mtcombine.runtime.ragged import Vocabulary
from mtcombine.text.segments import clean_parallel, clean_segments

LEAST_SEGMENTS = 40
_LEAST_WITH_EACH_LABEL = 5
_MOST_DEGRADED = 20_000
_MOST_UNITS = 800_000  # Trees gain little from more, and take memory in step.
_LARGE_CORPUS = 3  # At so many times the labelled segments, a corpus is too slow to learn for each fold.
_REALISTIC_BLEU = 55.0


class _Labelled(NamedTuple):
    sources: Sequence[str]
    translations: Sequence[str]
    tags: Sequence[str] | None = None
    post_edits: Sequence[str] | None = None
    hter: Sequence[float | str] | None = None
    scores: Sequence[float | str] | None = None


def train(
    *,
    lang: str | None = None,
    corpus: Corpus | None = None,
    sources: Sequence[str] | None = None,
    translations: Sequence[str] | None = None,
    tags: Sequence[str] | None = None,
    post_edits: Sequence[str] | None = None,
    hter: Sequence[float | str] | None = None,
    scores: Sequence[float | str] | None = None,
    tokenized: bool = False,
    subwords: Sequence[str] | None = None,
    logprobs: NumberLines | None = None,
    word_features: NumberLines | None = None,
    segment_features: NumberLines | None = None,
    preset: str = "default",
    seed: int = 0,
    jobs: int | None = None,
    names: dict[str, str] | None = None,
) -> ConfidenceModel:
    """Train on a parallel `corpus`, on `translations` with any of their labels, or on both.

    `tags` are lines of OK and BAD, with or without gaps. `lang` is the target language. `names` says
    what messages call each argument, such as `{"tags": "train.tags"}`.
    """
    labels = {"tags": tags, "post_edits": post_edits, "hter": hter, "scores": scores}
    given = [name for name, lines in labels.items() if lines is not None]
    evidence = Evidence(subwords, logprobs, word_features, segment_features)
    _check_request(preset, corpus, sources, translations, given, evidence)
    origin, random = Origin(names or {}), np.random.default_rng(seed)
    corpus = None if corpus is None else clean_corpus(corpus)
    record: dict[str, Any] = {"preset": preset, "labels": given or ["degraded corpus"], "seed": seed}
    if sources is not None and translations is not None:
        sources, translations = clean_parallel({"sources": sources, "translations": translations}).values()
        labelled = _Labelled(sources, translations, tags, post_edits, hter, scores)
    else:
        assert corpus is not None
        labelled, record["wordnet"] = _degrade_sample(corpus, lang, tokenized, preset, random)
        tokenized = True
    examples, references, layout = _read_examples(labelled, tokenized, evidence, origin, random)
    guessed = labelled.tags is None and labelled.post_edits is None
    _check_enough(examples, origin.name(given[0] if given else "corpus"))
    pairs = None if corpus is None else Pairs(*map(text_of_lines, corpus))
    general, pool = _divide(pairs, examples, references, post_edits is not None)
    material = Material(_in_fold_order(examples, random), general, pool, guessed, lang)
    record |= {"segments": len(examples.scores), "corpus_pairs": pairs.size if pairs else 0}
    return ConfidenceModel(PRESETS[preset].train(material, random, jobs), lang, layout, record)


def _check_request(
    preset: str, corpus: object, sources: object, translations: object, labels: list[str], evidence: Evidence
) -> None:
    has_evidence = any(lines is not None for lines in evidence)
    if preset not in PRESETS:
        raise MtcombineError(f"there is no confidence preset {preset!r}; choose {' or '.join(PRESETS)}")
    if (sources is None) != (translations is None) or (translations is None and (labels or has_evidence)):
        raise MtcombineError(
            "labels and features describe translations of a source; give both --src and --mt"
        )
    if not labels and (translations is not None or corpus is None):
        raise MtcombineError(
            "there is nothing to learn from; give --src and --mt with --tags, --post-edits, --hter or "
            "--scores, or give --corpus alone"
        )
    if preset == "paper" and has_evidence:
        raise MtcombineError(
            "the paper preset has its five measures only; use the default with further features"
        )


def _degrade_sample(
    corpus: Corpus, lang: str | None, tokenized: bool, preset: str, random: np.random.Generator
) -> tuple[_Labelled, bool]:
    """Examples made from some of the corpus, and whether WordNet had a part in them."""
    _check_size(len(corpus[0]), "the corpus")
    order = random.permutation(len(corpus[0])).tolist()
    sources, references = ([side[index] for index in order[:_MOST_DEGRADED]] for side in corpus)
    rest_sources, rest_targets = ([side[index] for index in order[_MOST_DEGRADED:]] for side in corpus)
    is_paper = preset == "paper"
    degraded = degrade(
        sources,
        references,
        lang=lang,
        corpus=(rest_sources, rest_targets),
        target_bleu=PAPER_BLEU if is_paper else _REALISTIC_BLEU,
        tokenized=tokenized,
        uneven=not is_paper,
        seed=int(random.integers(1 << 30)),
    )
    scores = degraded.scores if is_paper else None
    return _Labelled(
        sources, degraded.translations, degraded.tags, degraded.references, None, scores
    ), degraded.wordnet


def _read_examples(
    labelled: _Labelled, tokenized: bool, evidence: Evidence, origin: Origin, random: np.random.Generator
) -> tuple[Examples, Pairs, Layout]:
    """The examples that have text, and their references. Without post-edits, translations stand in."""
    check_counts(origin, **labelled._asdict())
    words = [split_words(text, tokenized) for text in labelled.translations]
    layout = find_layout(evidence, words, origin)
    segments = build_segments(labelled.sources, words, evidence, layout, origin)
    references, edited = segments.pairs, None
    if labelled.post_edits is not None:
        post_edits = clean_segments(labelled.post_edits, "post_edits")
        references = Pairs(references.source, text_of_lines(post_edits))
        edited = [split_words(text, tokenized) for text in post_edits]
    word_ok, scores = _read_labels(labelled, words, edited, origin, random)
    ok = word_ok[segments.pairs.target.word_of_units()]
    kept = np.intersect1d(segments.pairs.with_text(), references.with_text())
    if len(kept) < len(words):
        notice(f"skipped {len(words) - len(kept):,} of {len(words):,} labelled segments for an empty side")
    _check_size(len(kept), origin.name("translations"))
    examples = Examples(segments, ok, scores, marks_of(references), np.zeros(len(words))).take(kept)
    folds = assign_folds(
        examples.marks[:, 0], means(examples.ok, examples.segments.pairs.target.rows), random
    )
    return examples._replace(folds=folds), references.take(kept), layout


def _read_labels(
    labelled: _Labelled,
    words: list[list[str]],
    edited: list[list[str]] | None,
    origin: Origin,
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Each word's label and each segment's score. Whichever is not given comes from the rest."""
    lengths, ok, shares = list(map(len, words)), None, None
    scores = read_scores(labelled.hter, labelled.scores, origin)
    if labelled.tags is not None:
        ok, shares = read_tags(labelled.tags, lengths, origin)
    if edited is not None:
        vocabulary = Vocabulary()
        before, after = vocabulary.encode(words), vocabulary.encode(edited)
        ok = levenshtein_labels(before, after) if ok is None else ok
        scores = edit_scores(before, after) if scores is None else scores
    scores = shares if scores is None else scores
    assert scores is not None
    if ok is None:
        if len(scores) > 1 and not np.ptp(scores):
            name = origin.name("hter" if labelled.scores is None else "scores")
            raise MtcombineError(
                f"{name} gives every segment the same score; training needs good and bad ones"
            )
        ok = draw_labels(np.array(lengths, np.int64), scores, random)
    return ok, scores


def _check_size(segments: int, name: str) -> None:
    if segments < LEAST_SEGMENTS:
        raise MtcombineError(
            f"too little data: {name} has {segments} different segments with text, but training needs at "
            f"least {LEAST_SEGMENTS}, and some thousands to do well"
        )


def _check_enough(examples: Examples, name: str) -> None:
    sources = examples.marks[:, 0]
    _check_size(len(np.unique(sources)), name)
    segment = examples.segments.pairs.target.rows.row_of_values()
    for label, units in (("OK", examples.ok), ("BAD", ~examples.ok)):
        if (count := len(np.unique(sources[segment[units]]))) < _LEAST_WITH_EACH_LABEL:
            raise MtcombineError(
                f"{name} gives {count} segments with a {label} word, but training needs both classes, "
                f"OK and BAD, each in at least {_LEAST_WITH_EACH_LABEL} segments"
            )


def _divide(
    corpus: Pairs | None, examples: Examples, references: Pairs, edited: bool
) -> tuple[Pairs | None, Pairs | None]:
    """`Material.corpus` and `Material.pool`."""
    if corpus is None or not corpus.size:
        return None, references
    apart = corpus.take(unseen(marks_of(corpus), examples.marks))
    if apart.size >= _LARGE_CORPUS * len(examples.scores):
        return apart, references if edited else None
    if edited:
        return None, apart.followed_by(references)
    return None, corpus if corpus.size >= references.size else corpus.followed_by(references)


def _in_fold_order(examples: Examples, random: np.random.Generator) -> Examples:
    shuffled = random.permutation(len(examples.scores))
    sizes = np.cumsum(examples.segments.pairs.target.rows.lengths()[shuffled])
    chosen = shuffled[: max(np.searchsorted(sizes, _MOST_UNITS), 10 * LEAST_SEGMENTS)]
    if len(chosen) < len(shuffled):
        notice(f"fitting the classifier to {len(chosen):,} of the {len(shuffled):,} labelled segments")
    return examples.take(chosen[np.argsort(examples.folds[chosen], kind="stable")])
