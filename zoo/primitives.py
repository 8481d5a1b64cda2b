"""The few tensor operations that `keras.ops` lacks, or does slowly under TensorFlow.

`select` and `distinct` shrink tensors to what the data needs. Under XLA and JAX,
where a shape cannot depend on data, they keep every position and the results of
the networks stay the same.
"""

import functools
import threading
from collections.abc import Callable
from typing import Any

import keras
import tensorflow as tf
from keras import ops

Tensor = Any
Series = dict[str, Tensor]
_SCAN_BLOCK = 128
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


def weighted_sums(
    table: Tensor, rows: Tensor, weights: Tensor, groups: Tensor, count: Tensor
) -> Tensor:
    """`[count, dimensions]`: `table[rows] * weights`, summed by non-negative group."""
    # LiteRT, where there is one text at a time, and XLA have no sparse product.
    if shapes_are_static() or isinstance(count, int) and not tf.executing_eagerly():
        return ops.segment_sum(gather(table, rows) * weights[:, None], groups, count)
    places = tf.cast(tf.stack([tf.maximum(groups, 0), rows], axis=1), "int64")
    weights *= tf.cast(groups >= 0, weights.dtype)
    shape = tf.cast([count, tf.shape(table)[0]], "int64")
    return tf.sparse.sparse_dense_matmul(tf.SparseTensor(places, weights, shape), table)


def trace(function: Callable, *specs: Any) -> Callable:
    """`function` as one graph for these input specs.

    AutoGraph is off: no Python branch here depends on a tensor, and rewriting
    Keras's source would take longer than most training runs' first epoch.
    """
    return tf.function(function, autograph=False).get_concrete_function(*specs)


def traced_on_first_use(function: Callable, *specs: Any) -> Callable:
    """`trace`, put off until needed; a plain function, which Keras does not track."""
    graph, lock = functools.cache(lambda: trace(function, *specs)), threading.Lock()

    def call(*args: Tensor) -> Any:
        with lock:
            traced = graph()
        return traced(*args)

    return call


def pad_rows(values: Tensor, bounds: Tensor) -> Tensor:
    """Rows that lie end to end in `values`, zero-padded to at least one column."""
    rows = tf.RaggedTensor.from_row_splits(values, bounds, validate=False)
    shape = tf.maximum(rows.bounding_shape(), [0, 1])
    return tf.ensure_shape(rows.to_tensor(shape=shape), [None, None])


def _scan_block(step: Callable, start: Tensor, series: Series) -> tuple[Tensor, Tensor]:
    length = ops.shape(next(iter(series.values())))[0]

    def array(dtype: tf.DType, shape: tf.TensorShape) -> tf.TensorArray:
        return tf.TensorArray(dtype, length, element_shape=shape)

    slices = {k: array(x.dtype, x.shape[1:]).unstack(x) for k, x in series.items()}

    def body(time: Tensor, state: Tensor, outputs: tf.TensorArray) -> tuple:
        state, output = step(state, {name: x.read(time) for name, x in slices.items()})
        state.set_shape(start.shape)
        return time + 1, state, outputs.write(time, output)

    _, last, outputs = tf.while_loop(
        lambda time, *_: time < length,
        body,
        (0, start, array(start.dtype, start.shape)),
        maximum_iterations=length if shapes_are_static() else None,
    )
    return last, outputs.stack()


def scan(step: Callable, start: Tensor, series: Series) -> Tensor:
    """The outputs of `ops.scan`, whose TensorFlow form LiteRT runs in quadratic time.

    LiteRT copies a loop's outputs at every step. So where the state has a fixed
    shape, as it has there, the loop runs in blocks.
    """
    if not _ON_TENSORFLOW:
        return ops.scan(step, start, series)[1]
    if tf.executing_eagerly() or shapes_are_static() or None in start.shape:
        return _scan_block(step, start, series)[1]
    length = tf.shape(next(iter(series.values())))[0]

    def body(time: Tensor, state: Tensor, outputs: Tensor) -> tuple:
        block = {name: x[time : time + _SCAN_BLOCK] for name, x in series.items()}
        state, more = _scan_block(step, state, block)
        return time + _SCAN_BLOCK, state, tf.concat([outputs, more], axis=0)

    # LiteRT cannot carry an empty tensor, so a spare first row is dropped at the end.
    return tf.while_loop(
        lambda time, *_: time < length,
        body,
        (0, start, start[None]),
        (tf.TensorShape([]), start.shape, tf.TensorShape([None, *start.shape])),
    )[2][1:]
