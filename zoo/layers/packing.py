"""From a padded batch to its real positions, end to end."""

from typing import NamedTuple

from keras import ops

from zoo.primitives import Tensor, gather, select, shapes_are_static


class Packed(NamedTuple):
    """The selected positions of a `[rows, width]` grid, in order.

    With static shapes the other positions follow, as part of one spare row whose
    results `sum` and `max` drop.

    Attributes:
        index: `[positions]`, into the flattened grid.
        row: `[positions]`, the row of each.
        rows: The number of rows, without the spare one.
    """

    index: Tensor
    row: Tensor
    rows: Tensor

    def sum(self, values: Tensor) -> Tensor:
        """`[positions, ...]` to `[rows, ...]`."""
        return ops.segment_sum(values, self.row, self.rows + 1)[:-1]

    def weighted_sum(self, table: Tensor, ids: Tensor, weights: Tensor) -> Tensor:
        """`[rows, dimensions]`: sums of `table[ids] * weights`."""
        return self.sum(gather(table, ids) * weights[:, None])

    def max(self, values: Tensor) -> Tensor:
        """`[positions, ...]` to `[rows, ...]`; every row must have a position."""
        return ops.segment_max(values, self.row, self.rows + 1)[:-1]


def pack(mask: Tensor) -> Packed:
    """Pack the positions at which a `[rows, width]` mask is true."""
    rows, width = ops.shape(mask)
    mask = ops.reshape(mask, [-1])
    index = select(mask)
    row = index // width
    if shapes_are_static():
        row = ops.where(ops.take(mask, index), row, rows)
    return Packed(index, row, rows)


def text_lengths(ids: Tensor) -> Tensor:
    """`[rows]` token counts. An empty text counts as one padding token."""
    return ops.maximum(ops.sum(ops.minimum(ids, 1), axis=1), 1)


def leading(lengths: Tensor, width: Tensor) -> Tensor:
    """A `[rows, width]` mask of the first `lengths` positions of each row."""
    return ops.arange(width, dtype="int32") < lengths[:, None]
