"""Training a confidence model from whatever the user has."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mtcombine.confidence.columns import means
from mtcombine.confidence.degrading import PAPER_BLEU, Corpus, clean_corpus, degrade
from mtcombine.confidence.evidence import Evidence, Layout, NumberLines, build_segments, find_layout
from mtcombine.confidence.examples import Examples, Material, assign_folds, marks_of, unseen
from mtcombine.confidence.guessing import draw_labels
from mtcombine.confidence.labelled import LEAST_SEGMENTS, Labelled, check_labels, check_size
from mtcombine.confidence.labels import (
    Origin,
)
from mtcombine.confidence.model import PRESETS, ConfidenceModel
from mtcombine.confidence.units import Pairs, split_words, text_of_lines
from mtcombine.runtime.errors import MtcombineError
from mtcombine.runtime.progress import notice
from mtcombine.text.segments import clean_parallel, clean_segments

_MOST_DEGRADED = 20_000
_MOST_UNITS = 800_000  # Trees gain little from more, and take memory in step.
_LARGE_CORPUS = 3  # At so many times the labelled segments, a corpus is too slow to learn for each fold.
_REALISTIC_BLEU = 55.0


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
        labelled = Labelled(sources, translations, tags, post_edits, hter, scores)
    else:
        assert corpus is not None
        labelled, record["wordnet"] = _degrade_sample(corpus, lang, tokenized, preset, random)
        tokenized = True
    examples, references, layout = _read_examples(labelled, tokenized, evidence, origin, random)
    guessed = labelled.tags is None and labelled.post_edits is None
    segment = examples.segments.pairs.target.rows.row_of_values()
    check_labels(examples.ok, examples.marks[segment, 0], origin.name(given[0] if given else "corpus"))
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
) -> tuple[Labelled, bool]:
    """Examples made from some of the corpus, and whether WordNet had a part in them."""
    check_size(len(corpus[0]), "the corpus")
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
    return Labelled(
        sources, degraded.translations, degraded.tags, degraded.references, None, scores
    ), degraded.wordnet


def _read_examples(
    labelled: Labelled, tokenized: bool, evidence: Evidence, origin: Origin, random: np.random.Generator
) -> tuple[Examples, Pairs, Layout]:
    """The examples that have text, and their references. Without post-edits, translations stand in."""
    words = [split_words(text, tokenized) for text in labelled.translations]
    word_ok, scores = labelled.read(words, tokenized, origin)
    layout = find_layout(evidence, words, origin)
    segments = build_segments(labelled.sources, words, evidence, layout, origin)
    references = segments.pairs
    if labelled.post_edits is not None:
        references = references._replace(
            target=text_of_lines(clean_segments(labelled.post_edits, "post_edits"))
        )
    kept = np.intersect1d(segments.pairs.with_text(), references.with_text())
    if len(kept) < len(words):
        notice(f"skipped {len(words) - len(kept):,} of {len(words):,} labelled segments for an empty side")
    check_size(len(kept), origin.name("translations"))
    if word_ok is None:
        word_ok = draw_labels(segments.pairs.target.words().lengths(), scores, random)
    ok = word_ok[segments.pairs.target.word_of_units()]
    examples = Examples(segments, ok, scores, marks_of(references), np.zeros(len(words))).take(kept)
    folds = assign_folds(
        examples.marks[:, 0], means(examples.ok, examples.segments.pairs.target.rows), random
    )
    return examples._replace(folds=folds), references.take(kept), layout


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
