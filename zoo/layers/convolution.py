"""Wide convolution with max-over-time pooling."""

import functools
import itertools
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

    def _tables(self, responses: Tensor) -> Iterator[tuple[Tensor, int, int]]:
        """For each width: a `[distinct * stride, maps]` table, its stride, and the row
        of the width's first place. Equal groups share one, which saves a copy."""
        if len(set(self.feature_maps)) == 1:
            table = ops.reshape(responses, [-1, self.feature_maps[0]])
            for first in itertools.accumulate(self.widths[:-1], initial=0):
                yield table, sum(self.widths), first
            return
        ends = np.cumsum(np.multiply(self.widths, self.feature_maps))
        parts = ops.split(responses, ends[:-1].tolist(), axis=1)
        for part, width, maps in zip(
            parts, self.widths, self.feature_maps, strict=True
        ):
            yield ops.reshape(part, [-1, maps]), width, 0

    def call(self, responses: Tensor, index: Tensor, training: bool = False) -> Tensor:
        lengths = text_lengths(index)
        pooled = []
        tables = self._tables(responses)
        for width, (table, stride, first) in zip(self.widths, tables, strict=True):
            padded = ops.pad(index, [[0, 0], [width - 1, width - 1]])
            starts, windows = pack(leading(lengths + (width - 1), ops.shape(padded)[1]))
            words = ops.pad(ops.reshape(padded, [-1]), [[0, width]]) * stride + first
            pooled.append(_best_windows(table, words, starts, windows, width, training))
        pooled = ops.concatenate(pooled, axis=1)
        return keras.activations.get(self.activation)(pooled + self.bias)

    def compute_output_spec(
        self, responses: Tensor, index: Tensor, training: bool = False
    ) -> Tensor:
        return keras.KerasTensor((index.shape[0], sum(self.feature_maps)))
