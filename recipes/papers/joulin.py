"""fastText: Joulin et al. 2016."""

import functools

from recipes.harness.protocols import fixed_split
from recipes.harness.recipe import PLAIN_TRAINING, Paper, Recipe, Settings, Variant
from zoo.data.examples import Examples

_BATCH_SIZE = 16

PAPER = Paper(
    title="fastText (Joulin et al. 2016)",
    source="Published scores are from Table 1 of <https://arxiv.org/abs/1607.01759>, "
    "and learning rates from `classification-results.sh` in facebookresearch/fastText.",
    architecture="fasttext",
    settings={
        **PLAIN_TRAINING,
        "rules": "fasttext",
        "min_count": 1,
        "character_ngrams": None,
        "embedding_dim": 10,
        "weighting": "mean",
        "loss": "softmax",
        "buckets": 10_000_000,
        "max_ngrams": 10_000_000,
        "min_ngram_count": 1,
        "optimizer": "sgd",
        "schedule": "linear",
        "batch_size": _BATCH_SIZE,
        "epochs": 5,
        "validation_split": 0,
    },
    departures=[
        f"A step sums the gradients of {_BATCH_SIZE} examples, where the paper steps "
        "after each. Examples are shuffled for each epoch.",
        "The embedding starts at zero and the classifier at random; the authors' code "
        "does the reverse. N-grams hash ids, and there is no end-of-line token.",
        "The paper predicts tags on YFCC100M. `cooking` is the set of fastText's "
        "tutorial; a question is one example for each of its tags, where fastText "
        "draws one tag for each pass.",
    ],
)


def per_example(rate: float) -> Settings:
    """The paper's rate, for a trainer whose loss is the mean of a batch."""
    return {"learning_rate": rate * _BATCH_SIZE}


def recipe(dataset: str, *, rate: float, unigram: float, bigram: float) -> Recipe:
    """One of Zhang's sets, at the authors' rate, with its two published scores."""
    variants = {
        "bigram": Variant(dataset, bigram, {"ngrams": 2, **per_example(rate)}),
        "unigram": Variant(dataset, unigram, {"ngrams": 1, **per_example(rate)}),
    }
    return Recipe(PAPER, variants, fixed_split)


def one_row_a_tag(examples: Examples) -> Examples:
    """Tagged texts as a choice of one label, which a hierarchical softmax makes."""
    tagged = zip(examples.texts, examples.labels or (), strict=True)
    rows = [(text, (tag,)) for text, tags in tagged for tag in tags]
    return Examples([text for text, _ in rows], [tags for _, tags in rows])


def tag_recipe(dataset: str, settings: Settings) -> Recipe:
    """Tag prediction, scored by whether the top tag is one of the text's."""
    variants = {
        loss: Variant(dataset, None, {**settings, "loss": loss})
        for loss in ("hierarchical", "softmax")
    }
    protocol = functools.partial(fixed_split, rewrite=one_row_a_tag)
    return Recipe(PAPER, variants, protocol, ["precision_at_1"])
