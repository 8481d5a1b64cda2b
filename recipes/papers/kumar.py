"""DMN: Kumar et al. 2016."""

from collections.abc import Sequence

from recipes.harness.protocols import fixed_split
from recipes.harness.recipe import GLOVE, PLAIN_TRAINING, Paper, Recipe, Variant

PAPER = Paper(
    title="DMN (Kumar et al. 2016)",
    source="Published scores are from "
    "<https://proceedings.mlr.press/v48/kumar16.html>. "
    "It does not say which size of bAbI it used; its scores stand beside the 1k set.",
    architecture="dmn",
    settings={
        **PLAIN_TRAINING,
        "rules": "default",
        "min_count": 1,
        "vectors": GLOVE,
        "optimizer": "adam",
        "word_dropout": 0.0,
        "validation_split": 0.1,
        # Ours from here on.
        "units": 64,
        "learning_rate": 2e-3,
        "weight_decay": 0.01,
        "clip_norm": 5.0,
        "batch_size": 32,
    },
    departures=[
        "The paper gives no sizes or rates. Ours for bAbI were chosen on the "
        "validation part of task 2. For SST only the schedule was chosen, from two, on "
        "SST-1's validation set.",
        "L2 is decoupled weight decay, and gradients are clipped.",
        "bAbI: word vectors start at random, and the gates learn alone for a fixed 150 "
        "steps. With 1k the best epoch is that of the least validation loss, since 100 "
        "questions give a coarse accuracy.",
        "SST: every epoch has all phrases, not a fresh half. The question is a learned "
        "vector, and a text of several sentences has those as its facts.",
    ],
)

# `passes` follows the data: the most supporting facts, and one pass to end.
_BABI = {
    "supervise_gates": True,
    "end_of_passes": True,
    "gate_only_steps": 150,
    "episode": "softmax",
    "answer_separator": ",",
    "vectors": None,
    "learning_rate": 4e-3,
    "schedule": "linear",
}
_BY_SIZE: dict[str, dict] = {
    "babi": {
        "dropout": 0.4,
        "weight_decay": 0.2,
        "batch_size": 25,
        "monitor": "loss",
        "epochs": 100,
        "patience": 30,
    },
    "babi10k": {
        "dropout": 0.25,
        "weight_decay": 0.05,
        "group_by_length": True,
        "epochs": 16,
        "patience": 4,
    },
}
_SST = {
    "passes": 2,
    "episode": "gru",
    "dropout": 0.3,
    "group_by_length": True,
    "schedule": "linear",
    "epochs": 4,
    "patience": 4,
}


def babi_recipe(size: str, published: Sequence[float | None] = (None,) * 20) -> Recipe:
    """A variant for each of the twenty tasks."""
    variants = {
        f"qa{task}": Variant(f"{size}/qa{task}", score, _BABI | _BY_SIZE[size])
        for task, score in enumerate(published, 1)
    }
    return Recipe(PAPER, variants, fixed_split, seeds=[0], averaged=True)


def sst_recipe(dataset: str, published: float) -> Recipe:
    """Sentiment, with the two passes that the paper found best."""
    return Recipe(PAPER, {"dmn": Variant(dataset, published, _SST)}, fixed_split)
