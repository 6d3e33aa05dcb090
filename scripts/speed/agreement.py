"""How well two decoders' n-best lists agree."""

from pathlib import Path

from mtcombine.formats.nbest import NbestEntry, read_nbest_lists


def compare_lists(our_path: Path, their_path: Path) -> tuple[bool, str]:
    """Whether our best score is never below Moses' and no value differs, and the counts in words."""
    segments = worse = better = shared = unequal = 0
    for ours, theirs in zip(read_nbest_lists(our_path), read_nbest_lists(their_path), strict=True):
        segments += 1
        if _differ(ours[0].total, theirs[0].total):
            worse += ours[0].total < theirs[0].total
            better += ours[0].total > theirs[0].total
        # A hypothesis is its words and its segmentation, since another segmentation has other values.
        by_path = {(entry.text, entry.extra): entry for entry in ours}
        for entry in theirs:
            if own := by_path.get((entry.text, entry.extra)):
                shared += 1
                unequal += any(_differ(*pair) for pair in zip(_values(own), _values(entry), strict=True))
    note = f"(best score lower in {worse} and higher in {better} of {segments:,}; "
    return not (worse or unequal), f"{note}{unequal} of {shared:,} shared hypotheses differ)"


def _differ(ours: float, theirs: float) -> bool:
    return abs(ours - theirs) > 1e-3 + 1e-5 * abs(theirs)


def _values(entry: NbestEntry) -> list[float]:
    return [float(word) for word in entry.features.split() if not word.endswith("=")] + [entry.total]
