"""RCNN's encoder: each word between its two contexts, max-pooled."""

from typing import Any

import keras
from keras import ops

from zoo.layers.configurable import ConfigurableLayer
from zoo.layers.packing import Groups, text_lengths, text_mask
from zoo.layers.recurrence import Recurrence
from zoo.primitives import Tensor, gather


class ContextPooling(ConfigurableLayer):
    """A `WordEmbedding`'s output to `max_i tanh(W [left_i; word_i; right_i] + b)`.

    Args:
        embedding_dim: The length of word vectors.
        context_dim: The length of each context.
        hidden_dim: The length of the output.
        cell: The contexts' `Recurrence` cell.
    """

    def __init__(
        self,
        embedding_dim: int,
        context_dim: int,
        hidden_dim: int,
        cell: str,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.embedding_dim = embedding_dim
        self.context_dim = context_dim
        self.hidden_dim = hidden_dim
        self.cell = cell
        self.contexts = Recurrence(
            embedding_dim, context_dim, cell, 2, exclusive=True, name="contexts"
        )
        self.context_kernel = self.add_weight(
            (2 * context_dim, hidden_dim), name="context_kernel"
        )
        self.word_kernel = self.add_weight(
            (embedding_dim, hidden_dim), name="word_kernel"
        )
        self.bias = self.add_weight((hidden_dim,), "zeros", name="bias")
        self.built = True

    def call(self, vectors: Tensor, index: Tensor) -> Tensor:
        contexts = self.contexts(vectors, index, text_lengths(index))
        contexts = ops.reshape(contexts, [-1, 2 * self.context_dim])
        words = gather(ops.matmul(vectors, self.word_kernel), ops.reshape(index, [-1]))
        latent = ops.matmul(contexts, self.context_kernel) + words
        # tanh rises, so it and the bias can wait until after pooling.
        return ops.tanh(Groups.of_rows(text_mask(index)).max(latent) + self.bias)

    def compute_output_spec(self, vectors: Tensor, index: Tensor) -> Tensor:
        return keras.KerasTensor((index.shape[0], self.hidden_dim))
