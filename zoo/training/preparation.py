"""From examples to a fresh model and the arrays that fit it."""

import dataclasses
import itertools
from collections import Counter
from collections.abc import Mapping
from typing import Any

import keras
import numpy as np

from zoo.data.examples import Examples
from zoo.errors import UserError
from zoo.evaluation.metrics import label_matrix
from zoo.models.architecture import Architecture, DataProfile
from zoo.models.classifier import TextClassifier
from zoo.predictor import report_cut
from zoo.text.chunks import Corpus
from zoo.text.token_ids import TokenIds
from zoo.text.word_vectors import WordVectors
from zoo.training.batching import Encoded
from zoo.training.settings import Settings, keywords


def count_labels(examples: Examples) -> dict[str, int]:
    """How often each label occurs, in sorted order."""
    if examples.labels is None:
        raise UserError("Training needs labelled texts.")
    counts = Counter(label for row in examples.labels for label in row)
    if len(counts) < (1 if examples.multi_label else 2):
        found = f"only the label {next(iter(counts))!r}" if counts else "no labels"
        raise UserError(f"The data has {found}; training needs at least two.")
    return dict(sorted(counts.items()))


def profile_of(examples: Examples, architecture: Architecture) -> DataProfile:
    """What defaults depend on. Refuses data that the architecture cannot read."""
    if examples.pairs is not None and "pairs" not in keywords(architecture.build):
        raise UserError(
            "This model reads one text, not pairs. Use dmn or bert, or join the "
            "columns by giving --text for each."
        )
    classes = len(count_labels(examples))
    # From bytes, which unlike spaces also count the words of Chinese or Thai.
    sample = examples.texts[:: len(examples) // 1000 + 1]
    size = np.mean([len(text.encode("utf-8", "ignore")) for text in sample])
    return DataProfile(
        examples=len(examples),
        words=int(size * len(examples) / 5),
        classes=classes,
        multi_label=examples.multi_label,
        pairs=examples.pairs is not None,
        supporting_facts=max(map(len, examples.supporting_facts or [()])),
    )


def weigh_labels(
    class_weight: str | Mapping[str, float] | None,
    counts: Mapping[str, int],
    examples: Examples,
) -> np.ndarray:
    """Each label's weight in the loss."""
    totals = np.array(list(counts.values()), "float32")
    if isinstance(class_weight, str):
        if examples.multi_label:
            # The full ratio of absent to present would run into the thousands.
            return np.sqrt(np.maximum(len(examples) - totals, 1) / totals)
        return totals.mean() / totals
    class_weight = class_weight or {}
    for label in class_weight.keys() - counts.keys():
        raise UserError(f"class_weight names {label!r}, which is not a label here.")
    return np.array([class_weight.get(label, 1) for label in counts], "float32")


def targets_of(
    examples: Examples, labels: list[str], label_weights: np.ndarray
) -> dict[str, np.ndarray]:
    """The per-example arrays that an output layer's loss reads."""
    assert examples.labels is not None
    if examples.multi_label:
        classes = label_matrix(examples.labels, labels).astype("float32")
        weights = np.ones(len(examples), "float32")
    else:
        column = {label: index for index, label in enumerate(labels)}
        classes = np.array([column[row[0]] for row in examples.labels], "int32")
        weights = label_weights[classes]
    targets = {"labels": classes, "weights": weights}
    if examples.supporting_facts is not None:
        facts = [np.array(row, "int32") + 1 for row in examples.supporting_facts]
        ragged = TokenIds.from_lengths(
            np.concatenate(facts), np.array([*map(len, facts)])
        )
        targets["supporting_facts"] = ragged.padded() - 1
    return targets


@dataclasses.dataclass(frozen=True)
class Prepared:
    """An untrained model, its examples as arrays, and each label's weight."""

    model: TextClassifier
    data: Encoded
    label_weights: np.ndarray


def prepare(
    examples: Examples, architecture: Architecture, settings: Settings
) -> Prepared:
    """Tokenise `examples` once, and build the model around their vocabulary."""
    keras.utils.set_random_seed(settings.training.seed)
    counts = count_labels(examples)
    label_weights = weigh_labels(settings.training.class_weight, counts, examples)
    columns = examples.text_columns()
    corpus = Corpus.of(itertools.chain(*columns), settings.text["max_bytes"])
    report_cut(corpus.cut, corpus.max_bytes)
    vectorizer = architecture.make_vectorizer(corpus, **settings.text)

    arguments: dict[str, Any] = dict(settings.model)
    if arguments.get("vectors") is not None:
        arguments["vectors"] = vectors = WordVectors.load(arguments["vectors"])
        vectors.extend_vocabulary(vectorizer, settings.training.vector_words)
    ids = [vectorizer.encode(corpus)]
    if len(columns) > 1:
        ids = [ids[0].take(rows) for rows in np.arange(len(ids[0])).reshape(2, -1)]

    from_data = {
        "multi_label": examples.multi_label,
        "pairs": examples.pairs is not None,
        "label_counts": list(counts.values()),
        "corpus": ids[0],
    }
    wanted = keywords(architecture.build)
    arguments |= {name: value for name, value in from_data.items() if name in wanted}
    model = architecture.build(vectorizer, list(counts), **arguments)
    targets = targets_of(examples, model.labels, label_weights)
    return Prepared(model, Encoded(ids, targets), label_weights)
