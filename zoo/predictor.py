"""What a Keras classifier and the runners of its exports all offer."""

from typing import Any, Protocol

import numpy as np

from zoo.console import notify
from zoo.data.examples import Examples
from zoo.errors import UserError
from zoo.model_info import ModelInfo


class Predictor(Protocol):
    """Texts to probabilities."""

    info: ModelInfo

    def predict(self, x: Any) -> np.ndarray:
        """`[texts, labels]`, from a dict with a list for each of `info.inputs`."""


def predict_examples(model: Predictor, examples: Examples) -> np.ndarray:
    """The probabilities of `examples`, which must have the inputs that `model` has."""
    columns = examples.text_columns()
    if len(columns) > len(model.info.inputs):
        raise UserError("This model reads one text, not pairs. Leave out --text-pair.")
    if len(columns) < len(model.info.inputs):
        raise UserError("This model reads pairs of texts. Give --text and --text-pair.")
    return model.predict(dict(zip(model.info.inputs, columns, strict=True)))


def count_cut(examples: Examples, max_bytes: int) -> int:
    """How many texts are longer than a model reads."""
    return sum(
        len(text) * 4 > max_bytes and len(text.encode("utf-8", "ignore")) > max_bytes
        for column in examples.text_columns()
        for text in column
    )


def report_cut(count: int, max_bytes: int) -> None:
    """Say how many texts were cut, if any were."""
    if count:
        notify(f"Texts cut at {max_bytes:,} bytes (the model's max_bytes): {count:,}.")
