"""The few tensor operations that `keras.ops` lacks, or does slowly under TensorFlow.

`select` and `distinct` shrink tensors to what the data needs. Under XLA and JAX,
where a shape cannot depend on data, they keep every position and the results of
the networks stay the same.
"""

from typing import Any

import keras
import tensorflow as tf
from keras import ops

Tensor = Any
ON_TENSORFLOW = keras.backend.backend() == "tensorflow"


def shapes_are_static() -> bool:
    """Whether the code being run or traced must keep its shapes apart from its data."""
    return not ON_TENSORFLOW or tf.__internal__.get_enclosing_xla_context() is not None


def is_one_text(count: Tensor) -> bool:
    """Whether a graph is for exactly one text, as in LiteRT, where each op counts."""
    return isinstance(count, int) and count == 1 and not tf.executing_eagerly()


def gather(table: Tensor, rows: Tensor) -> Tensor:
    """`table[rows]`. `ops.take` would copy a whole row-updated variable each step."""
    if not ON_TENSORFLOW:
        return ops.take(table, rows, axis=0)
    return tf.gather(table.value if isinstance(table, keras.Variable) else table, rows)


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


def occurrences(keys: Tensor) -> Tensor:
    """How often each element's value occurs in a vector, as floats."""
    if shapes_are_static():
        count, order = ops.shape(keys)[0], ops.argsort(keys)
        ordered = gather(keys, order)
        changes = ops.cast(ops.not_equal(ordered, ops.roll(ordered, 1, 0)), "int32")
        index = ops.segment_sum(ops.cumsum(changes) - changes[0], order, count)
    else:
        values, index = tf.unique(keys)
        count = tf.size(values)
    return gather(ops.segment_sum(ops.ones_like(index, "float32"), index, count), index)


def weighted_sums(
    table: Tensor, rows: Tensor, weights: Tensor, groups: Tensor, count: Tensor
) -> Tensor:
    """`[count, dimensions]`: `table[rows] * weights`, summed by non-negative group.

    `rows` may be None, for all of them in order.
    """
    # LiteRT and XLA have no sparse product.
    if shapes_are_static() or is_one_text(count):
        vectors = table if rows is None else gather(table, rows)
        return ops.segment_sum(vectors * ops.expand_dims(weights, 1), groups, count)
    rows = tf.range(tf.size(groups)) if rows is None else rows
    places = tf.cast(tf.stack([tf.maximum(groups, 0), rows], axis=1), "int64")
    weights *= tf.cast(groups >= 0, weights.dtype)
    shape = tf.cast([count, tf.shape(table)[0]], "int64")
    return tf.sparse.sparse_dense_matmul(tf.SparseTensor(places, weights, shape), table)


def pad_rows(values: Tensor, bounds: Tensor) -> Tensor:
    """Rows that lie end to end in `values`, zero-padded to at least one column."""
    rows = tf.RaggedTensor.from_row_splits(values, bounds, validate=False)
    shape = tf.maximum(rows.bounding_shape(), [0, 1])
    return tf.ensure_shape(rows.to_tensor(shape=shape), [None, None])
