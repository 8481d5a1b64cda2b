"""Texts split at ASCII spaces, with each distinct piece held once.

No token crosses a space, so the scanner need only see each piece once: in running
text that is about a tenth of the bytes.
"""

import dataclasses
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import tensorflow as tf

from zoo.data.stored_texts import StoredTexts
from zoo.errors import UserError
from zoo.parallel import THREADS, thread_stream
from zoo.text.rules import RuleTable
from zoo.text.scanning import Scan, scan_strings

SMALLEST_MAX_BYTES = 1 << 10
LARGEST_MAX_BYTES = 1 << 16
# The larger a block, the more its pieces repeat.
_BLOCK_BYTES = 1 << 23
# A block's scan takes tens of megabytes.
_MOST_BLOCKS_KEPT = 6


class Chunks(NamedTuple):
    """A block of texts.

    Attributes:
        distinct: `[distinct]` strings, the pieces between spaces.
        order: `[pieces]`, every piece in order, as an index into `distinct`.
        bounds: `[texts + 1]`, where each text begins in `order`.
    """

    distinct: tf.Tensor
    order: Any
    bounds: Any


def chunk(texts: tf.Tensor, max_bytes: int) -> Chunks:
    """Cut a vector of strings at `max_bytes` and split them."""
    pieces = tf.raw_ops.StringSplit(
        input=tf.strings.substr(texts, 0, max_bytes), delimiter=" "
    )
    owners = tf.cast(pieces.indices[:, 0], "int32")
    bounds = tf.searchsorted(owners, tf.range(tf.size(texts) + 1))
    distinct, order = tf.unique(pieces.values)
    return Chunks(distinct, order, bounds)


def _chunk_block(texts: list[bytes], max_bytes: int) -> Chunks:
    """`chunk` outside a graph, where Arrow does it in half the time."""
    cut = pc.binary_slice(pa.array(texts, pa.binary()), 0, max_bytes)
    pieces = pc.split_pattern(cut, " ")
    coded = pieces.values.dictionary_encode()
    distinct = tf.constant(coded.dictionary.to_numpy(zero_copy_only=False), "string")
    return Chunks(distinct, coded.indices.to_numpy(), pieces.offsets.to_numpy())


def to_utf8(texts: Any) -> list[bytes]:
    """A list, array, Series, tensor or dataset of strings, as bytes."""
    if isinstance(texts, tf.data.Dataset):
        # As in `predict`, targets and weights in a dataset are passed over.
        batches = (b[0] if isinstance(b, tuple) else b for b in texts)
        return [text for batch in batches for text in to_utf8(batch)]
    if isinstance(texts, str | bytes):
        texts = [texts]
    elif hasattr(texts, "__array__"):
        array = np.asarray(texts.numpy() if tf.is_tensor(texts) else texts, object)
        if array.shape[1:] not in ((), (1,)):
            raise UserError(f"Give one text a row, not a table of shape {array.shape}.")
        texts = array.ravel().tolist()
    return [
        text.encode("utf-8", "ignore") if isinstance(text, str) else _bytes(text, row)
        for row, text in enumerate(texts)
    ]


def _bytes(text: object, row: int) -> bytes:
    if not isinstance(text, bytes):
        raise UserError(
            f"Text {row} (counting from 0) is {text!r:.60}, not a string. "
            'Replace missing texts with "".'
        )
    return text


def _block_bounds(sizes: np.ndarray) -> list[int]:
    """Where runs of texts of about equal size begin, as many for each thread."""
    starts = np.cumsum(sizes + 1) - sizes - 1
    total = int(sizes.sum()) + len(sizes)
    count = THREADS * (total // (THREADS * _BLOCK_BYTES) + 1)
    firsts = np.flatnonzero(np.diff(starts * count // max(total, 1), prepend=-1))
    return [*firsts.tolist(), len(sizes)]


@dataclasses.dataclass(frozen=True)
class Corpus:
    """Texts in blocks, for both learning a vocabulary and encoding with it.

    The first blocks are split and scanned once. The rest are each time that they are
    needed, so memory does not grow with the texts.

    Attributes:
        read: From a start and a stop, to those texts as UTF-8.
        bounds: Where each block starts, then the number of texts.
        max_bytes: Where texts are cut.
        cut: How many are longer than that.
    """

    read: Callable[[int, int], list[bytes]]
    bounds: list[int]
    max_bytes: int
    cut: int
    _kept: dict = dataclasses.field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, texts: Iterable[str], max_bytes: int | None = None) -> Corpus:
        """By default `max_bytes` leaves room for twice nearly the longest text."""
        if isinstance(texts, StoredTexts):
            return cls._of_sizes(texts.utf8, texts.sizes, max_bytes)
        return cls.of_utf8(to_utf8(texts), max_bytes)

    @classmethod
    def of_utf8(cls, encoded: list[bytes], max_bytes: int | None) -> Corpus:
        """The same, from the output of `to_utf8`."""
        sizes = np.fromiter(map(len, encoded), "int64", len(encoded))
        return cls._of_sizes(lambda i, j: encoded[i:j], sizes, max_bytes)

    @classmethod
    def _of_sizes(
        cls, read: Callable, sizes: np.ndarray, max_bytes: int | None
    ) -> Corpus:
        if max_bytes is None:
            room = 2 * np.quantile(sizes, 0.999) if len(sizes) else 0
            room = np.clip(room, SMALLEST_MAX_BYTES, LARGEST_MAX_BYTES)
            max_bytes = 1 << int(np.ceil(np.log2(room)))
        cut = int(np.sum(sizes > max_bytes))
        return cls(read, _block_bounds(sizes), max_bytes, cut)

    def map_scans(
        self, function: Callable[[Chunks, Scan], Any], table: RuleTable
    ) -> Iterator:
        """`function` of each block and the scan of its distinct pieces, in threads."""

        def run(number: int) -> Any:
            scanned_by, block, scan = self._kept.get(number, (None,) * 3)
            if scanned_by is not table:
                texts = self.read(*self.bounds[number : number + 2])
                block = _chunk_block(texts, self.max_bytes)
                scan = scan_strings(block.distinct, table)
            if number < _MOST_BLOCKS_KEPT:
                self._kept[number] = table, block, scan
            return function(block, scan)

        return thread_stream(run, range(len(self.bounds) - 1))
