"""What a recipe states. Nothing here imports TensorFlow, so `--help` is quick."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from recipes.harness.job import Job

Settings = Mapping[str, Any]
# `scores`, by metric, and whatever else belongs in the result file.
Outcome = dict[str, Any]
Protocol = Callable[["Job"], Outcome]

# Chosen before any run.
THREE_SEEDS = (0, 1, 2)

# The trainer's aids for users, which no paper here had.
PLAIN_TRAINING: Settings = {
    "refit": False,
    "calibrate": False,
    "min_gain": 0.0,
    "margin": 0.0,
    "learn_label_names": False,
    "monitor": "accuracy",
    "group_by_length": False,
}


@dataclasses.dataclass(frozen=True)
class Pretrained:
    """Published word vectors, as a value of the `vectors` setting.

    Attributes:
        name: In gensim's downloader.
        pattern: Finds a copy in `$ZOO_DATA/vectors`.
        length: About that of the originals, to which a normalised copy is scaled.
    """

    name: str
    pattern: str
    length: float = 1.0


@dataclasses.dataclass(frozen=True)
class SkipGram:
    """Vectors that `zoo.embed` learns from the training texts, as `vectors`."""

    embedding_dim: int
    min_count: int = 5


# Kim matches their variance with U(-0.25, 0.25), which in 300 dimensions is 2.5 long.
WORD2VEC = Pretrained(
    "word2vec-google-news-300", "GoogleNews-vectors-negative300*", length=2.5
)
GLOVE = Pretrained("glove-wiki-gigaword-300", "glove.*.txt*")


@dataclasses.dataclass(frozen=True)
class Paper:
    """What the recipes of one paper share.

    Attributes:
        title: The heading on the results page.
        source: Where the published scores are from, in Markdown.
        architecture: A name in the registry; None for pre-training.
        settings: Of the vectorizer, the builder and the trainer.
        departures: Each way in which a run differs from the paper's.
        quick: What `--quick` changes, besides the data and the epochs.
    """

    title: str
    source: str
    architecture: str | None
    settings: Settings
    departures: Sequence[str]
    quick: Settings = dataclasses.field(default_factory=dict)


@dataclasses.dataclass(frozen=True)
class Variant:
    """One cell of a table: a data set, the published score in %, and settings."""

    dataset: str
    published: float | None = None
    settings: Settings = dataclasses.field(default_factory=dict)


@dataclasses.dataclass(frozen=True)
class Recipe:
    """A paper on a data set.

    Attributes:
        paper: The shared settings.
        variants: By name; the first is the default.
        protocol: Splits the data, trains and scores.
        metrics: The first is the published one, and decides between candidates.
        seeds: Those that a complete result has.
        averaged: Whether the paper also gives the mean of the variants.
    """

    paper: Paper
    variants: Mapping[str, Variant]
    protocol: Protocol
    metrics: Sequence[str] = ("accuracy",)
    seeds: Sequence[int] = THREE_SEEDS
    averaged: bool = False
