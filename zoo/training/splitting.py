"""Holding examples out for validation."""

from collections import Counter

import numpy as np
import pandas as pd

from zoo.data.examples import Examples

# Fewer say more about luck than about a model.
_FEWEST_HELD_OUT = 5


def _duplicate_groups(examples: Examples) -> np.ndarray:
    """A number for each example, shared by those that differ in case or spacing."""
    texts = map("\0".join, zip(*examples.text_columns(), strict=True))
    encoded = (text.casefold().encode("utf-8", "ignore") for text in texts)
    keys = (hash(text.translate(None, b" \t\r\n")) for text in encoded)
    return pd.factorize(np.fromiter(keys, "int64", len(examples)))[0]


def split_examples(
    examples: Examples, share: float, seed: int
) -> tuple[Examples, Examples]:
    """Training and validation examples, stratified by each one's rarest label.

    Duplicate texts stay on one side, and a label's first two distinct texts are
    always trained on. The validation part is empty if it would be tiny.
    """
    assert examples.labels is not None
    if not share:
        return examples, examples.take([])
    counts = Counter(label for row in examples.labels for label in row)
    ranks = {label: rank for rank, (label, _) in enumerate(counts.most_common())}
    rarest = {
        row: max(map(ranks.__getitem__, row), default=-1)
        for row in set(examples.labels)
    }
    groups = _duplicate_groups(examples)
    strata = np.full(groups.max() + 1, -1)
    np.maximum.at(strata, groups, [rarest[row] for row in examples.labels])

    # Rounding the running total keeps the share right even over many tiny labels.
    strata += 1
    sizes = np.bincount(strata)
    quotas = np.diff(np.round(np.cumsum(sizes) * share), prepend=0)
    order = np.lexsort((np.random.default_rng(seed).random(len(strata)), strata))
    places = np.empty_like(order)
    places[order] = np.arange(len(order)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    held = places >= np.maximum(sizes - quotas, 2)[strata]

    held = held[groups]
    if held.sum() < _FEWEST_HELD_OUT:
        return examples, examples.take([])
    return examples.take(np.flatnonzero(~held)), examples.take(np.flatnonzero(held))
