"""The one recurrence: a plain RNN or a GRU, in one or both directions."""

import functools
from typing import Any

import keras
from keras import ops

from zoo.layers.configurable import ConfigurableLayer
from zoo.layers.scan import Series, scan
from zoo.primitives import Tensor, gather


class Recurrence(ConfigurableLayer):
    """Reads `vectors[index]` along rows, to `[rows, length, directions * units]`.

    Inputs are projected once for each row of `vectors`. The second direction reads
    each row reversed within its own length, so no step needs a mask.
    States past a row's length are finite and meaningless.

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
        # At full gain a plain cell's state saturates, and long texts teach it nothing.
        gain = 1.0 if cell == "gru" else 0.5
        spread = keras.initializers.RandomNormal(stddev=(input_dim + units) ** -0.5)
        self.kernel = self.add_weight(
            (input_dim, directions * self._width), spread, name="kernel"
        )
        self.recurrent_kernel = self.add_weight(
            (directions, units, self._width),
            functools.partial(_rotations, gain=gain),
            name="recurrent_kernel",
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
        input_z, input_r, input_h = ops.split(inputs, 3, axis=1)
        state_z, state_r, state_h = ops.split(recurrent, 3, axis=1)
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
        training: bool = False,
    ) -> Tensor:
        """Run along each row.

        Args:
            vectors: `[any, input_dim]`.
            index: `[rows, length]`, into `vectors`.
            lengths: `[rows]`.
            segments: `[rows, length]`; the state restarts where this changes.
            gates: `[rows, length]`; the share of each step that is taken.
            training: Whether to prepare for a gradient.
        """
        rows, length = ops.shape(index)
        row = ops.arange(rows, dtype="int32")
        time = ops.arange(length, dtype="int32")[:, None]
        tables = ops.split(self.project(vectors), self.directions, axis=1)
        outputs = []
        for direction, table in enumerate(tables):
            # `[length, rows]`: the place read at each time; it is its own inverse.
            place = ops.maximum(lengths - 1 - time, 0) if direction else time
            read = functools.partial(_read, positions=row * length + place)
            series = {"inputs": gather(table, read(index))}
            if segments is not None:
                segment = read(segments)
                before = ops.concatenate([segment[:1], segment[:-1]])
                series["keep"] = ops.cast(segment == before, "float32")[..., None]
            if gates is not None:
                series["gate"] = read(gates)[..., None]
            states = ops.reshape(
                self._run(direction, series, rows, training), [-1, self.units]
            )
            outputs.append(gather(states, ops.transpose(place * rows + row)))
        return ops.concatenate(outputs, axis=2)

    def _run(
        self, direction: int, series: Series, rows: Tensor, training: bool
    ) -> Tensor:
        """`[times, rows, units]`; if `exclusive`, the start comes first."""

        def step(state: Tensor, now: Series, kernel: Tensor) -> Tensor:
            if "keep" in now:
                state *= now["keep"]
            after = self._advance(state, now["inputs"], kernel)
            return state + now["gate"] * (after - state) if "gate" in now else after

        start = ops.zeros((rows, self.units))
        if self.exclusive:
            start += self.start[direction]
        states = scan(step, start, series, self.recurrent_kernel[direction], training)
        return ops.concatenate([start[None], states]) if self.exclusive else states

    def compute_output_spec(
        self, vectors: Tensor, index: Tensor, *_: Any, **__: Any
    ) -> Tensor:
        return keras.KerasTensor((*index.shape, self.directions * self.units))


def is_recurrent(model: keras.Model) -> bool:
    """Whether a model has a `Recurrence`, and so spends its time in tiny ops."""
    return any(weight.name == "recurrent_kernel" for weight in model.weights)


def _read(grid: Tensor, positions: Tensor) -> Tensor:
    return gather(ops.reshape(grid, [-1]), positions)


def _rotations(shape: tuple[int, int, int], dtype: Any, gain: float) -> Tensor:
    """An orthogonal matrix for each direction."""
    matrices = [
        keras.initializers.Orthogonal(gain)(shape[1:], dtype) for _ in range(shape[0])
    ]
    return ops.stack(matrices)
