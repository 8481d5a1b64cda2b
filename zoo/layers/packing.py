"""From a padded batch to its real positions, and reductions over those."""

from typing import NamedTuple

from keras import ops

from zoo.primitives import Tensor, gather, is_for_litert, select, shapes_are_static
from zoo.sparse_products import weighted_sums

# Segment ops skip it under TensorFlow, XLA, LiteRT and JAX alike.
OUTSIDE = -1


class Groups(NamedTuple):
    """Positions sorted into `count` groups. Those that are `OUTSIDE` are left out.

    Attributes:
        ids: `[positions]`, the group of each.
        count: The number of groups.
    """

    ids: Tensor
    count: Tensor

    @classmethod
    def of_grid(cls, mask: Tensor, groups: Tensor, count: Tensor) -> Groups:
        """The flattened positions of a grid, in `groups` where `mask` is true."""
        return cls(ops.reshape(ops.where(mask, groups, OUTSIDE), [-1]), count)

    @classmethod
    def of_rows(cls, mask: Tensor) -> Groups:
        """One group for each row of a grid."""
        rows = ops.shape(mask)[0]
        return cls.of_grid(mask, ops.arange(rows, dtype="int32")[:, None], rows)

    def sum(self, values: Tensor) -> Tensor:
        """`[positions, ...]` to `[count, ...]`."""
        return ops.segment_sum(values, self.ids, self.count)

    def weighted_sum(self, table: Tensor, rows: Tensor, weights: Tensor) -> Tensor:
        """`[count, dimensions]`: sums of `table[rows] * weights`."""
        return weighted_sums(table, rows, weights, self.ids, self.count)

    def max(self, values: Tensor) -> Tensor:
        """`[positions, ...]` to `[count, ...]`; the lowest float for an empty group."""
        return ops.segment_max(values, self.ids, self.count)

    def softmax(self, scores: Tensor) -> Tensor:
        """`[positions]` weights that sum to 1 in each group, and are 0 outside."""
        ids, count = self.ids - OUTSIDE, self.count + 1
        peaks = ops.segment_max(ops.stop_gradient(scores), ids, count)
        powers = ops.exp(scores - gather(peaks, ids))
        totals = ops.segment_sum(powers, ids, count)
        return ops.where(ids > 0, powers / gather(totals, ids), 0.0)


def pack(mask: Tensor) -> tuple[Tensor, Groups]:
    """The flat indices at which a `[rows, width]` mask is true, grouped by row.

    With static shapes the other positions follow, outside every group.
    """
    rows, width = ops.shape(mask)
    mask = ops.reshape(mask, [-1])
    index = select(mask)
    row = ops.zeros_like(index) if is_for_litert() else index // width
    if shapes_are_static():
        row = ops.where(gather(mask, index), row, OUTSIDE)
    return index, Groups(row, rows)


def text_lengths(ids: Tensor) -> Tensor:
    """`[rows]` token counts. An empty text counts as one padding token."""
    return ops.maximum(ops.sum(ops.minimum(ids, 1), axis=1), 1)


def leading(lengths: Tensor, width: Tensor) -> Tensor:
    """A `[rows, width]` mask of the first `lengths` positions of each row."""
    return ops.arange(width, dtype="int32") < ops.expand_dims(lengths, 1)


def text_mask(ids: Tensor) -> Tensor:
    """Where `ids` has tokens, counting an empty text as one padding token."""
    return leading(text_lengths(ids), ops.shape(ids)[1])


def widest(counts: Tensor, bound: Tensor) -> Tensor:
    """The largest of `counts`; with static shapes, its known `bound`."""
    return bound if shapes_are_static() else ops.max(counts)
