"""Where a batch's tokens lie in a `[tokens, width]` matrix that holds no padding."""

from keras import ops

from zoo.layers.packing import leading, pack
from zoo.primitives import Tensor, gather, shapes_are_static

_HIDDEN = -1e9


class PackedTexts:
    """Texts end to end. Only attention sees them as a padded grid.

    Args:
        lengths: `[texts]` token counts, each at least 1.
        width: The grid's, at least the longest of `lengths`.
        heads: The number of attention heads.
    """

    def __init__(self, lengths: Tensor, width: Tensor, heads: int) -> None:
        self.lengths, self.heads = lengths, heads
        self.mask = leading(lengths, width)
        self._index, self._texts = pack(self.mask)
        self.starts = ops.cumsum(lengths) - lengths
        # Padding repeats its text's first token, and is hidden from attention.
        places = ops.where(self.mask, ops.arange(width, dtype="int32"), 0)
        self._rows = self.starts[:, None] + places  # [texts, width]
        # Gathering whole heads also does the work of a transposition.
        head = ops.arange(heads, dtype="int32")
        self._to_grid = self._rows[:, None] * heads + head[:, None]
        text, place = (self._index // width)[:, None], (self._index % width)[:, None]
        self._from_grid = (text * heads + head) * width + place  # [tokens, heads]

    def packed(self, grid: Tensor) -> Tensor:
        """`[texts, width]` to `[tokens]`."""
        return gather(ops.reshape(grid, [-1]), self._index)

    def padded(self, x: Tensor) -> Tensor:
        """`[tokens, size]` to `[texts, width, size]`; padding holds no meaning."""
        return gather(x, self._rows)

    def firsts(self, x: Tensor) -> Tensor:
        """`[tokens, size]` to `[texts, size]`."""
        return gather(x, self.starts)

    def mean(self, x: Tensor) -> Tensor:
        """`[tokens, size]` to `[texts, size]`."""
        return self._texts.sum(x) / ops.cast(self.lengths, x.dtype)[:, None]

    def split_heads(self, x: Tensor) -> Tensor:
        """`[tokens, size]` to `[texts, heads, width, size / heads]`."""
        return gather(ops.reshape(x, [-1, x.shape[-1] // self.heads]), self._to_grid)

    def split_firsts(self, x: Tensor) -> Tensor:
        """`[texts, size]` to `[texts, heads, 1, size / heads]`."""
        return ops.reshape(x, [-1, self.heads, 1, x.shape[-1] // self.heads])

    def merge_heads(self, x: Tensor) -> Tensor:
        """Undo `split_heads`."""
        size = x.shape[-1]
        merged = gather(ops.reshape(x, [-1, size]), self._from_grid)
        return ops.reshape(merged, [-1, self.heads * size])

    def hide_padding(self, scores: Tensor) -> Tensor:
        """`[texts, heads, queries, width]` scores that give padding no weight."""
        return scores + ops.where(self.mask, 0.0, _HIDDEN)[:, None, None]


class LoneText(PackedTexts):
    """One text in a grid that it fills, as in a `.tflite`.

    It needs only reshapes to constant shapes. XNNPACK runs those but no gathers, so
    this keeps all of a transformer's layers in one delegated graph.
    """

    def packed(self, grid: Tensor) -> Tensor:
        return ops.reshape(grid, [-1])

    def firsts(self, x: Tensor) -> Tensor:
        return x[:1]

    def mean(self, x: Tensor) -> Tensor:
        return ops.mean(x, axis=0, keepdims=True)

    def split_heads(self, x: Tensor) -> Tensor:
        x = ops.reshape(x, [1, -1, self.heads, x.shape[-1] // self.heads])
        return ops.transpose(x, [0, 2, 1, 3])

    def merge_heads(self, x: Tensor) -> Tensor:
        size = self.heads * x.shape[-1]
        return ops.reshape(ops.transpose(x, [0, 2, 1, 3]), [-1, size])

    def hide_padding(self, scores: Tensor) -> Tensor:
        return scores


def lay_out(lengths: Tensor, width: Tensor, heads: int) -> PackedTexts:
    """The cheaper layout; `width` is `widest(lengths, ...)`."""
    is_alone = lengths.shape[0] == 1 and not shapes_are_static()
    return (LoneText if is_alone else PackedTexts)(lengths, width, heads)
