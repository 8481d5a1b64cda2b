"""UTF-8 bytes to hashed words, in ops that LiteRT has built in.

Every artifact runs this one scanner, so they cannot disagree, even on malformed
bytes. Hashes rely on int64 arithmetic wrapping round. The constants here are part
of the model format.
"""

import functools
import hashlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from zoo.graphs import traced_on_first_use
from zoo.primitives import gather, nonzero
from zoo.text.rules import CODE_POINTS, KINDS, Kind, RuleTable

# One odd multiplier for each place in a word; longer words reuse them.
MULTIPLIERS = np.frombuffer(hashlib.shake_128(b"zoo").digest(8 * 127), "<i8") | 1

# A graph scans in half the time of single ops, but must first be traced.
_FEWEST_STRINGS_FOR_A_GRAPH = 30_000

_BYTES = np.arange(256)
# The length of the sequence that a byte begins, or 0 if it continues one.
_SEQUENCE_LENGTH = np.array([1, 0, 2, 3, 4, 5], "int32")[
    np.searchsorted([0x80, 0xC0, 0xE0, 0xF0, 0xF8], _BYTES, side="right")
]
# By sequence length: each byte's weight, and what the marker bits add up to.
_BYTE_WEIGHTS = np.array(
    [[64 ** (n - 1 - i) if i < n <= 4 else 0 for n in range(6)] for i in range(4)],
    "int32",
)
_MARKERS = np.array([0, 0, 0x3080, 0xE2080, 0x3C82080, -CODE_POINTS], "int32")

# [previous kind * KINDS + kind]: only a letter can continue a word.
_BREAKS = np.ones(KINDS * KINDS, "int32")
_BREAKS[[kind * KINDS + Kind.LETTER for kind in (Kind.LETTER, Kind.OPENER)]] = 0


class Words(NamedTuple):
    """The words of a byte string. A character is a code point with its marks.

    Attributes:
        codes: `[code points]`, the folded text.
        bases: `[characters]`, each character's first code point.
        values: `[characters]` int64, each character's hash; spaces included.
        places: `[characters]`, each character's place in its word.
        remaining: `[characters]`, how many of its word are left, counting
            itself; 0 for a space.
        offsets: `[characters]`, each character's first byte.
        starts: `[words]`, each word's first character.
        ends: `[words]`, the character after its last.
        keys: `[words]` int64, each word's hash.
    """

    codes: tf.Tensor
    bases: tf.Tensor
    values: tf.Tensor
    places: tf.Tensor
    remaining: tf.Tensor
    offsets: tf.Tensor
    starts: tf.Tensor
    ends: tf.Tensor
    keys: tf.Tensor

    def spell(self, words: np.ndarray) -> list[str]:
        """The folded text of the words with these indices; not for use in a graph."""
        text = self.codes.numpy().astype("<u4").tobytes().decode("utf-32-le")
        bases = self.bases.numpy()
        starts, ends = (bases[at.numpy()[words]] for at in (self.starts, self.ends))
        return [text[i:j] for i, j in zip(starts.tolist(), ends.tolist(), strict=True)]

    def window_keys(self, longest: int) -> tf.Tensor:
        """`[characters, longest]`: keys of the 1, 2, ... characters from each on.

        A window that fits in its word (see `remaining`) has the key that it
        would have as a word of its own.
        """
        starts = tf.range(tf.size(self.values))[:, None]
        padded = tf.pad(self.values, [[0, longest]])
        windows = gather(padded, starts + np.arange(longest, dtype="int32"))
        return tf.cumsum(windows * np.resize(MULTIPLIERS, longest), axis=1)


# The words of several strings, and `[strings + 1]`, the first byte of each.
Scan = tuple[Words, tf.Tensor]


def _decode(data: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """Code points and their byte offsets, ending in two spaces."""
    data = tf.pad(tf.cast(data, "int32"), [[0, 6]])
    lengths = gather(_SEQUENCE_LENGTH, data)
    leads = nonzero(lengths)
    offsets = leads[:-4]
    length = gather(lengths, offsets)
    sequences = gather(data, offsets + np.arange(4, dtype="int32")[:, None])
    weighted = sequences * tf.gather(_BYTE_WEIGHTS, length, axis=1)  # [4, code points]
    codes = tf.reduce_sum(weighted, axis=0) - gather(_MARKERS, length)
    is_whole = offsets + length <= leads[1:-3]
    return tf.where(is_whole, codes, CODE_POINTS), offsets


def _fold(codes: tf.Tensor, table: RuleTable) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """Folded code points, their kinds, and the index in `codes` that each is from."""
    ranges = tf.raw_ops.Bucketize(input=codes, boundaries=table.boundaries.tolist())
    entries = tf.reshape(gather(table.entries, ranges), [-1])
    kept = nonzero(entries)
    entries = gather(entries, kept)
    sources = kept // table.entries.shape[1]
    return gather(codes, sources) + entries // KINDS, entries % KINDS, sources


def _sums(values: tf.Tensor, starts: tf.Tensor, ends: tf.Tensor) -> tf.Tensor:
    totals = tf.cumsum(values, exclusive=True)
    return gather(totals, ends) - gather(totals, starts)


def scan(data: tf.Tensor, table: RuleTable) -> Words:
    """Find the words in a uint8 vector. Split and malformed characters are skipped."""
    codes, offsets = _decode(data)
    codes, kinds, sources = _fold(codes, table)

    # Marks add to their letter, so their order is immaterial, as Unicode wants.
    # The fourth power keeps different sets of marks from having equal sums.
    values = tf.cast(codes, "int64") * 2 + MULTIPLIERS[-1]
    values *= values
    bases = nonzero(kinds - Kind.MARK)
    values = _sums(values * values, bases[:-1], bases[1:])
    bases = bases[:-1]
    kinds = gather(kinds, bases)

    previous = tf.pad(kinds[:-1], [[1, 0]])
    breaks = gather(_BREAKS, previous * KINDS + kinds)
    # A run is a word or one space; the text ends in a space.
    runs = nonzero(breaks)
    run = tf.cumsum(breaks) - 1
    characters = tf.range(tf.shape(kinds)[0])
    places = characters - gather(runs, run)
    run_ends = tf.pad(runs[1:], [[0, 1]])
    remaining = (gather(run_ends, run) - characters) * tf.sign(kinds - Kind.SPACE)

    words = nonzero(gather(kinds, runs) - Kind.SPACE)
    starts, ends = gather(runs, words), gather(runs, words + 1)
    multipliers = gather(MULTIPLIERS, places % len(MULTIPLIERS))
    keys = _sums(values * multipliers, starts, ends)
    offsets = gather(offsets, gather(sources, bases))
    return Words(codes, bases, values, places, remaining, offsets, starts, ends, keys)


def _scan_joined(strings: tf.Tensor, table: RuleTable) -> Scan:
    joined = tf.strings.reduce_join(strings, separator=" ")
    firsts = tf.cumsum(tf.pad(tf.strings.length(strings) + 1, [[1, 0]]))
    return scan(tf.io.decode_raw(joined, "uint8"), table), firsts


@functools.lru_cache(maxsize=4)
def _scanning_graph(boundaries: bytes, entries: bytes) -> Callable:
    ranges = np.frombuffer(boundaries, "int32")
    table = RuleTable(
        ranges, np.frombuffer(entries, "int32").reshape(len(ranges) + 1, -1)
    )
    return traced_on_first_use(
        lambda strings: _scan_joined(strings, table), tf.TensorSpec([None], "string")
    )


def scan_strings(strings: tf.Tensor, table: RuleTable) -> Scan:
    """Scan a vector of strings as one text."""
    if tf.executing_eagerly() and len(strings) >= _FEWEST_STRINGS_FOR_A_GRAPH:
        return _scanning_graph(*(array.tobytes() for array in table))(strings)
    return _scan_joined(strings, table)
