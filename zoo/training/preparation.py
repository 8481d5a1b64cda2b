"""From examples to a fresh model and the arrays that fit it."""

import dataclasses
import functools
import operator
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

import keras
import numpy as np
from scipy import sparse

from zoo.data.examples import Examples
from zoo.errors import UserError
from zoo.evaluation.metrics import label_matrix, label_places
from zoo.models.architecture import Architecture, DataProfile
from zoo.models.classifier import TextClassifier
from zoo.predictor import report_cut
from zoo.text.chunks import Corpus
from zoo.text.token_ids import TokenIds
from zoo.text.word_vectors import WordVectors
from zoo.training.batching import Encoded
from zoo.training.settings import Settings, keywords
from zoo.training.teaching import Teacher

_WORDY = re.compile(r"[^\W\d_]{2}")


def count_labels(examples: Examples) -> dict[str, int]:
    """How often each label occurs, in sorted order."""
    if examples.labels is None:
        raise UserError("Training needs labelled texts.")
    counts = Counter(label for row in examples.labels for label in row)
    if len(counts) < (1 if examples.multi_label else 2):
        found = f"only the label {next(iter(counts))!r}" if counts else "no labels"
        raise UserError(f"The data has {found}; training needs at least two.")
    return dict(sorted(counts.items()))


def label_names(examples: Examples) -> Examples:
    """Each label that is made of words, as a text. Tags are often words of theirs."""
    names = [name for name in count_labels(examples) if _WORDY.search(name)]
    texts = [name.replace("-", " ").replace("_", " ") for name in names]
    return dataclasses.replace(
        examples,
        texts=texts,
        labels=[(name,) for name in names],
        pairs=examples.pairs and [""] * len(names),
        supporting_facts=examples.supporting_facts and [()] * len(names),
    )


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
) -> dict[str, Any]:
    """The per-example arrays that an output layer's loss reads."""
    assert examples.labels is not None
    if examples.multi_label:
        places = label_places(examples.labels, labels)
        ones = np.ones(len(places[0]), bool)
        shape = (len(examples), len(labels))
        classes = sparse.csr_array((ones, places), shape).astype("float32")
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
    """An untrained model, its examples as arrays, and each label's weight.

    Attributes:
        model: The classifier.
        data: The training examples.
        validation_ids: Each text input of the validation examples.
        everything: With `refit`, the training and validation examples together.
        label_weights: Each label's weight in the loss.
    """

    model: TextClassifier
    data: Encoded
    validation_ids: list[TokenIds]
    everything: Encoded
    label_weights: np.ndarray


def _by_input(ids: TokenIds, inputs: int) -> list[TokenIds]:
    """Undo the chaining of each input's texts into one corpus."""
    count = len(ids) // inputs
    return [ids.take(slice(at, at + count)) for at in range(0, len(ids), count)]


def prepare(
    examples: Examples,
    validation: Examples,
    architecture: Architecture,
    settings: Settings,
    teacher: Teacher | None = None,
) -> Prepared:
    """Tokenise once, and build the model around the vocabulary of what it will fit."""
    keras.utils.set_random_seed(settings.training.seed)
    refit = settings.training.refit
    if teacher:
        examples, soft_labels = teacher.label(examples, settings.training.seed)
        validation = dataclasses.replace(validation, supporting_facts=None)
    fitted = examples + validation if refit else examples
    counts = count_labels(fitted)
    if teacher:
        counts = {
            label: counts.get(label, 1) for label in sorted(teacher.model.info.labels)
        }
    label_weights = weigh_labels(settings.training.class_weight, counts, fitted)
    columns = fitted.text_columns()
    corpus = Corpus.of(
        functools.reduce(operator.add, columns), settings.text["max_bytes"]
    )
    report_cut(corpus.cut, corpus.max_bytes)
    vectorizer = architecture.make_vectorizer(corpus, **settings.text)

    arguments: dict[str, Any] = dict(settings.model)
    if arguments.get("vectors") is not None:
        arguments["vectors"] = vectors = WordVectors.load(arguments["vectors"])
        vectors.extend_vocabulary(vectorizer, settings.training.vector_words)
    elif teacher and "vectors" in arguments and arguments.get("variant") is None:
        words = vectorizer.get_vocabulary(include_special_tokens=False)
        arguments["vectors"] = teacher.word_vectors(words, arguments["embedding_dim"])
    ids = _by_input(vectorizer.encode(corpus), len(columns))

    from_data = {
        "multi_label": examples.multi_label,
        "pairs": examples.pairs is not None,
        "label_counts": list(counts.values()),
        "corpus": ids[0],
    }
    wanted = keywords(architecture.build)
    arguments |= {name: value for name, value in from_data.items() if name in wanted}
    model = architecture.build(vectorizer, list(counts), **arguments)

    targets = targets_of(fitted, model.labels, label_weights)
    if teacher:
        targets["labels"] = label_matrix(fitted.labels or [], model.labels).astype(
            "float32"
        )
        targets["labels"][: len(examples)] = soft_labels
    data = everything = Encoded(ids, targets)
    if refit:
        data = everything.take(slice(len(examples)))
        held_out = everything.take(slice(len(examples), None)).ids
    else:
        held_out = [vectorizer.encode(c) for c in validation.text_columns() if c]
    return Prepared(model, data, held_out, everything, label_weights)
