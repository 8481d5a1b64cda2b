"""Tokenised texts, held end to end in one array."""

import dataclasses
from collections.abc import Iterable

import numpy as np

from zoo.data.scratch import ScratchFile

MAX_HELD_BYTES = 128_000_000


@dataclasses.dataclass(frozen=True)
class TokenIds:
    """Text `i` is `values[bounds[i]:bounds[i + 1]]`."""

    values: np.ndarray
    bounds: np.ndarray

    @classmethod
    def from_lengths(cls, values: np.ndarray, lengths: np.ndarray) -> TokenIds:
        """Cut `values` into texts of the given lengths."""
        return cls(values, np.r_[0, np.cumsum(lengths, dtype="int64")])

    @classmethod
    def concatenate(cls, parts: Iterable[TokenIds]) -> TokenIds:
        """The texts of all `parts`, in order; memory-mapped if they are large."""
        held, lengths = [np.zeros(0, "int32")], [np.zeros(0, "int32")]
        size, file = 0, None
        for part in parts:
            held.append(part.values)
            lengths.append(part.lengths)
            size += part.values.nbytes
            if size > MAX_HELD_BYTES:
                file = file or ScratchFile()
                while held:
                    file.append(held.pop(0).tobytes())
        values = np.frombuffer(file.mapped(), "int32") if file else np.concatenate(held)
        return cls.from_lengths(values, np.concatenate(lengths))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @property
    def lengths(self) -> np.ndarray:
        """The number of ids in each text."""
        return np.diff(self.bounds)

    def take(self, rows: np.ndarray | slice) -> TokenIds:
        """The texts at `rows`, in that order. A slice shares their memory."""
        if isinstance(rows, slice):
            start, stop, _ = rows.indices(len(self))
            bounds = self.bounds[start : stop + 1]
            return TokenIds(self.values[bounds[0] : bounds[-1]], bounds - bounds[0])
        starts = self.bounds[rows]
        lengths = self.bounds[rows + 1] - starts
        index = np.repeat(starts - np.cumsum(lengths) + lengths, lengths)
        index += np.arange(len(index))
        return self.from_lengths(self.values[index], lengths)

    def padded(self) -> np.ndarray:
        """`[texts, longest]` ids, padded with zeros to a width of at least 1."""
        lengths = self.lengths
        mask = np.arange(lengths.max(initial=1)) < lengths[:, None]
        ids = np.zeros(mask.shape, "int32")
        ids[mask] = self.values
        return ids


def batches_by_length(
    lengths: np.ndarray, max_positions: int, max_rows: int
) -> list[np.ndarray]:
    """Rows grouped by length, each group at most `max_positions` once padded."""
    order = np.argsort(-lengths, kind="stable")
    batches, start = [], 0
    while start < len(order):
        longest = max(int(lengths[order[start]]), 1)
        size = max(min(max_positions // longest, max_rows), 1)
        batches.append(order[start : start + size])
        start += size
    return batches
