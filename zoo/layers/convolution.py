"""Wide convolution with max-over-time pooling."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

import keras
import numpy as np
from keras import ops

from zoo.layers.configurable import ConfigurableLayer
from zoo.layers.packing import Groups, leading, pack, text_lengths
from zoo.primitives import Tensor, gather


def _best_windows(
    table: Tensor,
    words: Tensor,
    starts: Tensor,
    windows: Groups,
    width: int,
    training: bool,
) -> Tensor:
    """`[texts, maps]`: the largest sum of `table[words[start + place] + place]`."""

    def rows(starts: Tensor) -> Iterator[Tensor]:
        return (gather(words, starts + place) + place for place in range(width))

    sums = functools.reduce(ops.add, (gather(table, row) for row in rows(starts)))
    peaks = windows.max(sums)
    if not training:
        return peaks
    # Summing the winners again gives the same values, and a gradient that visits
    # one window for each filter and not all of them.
    is_peak = ops.equal(sums, gather(peaks, ops.maximum(windows.ids, 0)))
    winners = windows.max(ops.cast(is_peak, "int32") * starts[:, None])
    maps, cells = table.shape[1], ops.reshape(table, [-1])
    chosen = ops.stack(list(rows(winners))) * maps + np.arange(maps, dtype="int32")
    return ops.sum(gather(cells, chosen), axis=0)


class WindowMax(ConfigurableLayer):
    """Each filter's activation at its best window, over windows that touch a token.

    Takes `responses`, `[distinct, sum(width * maps)]`: what each distinct word adds
    to each filter from each place in its window; and `index`, `[texts, length]`,
    into them. The output is `[texts, sum(maps)]` and does not depend on padding.

    Args:
        widths: The width of each group of filters.
        feature_maps: The number of filters in each group.
        activation: Must not decrease, since it is applied after pooling.
    """

    def __init__(
        self,
        widths: Sequence[int],
        feature_maps: Sequence[int],
        activation: str = "relu",
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.widths = tuple(widths)
        self.feature_maps = tuple(feature_maps)
        self.activation = activation
        self.bias = self.add_weight((sum(feature_maps),), "zeros", name="bias")
        self.built = True

    def call(self, responses: Tensor, index: Tensor, training: bool = False) -> Tensor:
        lengths = text_lengths(index)
        ends = np.cumsum(np.multiply(self.widths, self.feature_maps))
        tables = (
            ops.split(responses, ends[:-1].tolist(), axis=1)
            if ends[1:].any()
            else [responses]
        )
        pooled = []
        for width, maps, table in zip(
            self.widths, self.feature_maps, tables, strict=True
        ):
            table = ops.reshape(table, [-1, maps])  # [distinct * width, maps]
            padded = ops.pad(index, [[0, 0], [width - 1, width - 1]]) * width
            starts, windows = pack(leading(lengths + (width - 1), ops.shape(padded)[1]))
            words = ops.pad(ops.reshape(padded, [-1]), [[0, width]])
            pooled.append(_best_windows(table, words, starts, windows, width, training))
        pooled = ops.concatenate(pooled, axis=1)
        return keras.activations.get(self.activation)(pooled + self.bias)

    def compute_output_spec(
        self, responses: Tensor, index: Tensor, training: bool = False
    ) -> Tensor:
        return keras.KerasTensor((index.shape[0], sum(self.feature_maps)))
