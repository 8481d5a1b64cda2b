"""The head: logits to probabilities that can be taken at their word."""

import functools
import unicodedata
from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
import regex
from keras import ops

from zoo.layers.configurable import ConfigurableLayer
from zoo.layers.outputs import log_sigmoid
from zoo.primitives import Tensor, gather

_WEIGHTS_IN_FORMAT_1 = 3
# Enough to keep the order of the labels.
_LEAST_TRUST = 0.01
# WordPiece has no unknown words to speak of: it spells them in scraps.
_UNFAMILIAR = regex.compile(r"\[UNK\]|##\p{L}{1,2}")


class Calibration(ConfigurableLayer):
    """Softmax or sigmoid of `logits * scale + shift`; the trainer fits both.

    A multi-label model's logits first follow a `curve` of three numbers. They span
    a wider range than the odds do, so their slope is less by `bend` above a `knee`.
    And a label is less likely beside a strong one, so each loses a share, `rivalry`,
    of the highest.

    Validation data says nothing about texts unlike it. So a text with a smaller
    share of known words than `familiar_share` is drawn towards indifference:
    equal probabilities, or for a multi-label task, no label.

    Args:
        num_classes: The number of labels.
        multi_label: Whether each label has its own sigmoid.
        vocabulary_size: Ids from here up are not words.
        punctuation: Nor are these ids.
        unfamiliar: These ids are words that the model does not know.
    """

    def __init__(
        self,
        num_classes: int,
        multi_label: bool,
        vocabulary_size: int,
        punctuation: Sequence[int],
        unfamiliar: Sequence[int],
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.num_classes = num_classes
        self.multi_label = multi_label
        self.vocabulary_size = vocabulary_size
        self.punctuation = tuple(punctuation)
        self.unfamiliar = tuple(unfamiliar)
        # 1 for a known word, -1 for an unknown one, 0 for anything else.
        self._signs = np.ones(vocabulary_size + 1, "int8")
        self._signs[[0, *punctuation, vocabulary_size]] = 0
        self._signs[list(unfamiliar)] = -1
        fixed = functools.partial(self.add_weight, trainable=False)
        self.scale = fixed((), "ones", name="scale")
        self.shift = fixed((num_classes,), "zeros", name="shift")
        self.familiar_share = fixed((), "zeros", name="familiar_share")
        if multi_label:
            self.curve = fixed((3,), "zeros", name="curve")
        self.built = True

    def load_own_variables(self, store: Any) -> None:
        # Format 1 has no `curve`, which then stays at zero.
        count = max(len(store.keys()), _WEIGHTS_IN_FORMAT_1)
        for place, variable in enumerate(self.weights[:count]):
            variable.assign(store[str(place)])

    @classmethod
    def for_tokens(cls, tokens: Sequence[str], **kwargs: Any) -> Calibration:
        """The layer for a vocabulary."""
        short = [(i, token) for i, token in enumerate(tokens) if len(token) == 1]
        marked = [(i, t) for i, t in enumerate(tokens) if t.startswith(("[", "#"))]
        return cls(
            vocabulary_size=len(tokens),
            punctuation=[i for i, t in short if unicodedata.category(t)[0] == "P"],
            unfamiliar=[i for i, token in marked if _UNFAMILIAR.fullmatch(token)],
            **kwargs,
        )

    def known_share(self, ids: Tensor) -> Tensor:
        """`[texts, 1]`: the share of each text's words that are known; 0 for none."""
        signs = gather(self._signs, ops.minimum(ids, self.vocabulary_size))
        signs = ops.cast(signs, "float32")
        known = ops.sum(ops.relu(signs), axis=1, keepdims=True)
        return known / ops.maximum(ops.sum(ops.abs(signs), axis=1, keepdims=True), 1)

    def scaled(self, logits: Tensor) -> Tensor:
        """The calibrated logits of a familiar text."""
        if self.multi_label:
            bend, knee, rivalry = ops.unstack(self.curve, 3)
            logits = logits + bend * log_sigmoid(knee - logits)
            logits -= rivalry * ops.max(logits, axis=1, keepdims=True)
        return logits * self.scale + self.shift

    def call(self, logits: Tensor, ids: Tensor) -> Tensor:
        # Trust falls from all at the familiar share to none at half of it.
        shortfall = self.familiar_share - self.known_share(ids)
        slope = 2 / ops.maximum(self.familiar_share, _LEAST_TRUST)
        trust = ops.clip(1 - shortfall * slope, _LEAST_TRUST, 1.0)
        logits = self.scaled(logits)
        if self.multi_label:
            return ops.sigmoid(logits) * trust
        return ops.softmax(logits * trust)

    def compute_output_spec(self, logits: Tensor, ids: Tensor) -> Tensor:
        return keras.KerasTensor(logits.shape)
