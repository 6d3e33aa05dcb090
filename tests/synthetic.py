"""Seeded references, and systems that translate them with known rates of error."""

import random

_SYLLABLES = [consonant + vowel for consonant in "bdklmnrst" for vowel in "aeiou"]
_FUNCTION_WORDS = ["a", "of", "in", "to", "is", "on"]


def references(count, seed=0, length=14):
    draw = random.Random(seed)
    return [
        " ".join(draw.choice(_FUNCTION_WORDS) if place % 3 == 1 else _word(draw) for place in range(length))
        + "."
        for _ in range(count)
    ]


def systems(lines, error_rates, seed=0):
    """A system for each name in `error_rates`, which replaces that share of the long words."""
    draw = random.Random(seed)

    def translate(line, rate):
        words = line.removesuffix(".").split()
        return (
            " ".join(_word(draw) if len(word) > 2 and draw.random() < rate else word for word in words) + "."
        )

    return {name: [translate(line, rate) for line in lines] for name, rate in error_rates.items()}


def _word(draw):
    return "".join(draw.choices(_SYLLABLES, k=3))
