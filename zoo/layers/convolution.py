"""Wide convolution with max-over-time pooling."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import keras
import numpy as np
from keras import ops

from zoo.layers.configurable import ConfigurableLayer
from zoo.layers.packing import Groups, leading, pack, text_lengths
from zoo.primitives import Tensor, gather, run_maxima
from zoo.sparse_products import chosen_products


class _Windows(NamedTuple):
    """Every window of one width that touches a token.

    Attributes:
        words: `[positions]`, the texts end to end with padding between them.
        starts: `[windows]`, where each begins in `words`.
        texts: The text of each window.
        width: The words in each.
    """

    words: Tensor
    starts: Tensor
    texts: Groups
    width: int

    def sums(self, table: Tensor, stride: int, first: int) -> Tensor:
        """`[windows, maps]`, where `table[word * stride + first + place]` is what a
        word adds from a place."""
        rows = self.words * stride + first
        parts = (
            gather(table, gather(rows, self.starts + place) + place)
            for place in range(self.width)
        )
        return functools.reduce(ops.add, parts)

    def winning_words(self, sums: Tensor) -> Tensor:
        """`[width * maps, texts]`: the words of each filter's best window."""
        peaks = run_maxima(sums, *self.texts)
        is_peak = ops.equal(sums, gather(peaks, ops.maximum(self.texts.ids, 0)))
        starts = ops.cast(is_peak, "int32") * self.starts[:, None]
        winners = ops.transpose(run_maxima(starts, *self.texts))
        places = [winners + place for place in range(self.width)]
        return gather(self.words, ops.concatenate(places))


class WindowMax(ConfigurableLayer):
    """Each filter's activation at its best window, over windows that touch a token.

    Takes `vectors`, `[distinct, embedding_dim]`, and `index`, `[texts, length]`, into
    them. The output is `[texts, sum(maps)]` and does not depend on padding.

    Args:
        widths: The width of each group of filters.
        feature_maps: The number of filters in each group.
        activation: Must not decrease, since it is applied after pooling.
        embedding_dim: Without it there is no kernel, and `vectors` are already the
            responses, `[distinct, sum(width * maps)]`: what each word adds to each
            filter from each place in its window.
    """

    def __init__(
        self,
        widths: Sequence[int],
        feature_maps: Sequence[int],
        activation: str = "relu",
        embedding_dim: int | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.widths = tuple(widths)
        self.feature_maps = tuple(feature_maps)
        self.activation = activation
        self.embedding_dim = embedding_dim
        self.bias = self.add_weight((sum(feature_maps),), "zeros", name="bias")
        if embedding_dim:
            shape = (embedding_dim, int(np.dot(widths, feature_maps)))
            self.kernel = self.add_weight(shape, "glorot_uniform", name="kernel")
        self.built = True

    def _by_width(self, columns: Tensor, axis: int) -> list[Tensor]:
        ends = np.cumsum(np.multiply(self.widths, self.feature_maps))
        # Keras cannot split at no places, but can into one part.
        return ops.split(columns, ends[:-1].tolist() or 1, axis=axis)

    def _tables(self, responses: Tensor) -> Iterator[tuple[Tensor, int, int]]:
        """For each width: a `[distinct * stride, maps]` table, its stride, and the row
        of the width's first place. Equal groups share one, which saves a copy."""
        if len(set(self.feature_maps)) == 1:
            table = ops.reshape(responses, [-1, self.feature_maps[0]])
            for first in itertools.accumulate(self.widths[:-1], initial=0):
                yield table, sum(self.widths), first
            return
        parts = self._by_width(responses, axis=1)
        for part, width, maps in zip(
            parts, self.widths, self.feature_maps, strict=True
        ):
            yield ops.reshape(part, [-1, maps]), width, 0

    def _windows(self, index: Tensor) -> Iterator[_Windows]:
        lengths = text_lengths(index)
        for width in self.widths:
            padded = ops.pad(index, [[0, 0], [width - 1, width - 1]])
            starts, texts = pack(leading(lengths + (width - 1), ops.shape(padded)[1]))
            words = ops.pad(ops.reshape(padded, [-1]), [[0, width]])
            yield _Windows(words, starts, texts, width)

    def _sum_again(self, responses: Tensor, words: Tensor, factors: Any) -> list:
        """The peaks once more, with a gradient that visits only their windows."""
        parts = self._by_width(chosen_products(responses, words, factors), axis=0)
        return [
            ops.transpose(ops.sum(ops.reshape(part, [width, maps, -1]), axis=0))
            for part, width, maps in zip(
                parts, self.widths, self.feature_maps, strict=True
            )
        ]

    def call(self, vectors: Tensor, index: Tensor, training: bool = False) -> Tensor:
        factors, responses = None, vectors
        if self.embedding_dim:
            factors = vectors, ops.convert_to_tensor(self.kernel)
            responses = ops.matmul(*factors)
        tables = zip(self._windows(index), self._tables(responses), strict=True)
        summed = [(windows, windows.sums(*table)) for windows, table in tables]
        if training:
            words = [windows.winning_words(sums) for windows, sums in summed]
            peaks = self._sum_again(responses, ops.concatenate(words), factors)
        else:
            peaks = [run_maxima(sums, *windows.texts) for windows, sums in summed]
        pooled = ops.concatenate(peaks, axis=1)
        return keras.activations.get(self.activation)(pooled + self.bias)

    def compute_output_spec(
        self, vectors: Tensor, index: Tensor, training: bool = False
    ) -> Tensor:
        return keras.KerasTensor((index.shape[0], sum(self.feature_maps)))
