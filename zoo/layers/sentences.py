"""Finding sentences in token ids, so that it happens inside every artifact."""

import enum
from collections.abc import Mapping, Sequence
from typing import Any

import keras
import numpy as np
from keras import ops

from zoo.layers.configurable import ConfigurableLayer
from zoo.primitives import Tensor, gather
from zoo.text.vocabulary import SENTENCE_ENDS

_CLOSERS = frozenset("\"')]”’»」』）】")
_TITLES = frozenset(["mr", "mrs", "ms", "dr", "prof", "st", "jr", "sr", "vs"])


class _Role(enum.IntEnum):
    WORD = 0
    TITLE = 1
    LETTER = 2
    NUMBER = 3
    CLOSER = 4
    PERIOD = 5
    END = 6


def _role(token: str) -> _Role:
    if token in SENTENCE_ENDS:
        return _Role.PERIOD if token == "." else _Role.END
    if token in _CLOSERS:
        return _Role.CLOSER
    if token.lower() in _TITLES:
        return _Role.TITLE
    if token.isdecimal():
        return _Role.NUMBER
    is_letter = len(token) == 1 and token.isascii() and token.isalpha()
    return _Role.LETTER if is_letter else _Role.WORD


class SentenceNumbers(ConfigurableLayer):
    """`[texts, length]` ids to each token's sentence, counted from 0.

    A sentence runs to the end of its closing marks and quotes, so none is empty. A
    full stop in "3.5", "e.g." or "Dr." does not end one. Padding has the number of
    the last sentence.

    Args:
        vocabulary_size: The number of ids.
        roles: The ids of each kind of token that matters; see `for_tokens`.
    """

    def __init__(
        self, vocabulary_size: int, roles: Mapping[str, Sequence[int]], **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.vocabulary_size = vocabulary_size
        self.roles = {name: tuple(ids) for name, ids in roles.items()}
        self._table = np.zeros(vocabulary_size, "int8")
        for name, ids in roles.items():
            self._table[list(ids)] = _Role[name]
        self.built = True

    @classmethod
    def for_tokens(cls, tokens: Sequence[str], **kwargs: Any) -> SentenceNumbers:
        """The layer for a vocabulary."""
        roles: dict[str, list[int]] = {}
        for token_id, token in enumerate(tokens):
            if role := _role(token):
                roles.setdefault(role.name, []).append(token_id)
        return cls(len(tokens), roles, **kwargs)

    def call(self, ids: Tensor) -> Tensor:
        length = ops.shape(ids)[1]
        roles = ops.cast(gather(self._table, ids), "int32")
        padded = ops.pad(roles, [[0, 0], [2, 2]])

        def has(offset: int, role: _Role) -> Tensor:
            return ops.equal(padded[:, 2 + offset : 2 + offset + length], int(role))

        def previous(flags: Tensor) -> Tensor:
            return ops.pad(ops.cast(flags, "int32"), [[0, 0], [1, 0]])[:, :-1] > 0

        in_initials = has(-1, _Role.LETTER) & (
            has(-2, _Role.PERIOD) | has(1, _Role.LETTER) & has(2, _Role.PERIOD)
        )
        in_number = has(-1, _Role.NUMBER) & has(1, _Role.NUMBER)
        goes_on = in_initials | in_number | has(-1, _Role.TITLE)
        ends = has(0, _Role.END) | has(0, _Role.PERIOD) & ~goes_on
        for _ in range(2):
            ends |= has(0, _Role.CLOSER) & previous(ends)
        starts = previous(ends) & ~ends & (ids > 0)
        return ops.cumsum(ops.cast(starts, "int32"), axis=1)

    def compute_output_spec(self, ids: Tensor) -> Tensor:
        return keras.KerasTensor(ids.shape, "int32")
