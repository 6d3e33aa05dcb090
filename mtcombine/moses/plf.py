"""Lattices in Moses' Python Lattice Format, a line for each segment and a word on each arc."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mtcombine.decoding.lattice import Lattices
from mtcombine.moses.writing import exponentiated
from mtcombine.runtime.errors import MtcombineError


class _Option(NamedTuple):
    start: int
    end: int
    words: list[str]
    scores: str


def format_plf(lattices: Lattices, words: Sequence[str]) -> Iterator[str]:
    """An option's first arc holds exp(feature) for each feature, and its other arcs hold ones.

    Options on no monotone path are left out. Moses counts `max-phrase-length` in nodes here, and
    fails a line that jumps further.
    """
    quoted = ["'" + word.replace("\\", "\\\\").replace("'", "\\'") + "'," for word in words]
    scores = "%.8g," * lattices.features.shape[1]
    offsets = lattices.targets.offsets
    for segment, length in enumerate(lattices.lengths.tolist()):
        first, last = lattices.first_option[segment : segment + 2]
        spelled = [quoted[word] for word in lattices.targets.values[offsets[first] : offsets[last]].tolist()]
        bounds = (offsets[first : last + 1] - offsets[first]).tolist()
        columns = (
            lattices.start[first:last],
            lattices.end[first:last],
            exponentiated(lattices.features[first:last]),
        )
        options = [
            _Option(start, end, spelled[bounds[number] : bounds[number + 1]], scores % tuple(values))
            for number, (start, end, values) in enumerate(zip(*(c.tolist() for c in columns), strict=True))
        ]
        yield _line(_on_paths(options, length), length, "1," * lattices.features.shape[1])


def _on_paths(options: list[_Option], length: int) -> dict[int, list[_Option]]:
    """The options that lie on some whole path, by their start, in order."""
    options = sorted(options, key=lambda option: option.start)
    finishing, reached = {length}, {0}
    for option in reversed(options):
        if option.end in finishing:
            finishing.add(option.start)
    leaving: dict[int, list[_Option]] = {}
    for option in options:
        if option.start in reached and option.end in finishing:
            reached.add(option.end)
            leaving.setdefault(option.start, []).append(option)
    return leaving


def _line(leaving: dict[int, list[_Option]], length: int, ones: str) -> str:
    """Each position is a node, followed by the nodes inside the options that leave it."""
    if not leaving:  # Moses takes an empty lattice for the end of its input, but copies this blank word.
        return f"(((' ',{ones}1),),)"
    node_of, count = {}, 0
    for position, options in leaving.items():
        node_of[position] = count
        count += 1 + sum(len(option.words) - 1 for option in options)
    node_of[length] = count
    nodes: list[list[str]] = [[] for _ in range(count)]
    for position, options in leaving.items():
        inner = node_of[position]
        for option in options:
            if not option.words:
                raise MtcombineError("PLF cannot hold an empty target; join each deletion to its neighbour")
            node, scores = node_of[position], option.scores
            for word in option.words[:-1]:
                inner += 1
                nodes[node].append(f"({word}{scores}{inner - node}),")
                node, scores = inner, ones
            nodes[node].append(f"({option.words[-1]}{scores}{node_of[option.end] - node}),")
    return "(" + "".join([f"({''.join(arcs)})," for arcs in nodes]) + ")"
