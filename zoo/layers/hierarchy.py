"""HAN's encoder: words into sentences, and sentences into a document."""

from typing import Any

import keras
from keras import ops

from zoo.layers.configurable import ConfigurableLayer
from zoo.layers.packing import Groups, leading, text_lengths, text_mask, widest
from zoo.layers.recurrence import Recurrence
from zoo.primitives import Tensor


class GroupPooling(ConfigurableLayer):
    """Attention, the mean or the maximum over each group of positions.

    Args:
        input_dim: The length of the states, and of the context vector.
        pooling: `"attention"`, `"mean"` or `"max"`.
    """

    def __init__(self, input_dim: int, pooling: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.input_dim = input_dim
        self.pooling = pooling
        if pooling == "attention":
            self.kernel = self.add_weight((input_dim, input_dim), name="kernel")
            self.bias = self.add_weight((input_dim,), "zeros", name="bias")
            self.context = self.add_weight((input_dim, 1), name="context")
        self.built = True

    def pool(self, states: Tensor, groups: Groups) -> tuple[Tensor, Tensor]:
        """`[groups, input_dim]`, and each position's weight in its group."""
        states = ops.reshape(states, [-1, self.input_dim])
        if self.pooling == "attention":
            keys = ops.tanh(ops.matmul(states, self.kernel) + self.bias)
            scores = ops.reshape(ops.matmul(keys, self.context), [-1])
        else:
            scores = ops.zeros(ops.shape(states)[:1])
        weights = groups.softmax(scores)
        if self.pooling == "max":
            # No GRU state is below -1, so this only tames groups that are empty.
            return ops.maximum(groups.max(states), -1.0), weights
        return groups.sum(states * weights[:, None]), weights


class Hierarchy(ConfigurableLayer):
    """A `WordEmbedding`'s output and `SentenceNumbers` to document vectors.

    Also returns `[texts, length]` word weights and `[texts, sentences]` sentence
    weights. The word GRU runs along the whole document and restarts at each
    sentence, so there is no grid of sentences by words to pad.

    Args:
        embedding_dim: The length of word vectors.
        units: The length of each GRU direction's state.
        pooling: As in `GroupPooling`, at both levels.
    """

    def __init__(
        self, embedding_dim: int, units: int, pooling: str, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.embedding_dim = embedding_dim
        self.units = units
        self.pooling = pooling
        self.word_gru = Recurrence(embedding_dim, units, "gru", 2, name="word_gru")
        self.word_pooling = GroupPooling(2 * units, pooling, name="word_pooling")
        self.sentence_gru = Recurrence(2 * units, units, "gru", 2, name="sentence_gru")
        self.sentence_pooling = GroupPooling(
            2 * units, pooling, name="sentence_pooling"
        )
        self.built = True

    def call(
        self, vectors: Tensor, index: Tensor, numbers: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        texts, length = ops.shape(index)
        counts = numbers[:, -1] + 1
        most = widest(counts, length)
        firsts = ops.arange(texts, dtype="int32")[:, None] * most

        states = self.word_gru(vectors, index, text_lengths(index), segments=numbers)
        words = Groups.of_grid(text_mask(index), firsts + numbers, texts * most)
        sentences, word_weights = self.word_pooling.pool(states, words)

        slots = firsts + ops.arange(most, dtype="int32")  # [texts, most]
        states = self.sentence_gru(sentences, slots, counts)
        documents, sentence_weights = self.sentence_pooling.pool(
            states, Groups.of_rows(leading(counts, most))
        )
        return (
            documents,
            ops.reshape(word_weights, [texts, length]),
            ops.reshape(sentence_weights, [texts, most]),
        )

    def compute_output_spec(
        self, vectors: Tensor, index: Tensor, numbers: Tensor
    ) -> tuple[Tensor, ...]:
        widths = (2 * self.units, None, None)
        return tuple(keras.KerasTensor((index.shape[0], width)) for width in widths)
