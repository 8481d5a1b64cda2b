"""Hierarchical softmax beside the full one, as the number of labels grows."""

import numpy as np

from benchmarks.harness import Row, isolated, sample, table, timed_epochs
from zoo.data.examples import Examples

# Labels and dimensions. Past 256 labels, the default dimension is 256.
_CASES = ((200, 64), (2000, 64), (20_000, 64), (20_000, 256))
_TEXTS = 40_000


def _examples(labels: int) -> Examples:
    """Real texts under made-up labels: each once, and the rest by Zipf's law."""
    random = np.random.default_rng(0)
    odds = 1 / np.arange(1, labels + 1)
    common = random.choice(labels, _TEXTS - labels, p=odds / odds.sum())
    numbers = random.permutation(np.r_[np.arange(labels), common])
    texts = sample("ag_news", "train", _TEXTS).texts
    return Examples(texts, [(str(number),) for number in numbers])


def _rate(labels: int, dimensions: int, loss: str) -> Row:
    settings = {"embedding_dim": dimensions, "loss": loss, "epochs": 2}
    _, epochs = timed_epochs(_examples(labels), "fasttext", **settings)
    return {"rate": _TEXTS / epochs[-1]}


def run() -> str:
    """The table."""
    rows = {}
    for case in _CASES:
        tree, full = (isolated(_rate, *case, x) for x in ("hierarchical", "softmax"))
        rows["{:,} labels, dimension {}".format(*case)] = {
            "hierarchical, texts/s": tree["rate"],
            "full, texts/s": full["rate"],
            "lead": f"**{tree['rate'] / full['rate']:.1f}x**",
        }
    return table("fasttext training", rows)
