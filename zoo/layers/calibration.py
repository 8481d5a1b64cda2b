"""The head: logits to probabilities that can be taken at their word."""

import functools
from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import ops

from zoo.layers.configurable import ConfigurableLayer
from zoo.primitives import Tensor, gather
from zoo.text.vocabulary import UNKNOWN_ID

# Enough to keep the order of the labels.
_LEAST_TRUST = 0.01


class Calibration(ConfigurableLayer):
    """Softmax or sigmoid of `logits * scale + shift`; the trainer fits both.

    Validation data says nothing about texts unlike it. So a text with a smaller
    share of known words than `familiar_share` is drawn towards indifference:
    equal probabilities, or for a multi-label task, no label.

    Args:
        num_classes: The number of labels.
        vocabulary_size: Ids from here up are not words.
        punctuation: Nor are these ids.
        multi_label: Whether each label has its own sigmoid.
        unknown_id: The id of an unknown word.
    """

    def __init__(
        self,
        num_classes: int,
        vocabulary_size: int,
        punctuation: Sequence[int],
        multi_label: bool,
        unknown_id: int = UNKNOWN_ID,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.num_classes = num_classes
        self.vocabulary_size = vocabulary_size
        self.multi_label = multi_label
        self.unknown_id = unknown_id
        self.punctuation = tuple(punctuation)
        self._is_word = np.ones(vocabulary_size + 1, "int8")
        self._is_word[[0, *punctuation, vocabulary_size]] = 0
        fixed = functools.partial(self.add_weight, trainable=False)
        self.scale = fixed((), "ones", name="scale")
        self.shift = fixed((num_classes,), "zeros", name="shift")
        self.familiar_share = fixed((), "zeros", name="familiar_share")
        self.built = True

    def _trust(self, ids: Tensor) -> Tensor:
        """`[texts, 1]`, from `_LEAST_TRUST` to 1."""
        is_word = gather(self._is_word, ops.minimum(ids, self.vocabulary_size))
        total, unknown = (
            ops.sum(ops.cast(flags, "float32"), axis=1, keepdims=True)
            for flags in (is_word, ops.equal(ids, self.unknown_id))
        )
        known = total - unknown
        share = (known + 1e-6) / (ops.maximum(total, 1) * self.familiar_share + 1e-6)
        return ops.clip(share * share, _LEAST_TRUST, 1.0)

    def call(self, logits: Tensor, ids: Tensor) -> Tensor:
        logits = logits * self.scale + self.shift
        if self.multi_label:
            return ops.sigmoid(logits) * self._trust(ids)
        return ops.softmax(logits * self._trust(ids))

    def compute_output_spec(self, logits: Tensor, ids: Tensor) -> Tensor:
        return keras.KerasTensor(logits.shape)
