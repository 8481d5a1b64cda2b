"""RCNN: Lai et al. 2015."""

from recipes.harness.protocols import fixed_split
from recipes.harness.recipe import (
    GLOVE,
    PLAIN_TRAINING,
    Paper,
    Recipe,
    SkipGram,
    Variant,
)

PAPER = Paper(
    title="RCNN (Lai et al. 2015)",
    source="Published scores are from Table 2 of "
    "<https://ojs.aaai.org/index.php/AAAI/article/view/9513>.",
    architecture="rcnn",
    settings={
        **PLAIN_TRAINING,
        "rules": "default",
        "min_count": 1,
        "vectors": SkipGram(embedding_dim=50),
        "context_dim": 50,
        "hidden_dim": 100,
        "cell": "rnn",
        "word_dropout": 0.0,
        "dropout": 0.0,
        "validation_split": 0.1,
        # Ours from here on.
        "optimizer": "adam",
        "learning_rate": 1e-3,
        "clip_norm": 5.0,
        "batch_size": 32,
        "group_by_length": True,
        "epochs": 20,
        "patience": 3,
    },
    departures=[
        "Skip-gram vectors are learned on the training texts, not on Wikipedia. "
        "SST has too little text for that, so the variant `glove` starts from "
        "Wikipedia's GloVe vectors. `--vectors` takes a file from `zoo embed`.",
        "Adam on batches of 32 with clipped gradients replaces per-example SGD at a "
        "rate divided by each layer's fan-in. These settings are not tuned.",
        "The paper leaves these open: contexts use tanh, newsgroup headers stay, and "
        "SST trains on its phrases.",
    ],
)


def recipe(dataset: str, published: float, metric: str = "accuracy") -> Recipe:
    """A column of Table 2."""
    variants = {
        "rcnn": Variant(dataset, published),
        "glove": Variant(dataset, published, {"vectors": GLOVE}),
    }
    return Recipe(PAPER, variants, fixed_split, [metric])
