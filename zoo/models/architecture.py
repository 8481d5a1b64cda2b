"""What the trainer, the exporters and the tests know of an architecture."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from zoo.models.classifier import TextClassifier
from zoo.text.vectorizer import Vectorizer, make_vectorizer

# What a `.tflite` spends on its graph and Unicode table, and on finding each word.
FIXED_BYTES = 130_000
BYTES_A_WORD = 24


@dataclasses.dataclass(frozen=True)
class DataProfile:
    """The facts about labelled data that defaults may depend on."""

    examples: int
    words: int
    classes: int
    multi_label: bool
    pairs: bool
    supporting_facts: int  # The most that any example has.

    @property
    def is_long(self) -> bool:
        """Whether the texts are documents, and not a sentence or three."""
        return self.words > 80 * self.examples


@dataclasses.dataclass(frozen=True)
class Attention:
    """One set of a model's attention weights, each on `text[start:end]`."""

    title: str
    spans: list[tuple[int, int]]
    weights: list[float]

    @classmethod
    def of(cls, title: str, spans: list[tuple[int, int]], weights: Any) -> Attention:
        """From a tensor of weights, which may run on into padding."""
        return cls(title, spans, np.asarray(weights)[: len(spans)].tolist())


@dataclasses.dataclass(frozen=True)
class Architecture:
    """An entry of the registry.

    The keyword-only parameters of `build` and `make_vectorizer` are its settings.
    `build` is also given those of these that it names: `multi_label`, `pairs`,
    `label_counts`, and `corpus`, the training texts as `TokenIds`.

    Attributes:
        summary: One line for `zoo list`.
        build: `(vectorizer, labels, **settings)` to a classifier.
        defaults: The data's profile and the user's settings, to any settings that
            should differ from the defaults of the builder and the trainer.
        make_vectorizer: `(corpus, **settings)` to a vectorizer.
        shrink: Settings, the data's profile and a size in bytes, to the changes that
            keep an int8 `.tflite` within that size.
        prune: A model, about how many bytes it may spend on rows, and the bytes of a
            weight, to a smaller copy. By default the rarest words are dropped.
        attention: A model and one string for each of its inputs, to its attention
            on the first, if it has any to show.
    """

    summary: str
    build: Callable[..., TextClassifier]
    defaults: Callable[[DataProfile, Mapping[str, Any]], dict[str, Any]]
    make_vectorizer: Callable[..., Vectorizer] = make_vectorizer
    shrink: Callable[[Mapping[str, Any], DataProfile, int], dict[str, Any]] | None = (
        None
    )
    attention: Callable[[TextClassifier, Sequence[str]], list[Attention]] | None = None
    prune: Callable[[TextClassifier, float, int], TextClassifier] | None = None
