"""`zoo.distill`: a small model that learns from a large one."""

import os
from typing import Any

import keras

from zoo.data.examples import Examples
from zoo.data.reading import ReadOptions, stream_texts
from zoo.models.classifier import TextClassifier
from zoo.predictor import Predictor
from zoo.training.api import train
from zoo.training.teaching import Teacher


def distill(
    teacher: Predictor | str | os.PathLike[str],
    data: Any,
    model: str = "fasttext",
    *,
    unlabelled: Any = None,
    copies: int | None = None,
    temperature: float = Teacher.temperature,
    **arguments: Any,
) -> TextClassifier:
    """Train a student on a teacher's soft labels.

    Args:
        teacher: A classifier, the path of a `model.keras`, or `export.load`'s result.
        data: Labelled texts, as for `train`.
        model: The student's architecture.
        unlabelled: A file or a list of more texts for the teacher to label.
        copies: Augmented copies of each labelled text; by default more for less data.
        temperature: Above 1, softens the teacher's probabilities.
        **arguments: Those of `train`. `max_size` is 2 MB unless given.
    """
    loaded: Any = teacher
    if isinstance(teacher, str | os.PathLike):
        loaded = keras.models.load_model(teacher)
    more = None
    if unlabelled is not None:
        options = ReadOptions(encoding=arguments.get("encoding"))
        chunks = stream_texts(unlabelled, options, known_labels=loaded.info.labels)
        more = Examples(
            [text for chunk in chunks for text in chunk.texts if text.strip()]
        )
    arguments.setdefault("multi_label", loaded.info.multi_label)
    return train(
        data, model, teacher=Teacher(loaded, more, copies, temperature), **arguments
    )
