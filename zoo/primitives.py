"""The few tensor operations that `keras.ops` lacks, or does slowly under TensorFlow.

`select` and `distinct` shrink tensors to what the data needs. Under XLA and JAX,
where a shape cannot depend on data, they keep every position and the results of
the networks stay the same.
"""

from collections.abc import Callable
from typing import Any

import keras
import tensorflow as tf
from keras import ops

Tensor = Any
_ON_TENSORFLOW = keras.backend.backend() == "tensorflow"


def shapes_are_static() -> bool:
    """Whether the code being run or traced must keep its shapes apart from its data."""
    return not _ON_TENSORFLOW or tf.__internal__.get_enclosing_xla_context() is not None


def gather(table: Tensor, rows: Tensor) -> Tensor:
    """`table[rows]`. `ops.take` would copy a whole row-updated variable each step."""
    if not _ON_TENSORFLOW:
        return ops.take(table, rows, axis=0)
    return tf.gather(table.value if isinstance(table, keras.Variable) else table, rows)


def select(mask: Tensor) -> Tensor:
    """The indices at which a vector is true; with static shapes, then all the rest."""
    if shapes_are_static():
        count = ops.shape(mask)[0]
        return ops.argsort(ops.arange(count) + ops.where(mask, 0, count))
    return tf.cast(tf.reshape(tf.where(mask), [-1]), "int32")


def distinct(ids: Tensor) -> tuple[Tensor, Tensor]:
    """The values in a vector, and each element's index among them."""
    if shapes_are_static():
        return ids, ops.arange(ops.shape(ids)[0])
    return tuple(tf.unique(ids))


def occurrences(keys: Tensor) -> Tensor:
    """How often each element's value occurs in a vector, as floats."""
    if shapes_are_static():
        ordered = ops.sort(keys)
        after = ops.searchsorted(ordered, keys, side="right")
        return ops.cast(after - ops.searchsorted(ordered, keys), "float32")
    values, index = tf.unique(keys)
    ones = tf.ones_like(index, "float32")
    return tf.gather(tf.math.unsorted_segment_sum(ones, index, tf.size(values)), index)


def trace(function: Callable, *specs: Any) -> Callable:
    """`function` as one graph for these input specs.

    AutoGraph is off: no Python branch here depends on a tensor, and rewriting
    Keras's source would take longer than most training runs' first epoch.
    """
    return tf.function(function, autograph=False).get_concrete_function(*specs)


def pad_rows(values: Tensor, bounds: Tensor) -> Tensor:
    """Rows that lie end to end in `values`, zero-padded to at least one column."""
    rows = tf.RaggedTensor.from_row_splits(values, bounds, validate=False)
    shape = tf.maximum(rows.bounding_shape(), [0, 1])
    return tf.ensure_shape(rows.to_tensor(shape=shape), [None, None])


def scan(step: Callable, start: Tensor, series: dict[str, Tensor]) -> Tensor:
    """The stacked outputs of `ops.scan`, which under TensorFlow has needless ops."""
    if not _ON_TENSORFLOW:
        return ops.scan(step, start, series)[1]
    length = ops.shape(next(iter(series.values())))[0]

    def array(like: Tensor, shape: tf.TensorShape) -> tf.TensorArray:
        return tf.TensorArray(like.dtype, length, element_shape=shape)

    slices = {name: array(x, x.shape[1:]).unstack(x) for name, x in series.items()}

    def body(time: Tensor, state: Tensor, outputs: tf.TensorArray) -> tuple:
        state, output = step(state, {name: x.read(time) for name, x in slices.items()})
        return (
            time + 1,
            tf.ensure_shape(state, start.shape),
            outputs.write(time, output),
        )

    _, _, outputs = tf.while_loop(
        lambda time, *_: time < length,
        body,
        (0, start, array(start, start.shape)),
        maximum_iterations=length if shapes_are_static() else None,
    )
    return outputs.stack()
