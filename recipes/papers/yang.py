"""HAN: Yang et al. 2016."""

import functools

from recipes.harness.protocols import fixed_split
from recipes.harness.recipe import PLAIN_TRAINING, Paper, Recipe, SkipGram, Variant

_LEARNING_RATES = (0.01, 0.03, 0.1)
# "More than 5 times".
_MIN_COUNT = 6

PAPER = Paper(
    title="HAN (Yang et al. 2016)",
    source="Published scores are from Table 2 of <https://aclanthology.org/N16-1174>. "
    "Binary IMDB is not in the paper, whose IMDB has ten classes.",
    architecture="han",
    settings={
        **PLAIN_TRAINING,
        "rules": "default",
        "min_count": _MIN_COUNT,
        "vectors": SkipGram(embedding_dim=200, min_count=_MIN_COUNT),
        "units": 50,
        "word_dropout": 0.0,
        "dropout": 0.0,
        "optimizer": "sgd",
        "momentum": 0.9,
        "batch_size": 64,
        "group_by_length": True,
        "validation_split": 0.1,
        # Ours from here on.
        "clip_norm": 5.0,
        "epochs": 15,
        "patience": 2,
    },
    departures=[
        "Sentences and words are found by punctuation, not by CoreNLP. Batches are "
        "grouped by their number of words, not of sentences.",
        f"The paper gives no grid of learning rates; ours is {_LEARNING_RATES}. "
        "Gradients are clipped, and training stops early on validation accuracy.",
        "Yelp 2013 to 2015 and ten-class IMDB have no recipe: there is no loader.",
    ],
)


def recipe(dataset: str, **published: float) -> Recipe:
    """A column of Table 2, by pooling. One seed, since a run tries three rates."""
    variants = {
        name: Variant(dataset, published.get(name), {"pooling": name})
        for name in ("attention", "mean", "max")
    }
    protocol = functools.partial(fixed_split, learning_rates=_LEARNING_RATES)
    return Recipe(PAPER, variants, protocol, seeds=[0])
