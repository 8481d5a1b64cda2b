"""What travels with the weights in every artifact. Imports no TensorFlow."""

import dataclasses
import json

import numpy as np

from zoo.errors import UserError

# How an app feeds and reads an export.
FORMAT_VERSION = 1
# The layers, arguments and weights of a `.keras` file.
KERAS_FORMAT_VERSION = 2
INPUT_NAMES = ("text", "text_pair")


def check_format(version: int, *, of_keras_file: bool = False) -> None:
    """Refuse a model from a later release."""
    newest = KERAS_FORMAT_VERSION if of_keras_file else FORMAT_VERSION
    if version > newest:
        raise UserError(
            f"This model has format {version}, and this release reads formats up to "
            f"{newest}. Upgrade keras-text-zoo."
        )


@dataclasses.dataclass(frozen=True)
class ModelInfo:
    """How to feed a model and read its probabilities.

    Attributes:
        architecture: Its name in the registry.
        labels: The name of each column of probabilities.
        multi_label: Whether a text may have any number of labels.
        thresholds: If `multi_label`, the probability at which each label applies.
        min_score: The lowest score that had 95% precision on validation data.
        inputs: The names of its text inputs.
        max_bytes: How much of each text it reads.
        format_version: The version of the exports' signatures and of these fields.
    """

    architecture: str
    labels: list[str]
    multi_label: bool
    thresholds: list[float] | None
    min_score: float | None
    inputs: list[str]
    max_bytes: int
    format_version: int = FORMAT_VERSION

    def to_json(self) -> bytes:
        """The output of an export's `zoo_info` signature."""
        return json.dumps(dataclasses.asdict(self), ensure_ascii=False).encode()

    @classmethod
    def from_json(cls, data: bytes) -> ModelInfo:
        """Undo `to_json`."""
        fields = json.loads(data)
        check_format(fields["format_version"])
        return cls(**fields)

    def decide(self, probabilities: np.ndarray) -> np.ndarray:
        """`[texts, labels]` booleans: the labels that each text is given."""
        if self.multi_label:
            return probabilities >= np.array(self.thresholds, "float32")
        return np.arange(len(self.labels)) == probabilities.argmax(axis=1)[:, None]
