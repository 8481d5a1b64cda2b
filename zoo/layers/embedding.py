"""Word vectors, looked up once for each distinct word of a batch."""

from typing import Any

import keras
import numpy as np
from keras import ops

from zoo.layers.configurable import ConfigurableLayer
from zoo.primitives import Tensor, distinct, gather
from zoo.text.vocabulary import UNKNOWN_ID


class WordEmbedding(ConfigurableLayer):
    """`[texts, length]` ids to `(vectors, index)`.

    `vectors` is `[distinct, embedding_dim]`, and `vectors[index]` is the usual
    embedding. Later layers project `vectors` first and index afterwards, so their
    matrix products cost one row a distinct word. `index` is 0 exactly at padding,
    whose vector is zero.

    Args:
        vocabulary_size: The number of rows.
        embedding_dim: The length of each vector.
        scale: Rows start uniform within this distance of zero.
        frozen_channel: Add a second table that is never trained.
        word_dropout: The share of words that training reads as unknown.
    """

    def __init__(
        self,
        vocabulary_size: int,
        embedding_dim: int,
        scale: float = 0.05,
        frozen_channel: bool = False,
        word_dropout: float = 0.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.vocabulary_size = vocabulary_size
        self.embedding_dim = embedding_dim
        self.scale = scale
        self.frozen_channel = frozen_channel
        self.word_dropout = word_dropout
        self._seeds = keras.random.SeedGenerator()
        shape = (vocabulary_size, embedding_dim)
        uniform = keras.initializers.RandomUniform(-scale, scale)
        self.embeddings = self.add_weight(shape, uniform, name="embeddings")
        if frozen_channel:
            self.frozen = self.add_weight(
                shape, "zeros", trainable=False, name="frozen"
            )
        self.built = True

    def start_from(self, table: np.ndarray) -> None:
        """Set every channel to `[vocabulary_size, embedding_dim]` vectors."""
        for channel in self.weights:
            channel.assign(table)

    def call(self, ids: Tensor, training: bool = False) -> tuple[Tensor, Tensor]:
        if training and self.word_dropout:
            draws = keras.random.uniform(ops.shape(ids), seed=self._seeds)
            ids = ops.where(
                draws < self.word_dropout, ops.minimum(ids, UNKNOWN_ID), ids
            )
        words, index = distinct(ops.pad(ops.reshape(ids, [-1]), [[1, 0]]))
        vectors = gather(self.embeddings, words)
        if self.frozen_channel:
            vectors += gather(self.frozen, words)
        vectors *= ops.cast(ops.minimum(words, 1), vectors.dtype)[:, None]
        return vectors, ops.reshape(index[1:], ops.shape(ids)) * ops.minimum(ids, 1)

    def compute_output_spec(
        self, ids: Tensor, training: bool = False
    ) -> tuple[Tensor, Tensor]:
        vectors = keras.KerasTensor((None, self.embedding_dim))
        return vectors, keras.KerasTensor(ids.shape, "int32")
