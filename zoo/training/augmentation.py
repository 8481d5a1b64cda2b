"""Altered copies of texts, for a teacher to label.

After Tang et al. 2019 (https://arxiv.org/abs/1903.12136), with words drawn from
texts of the same label where they used part-of-speech tags.
"""

import random
from collections import defaultdict

import regex

from zoo.data.examples import Examples

# With its trailing space, so that pieces join up in scripts with and without spaces.
_WORD = regex.compile(r"(?:\p{Han}|[^\s\p{Han}]+)\s*")
_DROPPED = 0.1
_REPLACED = 0.15
_SPLICED = 0.3
_CROPPED = 0.2


def _alter(
    words: list[str],
    similar: list[list[str]],
    anything: list[list[str]],
    draw: random.Random,
) -> str:
    if draw.random() < _SPLICED:
        other = draw.choice(similar if draw.random() < 0.5 else anything)
        share = draw.random()
        words = words[: round(len(words) * share)] + other[round(len(other) * share) :]
    elif draw.random() < _CROPPED and len(words) > 2:
        size = draw.randint(2, len(words) - 1)
        start = draw.randint(0, len(words) - size)
        words = words[start : start + size]
    altered = []
    for word in words:
        luck = draw.random()
        if luck < _REPLACED:
            altered.append(draw.choice(draw.choice(similar) or [word]))
        elif luck >= _REPLACED + _DROPPED:
            altered.append(word)
    return "".join(altered).strip()


def augment(examples: Examples, copies: int, seed: int) -> Examples:
    """`copies` unlabelled variants of each text; any pair is left as it is."""
    assert examples.labels is not None
    texts = [_WORD.findall(f"{text} ") for text in examples.texts]
    by_label = defaultdict(list)
    for words, labels in zip(texts, examples.labels, strict=True):
        by_label[labels].append(words)
    draw = random.Random(seed)
    variants = [
        _alter(words, by_label[labels], texts, draw)
        for _ in range(copies)
        for words, labels in zip(texts, examples.labels, strict=True)
    ]
    return Examples(variants, pairs=examples.pairs and [*examples.pairs] * copies)
