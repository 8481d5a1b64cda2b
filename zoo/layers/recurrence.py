"""The one recurrence: a plain RNN or a GRU, in one or both directions."""

from typing import Any

import keras
import numpy as np
from keras import ops

from zoo.layers.configurable import ConfigurableLayer
from zoo.primitives import Tensor, gather, scan


class Recurrence(ConfigurableLayer):
    """Reads `vectors[index]` along each row; gives `[rows, length, directions * units]`.

    Inputs are projected once for each row of `vectors`. Both directions run in one
    loop, the second on each row reversed within its own length, so no step needs a
    mask. States past a row's length are finite and meaningless.

    The GRU is that of the HAN and DMN papers: its reset gate scales the projected
    state, and it has one bias. The plain cell is `tanh(xW + hU)`, as in RCNN.

    Args:
        input_dim: The length of the input vectors.
        units: The length of each direction's state.
        cell: `"gru"` or `"rnn"`.
        directions: 1, or 2 for forwards and backwards.
        exclusive: Give the state before each input, starting from a learned one.
    """

    def __init__(
        self,
        input_dim: int,
        units: int,
        cell: str = "gru",
        directions: int = 1,
        exclusive: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.input_dim = input_dim
        self.units = units
        self.cell = cell
        self.directions = directions
        self.exclusive = exclusive

        gates = 3 if cell == "gru" else 1
        self._width = gates * units
        spread = keras.initializers.RandomNormal(stddev=(input_dim + units) ** -0.5)
        self.kernel = self.add_weight(
            (input_dim, directions * self._width), spread, name="kernel"
        )
        self.recurrent_kernel = self.add_weight(
            (directions, units, self._width), _rotations, name="recurrent_kernel"
        )
        if cell == "gru":
            self.bias = self.add_weight(
                (directions * self._width,), "zeros", name="bias"
            )
        if exclusive:
            self.start = self.add_weight((directions, 1, units), "zeros", name="start")
        self.built = True

    def project(self, vectors: Tensor) -> Tensor:
        """The part of a step that does not depend on the state."""
        projected = ops.matmul(vectors, self.kernel)
        return projected + self.bias if self.cell == "gru" else projected

    def _advance(self, state: Tensor, inputs: Tensor, kernel: Tensor) -> Tensor:
        recurrent = ops.matmul(state, kernel)
        if self.cell == "rnn":
            return ops.tanh(inputs + recurrent)
        input_z, input_r, input_h = ops.split(inputs, 3, axis=-1)
        state_z, state_r, state_h = ops.split(recurrent, 3, axis=-1)
        candidate = ops.tanh(input_h + ops.sigmoid(input_r + state_r) * state_h)
        return state + ops.sigmoid(input_z + state_z) * (candidate - state)

    def step(self, vectors: Tensor, state: Tensor) -> Tensor:
        """One forward step on `[rows, input_dim]` and `[rows, units]`."""
        return self._advance(state, self.project(vectors), self.recurrent_kernel[0])

    def call(
        self,
        vectors: Tensor,
        index: Tensor,
        lengths: Tensor,
        segments: Tensor | None = None,
        gates: Tensor | None = None,
    ) -> Tensor:
        """Run along each row.

        Args:
            vectors: `[any, input_dim]`.
            index: `[rows, length]`, into `vectors`.
            lengths: `[rows]`.
            segments: `[rows, length]`; the state restarts where this changes.
            gates: `[rows, length]`; the share of each step that is taken.
        """
        rows, length = ops.shape(index)
        directions, units = self.directions, self.units
        row = ops.arange(rows, dtype="int32")
        direction = np.arange(directions, dtype="int32")[:, None]
        time = ops.arange(length, dtype="int32")[:, None, None]
        # The place that each direction reads at each time; it is its own inverse.
        mirrored = ops.maximum(lengths - 1 - time, 0)
        place = time + direction * (mirrored - time)  # [length, directions, rows]

        def by_time(grid: Tensor) -> Tensor:
            return gather(ops.reshape(grid, [-1]), row * length + place)

        table = ops.reshape(self.project(vectors), [-1, self._width])
        series = {"inputs": gather(table, by_time(index) * directions + direction)}
        if segments is not None:
            segment = by_time(segments)
            before = ops.concatenate([segment[:1], segment[:-1]])
            series["keep"] = ops.cast(ops.equal(segment, before), "float32")[..., None]
        if gates is not None:
            series["gate"] = by_time(gates)[..., None]
        kernel = ops.convert_to_tensor(self.recurrent_kernel)

        def step(state: Tensor, now: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
            if "keep" in now:
                state *= now["keep"]
            after = self._advance(state, now["inputs"], kernel)
            if "gate" in now:
                after = state + now["gate"] * (after - state)
            return after, state if self.exclusive else after

        start = ops.zeros((directions, rows, units))
        states = scan(step, start + self.start if self.exclusive else start, series)
        wanted = ops.transpose((place * directions + direction) * rows + row, [2, 0, 1])
        states = gather(ops.reshape(states, [-1, units]), wanted)
        return ops.reshape(states, [rows, length, directions * units])

    def compute_output_spec(
        self, vectors: Tensor, index: Tensor, *_: Any, **__: Any
    ) -> Tensor:
        return keras.KerasTensor((*index.shape, self.directions * self.units))


def _rotations(shape: tuple[int, int, int], dtype: Any = None) -> Tensor:
    """An orthogonal matrix for each direction."""
    matrices = [
        keras.initializers.Orthogonal()(shape[1:], dtype) for _ in range(shape[0])
    ]
    return ops.stack(matrices)
