"""Wide convolution with max-over-time pooling."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import ops

from zoo.layers.configurable import ConfigurableLayer
from zoo.layers.packing import leading, pack, text_lengths
from zoo.primitives import Tensor, gather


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

    def call(self, responses: Tensor, index: Tensor) -> Tensor:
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
            sums = gather(table, gather(words, starts))
            for place in range(1, width):
                sums += gather(table, gather(words, starts + place) + place)
            pooled.append(windows.max(sums))
        pooled = ops.concatenate(pooled, axis=1)
        return keras.activations.get(self.activation)(pooled + self.bias)

    def compute_output_spec(self, responses: Tensor, index: Tensor) -> Tensor:
        return keras.KerasTensor((index.shape[0], sum(self.feature_maps)))
