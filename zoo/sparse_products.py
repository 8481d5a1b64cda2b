"""Matrix products in which one side is mostly zeros.

On a CPU under TensorFlow they visit only the other entries. XLA, JAX, LiteRT and
GPUs get the same values from dense ops.
"""

from collections.abc import Callable

import tensorflow as tf
from keras import ops

from zoo.primitives import (
    Tensor,
    gather,
    has_gpu,
    is_for_litert,
    nonzero,
    shapes_are_static,
)

# From this width on, TensorFlow's sparse product takes a path five times as slow.
_WIDE = 32


def _is_dense_only() -> bool:
    return shapes_are_static() or is_for_litert() or has_gpu()


def _entries(rows: Tensor, columns: Tensor, values: Tensor, shape: list) -> Tensor:
    places = tf.cast(tf.stack([rows, columns], axis=1), "int64")
    return tf.SparseTensor(places, values, tf.cast(shape, "int64"))


def _compressed(matrix: tf.SparseTensor) -> Tensor:
    """CSR, from entries in the order of their rows; repeated ones add up."""
    return tf.raw_ops.SparseTensorToCSRSparseMatrix(
        indices=matrix.indices, values=matrix.values, dense_shape=matrix.dense_shape
    )


def _transposed(compressed: Tensor) -> Tensor:
    return tf.raw_ops.SparseMatrixTranspose(input=compressed, type=tf.float32)


def weighted_sums(
    table: Tensor, rows: Tensor, weights: Tensor, groups: Tensor, count: Tensor
) -> Tensor:
    """`[count, dimensions]`: `table[rows] * weights`, summed by non-negative group.

    `rows` may be None, for all of them in order.
    """
    if _is_dense_only():
        vectors = table if rows is None else gather(table, rows)
        return ops.segment_sum(vectors * ops.expand_dims(weights, 1), groups, count)
    rows = tf.range(tf.size(groups)) if rows is None else rows
    weights *= tf.cast(groups >= 0, weights.dtype)
    shape = [count, tf.shape(table)[0]]
    matrix = _entries(tf.maximum(groups, 0), rows, weights, shape)
    width = table.shape[1]
    if width < _WIDE:
        return tf.sparse.sparse_dense_matmul(matrix, table)
    parts = -(-width // (_WIDE - 1))
    sizes = [(width + part) // parts for part in range(parts)]
    slabs = tf.split(table, sizes, axis=1)
    return tf.concat([tf.sparse.sparse_dense_matmul(matrix, s) for s in slabs], axis=1)


def chosen_products(
    products: Tensor, rows: Tensor, factors: tuple[Tensor, Tensor] | None = None
) -> Tensor:
    """`[columns, texts]`: `products[rows[column, text], column]`.

    With `factors`, the two matrices whose product `products` is, their gradients cost
    one row for each chosen entry that has a gradient, and not the whole product.
    """
    columns, texts = products.shape[1], ops.shape(rows)[1]
    cells = rows * columns + ops.arange(columns, dtype="int32")[:, None]
    if factors is None or _is_dense_only():
        return gather(ops.reshape(products, [-1]), cells)

    @tf.custom_gradient
    def choose(left: Tensor, right: Tensor) -> tuple[Tensor, Callable]:
        def gradients(upstream: Tensor) -> tuple[Tensor, Tensor]:
            upstream = tf.reshape(upstream, [-1])
            live = nonzero(upstream)
            chosen_rows = gather(tf.reshape(rows, [-1]), live)
            shape = [columns, tf.shape(left)[0]]
            matrix = _compressed(
                _entries(live // texts, chosen_rows, gather(upstream, live), shape)
            )
            multiply = tf.raw_ops.SparseMatrixMatMul
            return (
                multiply(a=_transposed(matrix), b=tf.transpose(right)),
                tf.transpose(multiply(a=matrix, b=left)),
            )

        return gather(tf.reshape(tf.stop_gradient(products), [-1]), cells), gradients

    return choose(*factors)
