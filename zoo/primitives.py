"""The few tensor operations that `keras.ops` lacks, or does slowly under TensorFlow.

`select` and `distinct` shrink tensors to what the data needs. Under XLA and JAX,
where a shape cannot depend on data, they keep every position and the results of
the networks stay the same.
"""

import contextlib
import contextvars
from collections.abc import Iterator
from typing import Any

import keras
import tensorflow as tf
from keras import ops

Tensor = Any
ON_TENSORFLOW = keras.backend.backend() == "tensorflow"
_FOR_LITERT = contextvars.ContextVar("for_litert", default=False)


@contextlib.contextmanager
def tracing_for_litert() -> Iterator[None]:
    """Graphs traced inside are for one text, in as few built-in ops as can be."""
    token = _FOR_LITERT.set(True)
    try:
        yield
    finally:
        _FOR_LITERT.reset(token)


def is_for_litert() -> bool:
    """Whether this is inside `tracing_for_litert`."""
    return _FOR_LITERT.get()


def shapes_are_static() -> bool:
    """Whether the code being run or traced must keep its shapes apart from its data."""
    return not ON_TENSORFLOW or tf.__internal__.get_enclosing_xla_context() is not None


def has_gpu() -> bool:
    """Whether TensorFlow will run networks on a GPU."""
    return bool(tf.config.list_logical_devices("GPU"))


def local_copy(variable: keras.Variable) -> tf.Variable:
    """This replica's copy of a variable: a mirrored one has no sparse reads."""
    value = variable.value
    return value._get() if isinstance(value, tf.distribute.DistributedValues) else value


def gather(table: Tensor, rows: Tensor) -> Tensor:
    """`table[rows]`. `ops.take` would copy a whole row-updated variable each step."""
    if not ON_TENSORFLOW:
        return ops.take(table, rows, axis=0)
    if isinstance(table, keras.Variable):
        table = local_copy(table)
    # With more axes, this kernel's gradient would be a whole table and not its rows.
    is_short = len(table.shape) == 1 or (
        isinstance(table, tf.Variable) and table.shape[1] <= 16 and len(rows.shape) == 1
    )
    if not is_short or is_for_litert() or shapes_are_static():
        return tf.gather(table, rows)
    # For short rows it is 1.6 times as fast.
    return tf.gather_nd(table, tf.expand_dims(rows, -1))


def nonzero(flags: tf.Tensor) -> tf.Tensor:
    """The int32 indices at which a vector is set."""
    return tf.cast(tf.reshape(tf.where(flags), [-1]), "int32")


def select(mask: Tensor) -> Tensor:
    """The indices at which a vector is true; with static shapes, then all the rest."""
    if shapes_are_static():
        count = ops.shape(mask)[0]
        return ops.argsort(ops.arange(count) + ops.where(mask, 0, count))
    return nonzero(mask)


def distinct(ids: Tensor) -> tuple[Tensor, Tensor]:
    """The values in a vector, and each element's index among them."""
    if shapes_are_static():
        return ids, ops.arange(ops.shape(ids)[0])
    return tuple(tf.unique(ids))


def occurrences(groups: Tensor, values: Tensor) -> Tensor:
    """How often each element's value occurs in its group, as floats."""
    if shapes_are_static():
        # Two stable sorts, since JAX has no int64 to pack a pair into.
        count, order = ops.shape(values)[0], ops.argsort(values)
        order = gather(order, ops.argsort(gather(groups, order)))
        pairs = gather(ops.stack([groups, values], axis=1), order)
        changes = ops.cast(ops.any(pairs != ops.roll(pairs, 1, 0), axis=1), "int32")
        index = ops.segment_sum(ops.cumsum(changes) - changes[0], order, count)
    else:
        keys = tf.cast(groups, "int64") * 2**31 + tf.cast(values, "int64")
        distinct_keys, index = tf.unique(keys)
        count = tf.size(distinct_keys)
    return gather(ops.segment_sum(ops.ones_like(index, "float32"), index, count), index)


def run_maxima(values: Tensor, groups: Tensor, count: Tensor) -> Tensor:
    """`ops.segment_max`, for groups that come in order and are none of them empty."""
    if shapes_are_static():
        return ops.segment_max(values, groups, count)
    if is_for_litert():
        return tf.reduce_max(values, axis=0, keepdims=True)
    return tf.math.segment_max(values, groups)


def rounded_up(size: Tensor) -> Tensor:
    """The next power of two from 16 up, since XLA compiles once for each shape."""
    sizes = [16 << power for power in range(24)]
    return tf.gather(sizes, tf.searchsorted(sizes, [size])[0])


def pad_rows(values: Tensor, bounds: Tensor) -> Tensor:
    """Rows that lie end to end in `values`, zero-padded to at least one column."""
    rows = tf.RaggedTensor.from_row_splits(values, bounds, validate=False)
    shape = tf.maximum(rows.bounding_shape(), [0, 1])
    return tf.ensure_shape(rows.to_tensor(shape=shape), [None, None])
