"""Texts that stay on disk, for data larger than memory."""

import array
import itertools
import operator
from collections.abc import Iterable, Iterator, Sequence
from typing import overload

import numpy as np

from zoo.data.scratch import ScratchFile
from zoo.data.table import in_chunks

# Texts that come to more UTF-8 than this are read as `StoredTexts`, not as a list.
MAX_LISTED_BYTES = 128_000_000
_ROWS_A_READ = 512
# Reading through a gap of this many bytes costs about as much as seeking over it.
_CHEAP_GAP = 4096


class StoredTexts(Sequence[str]):
    """An immutable sequence of strings, kept as UTF-8 in a temporary file.

    Args:
        file: The texts' bytes, end to end.
        bounds: Where each text in the file starts, then where the last one ends.
        rows: Which of the file's texts this sequence holds, in order.
    """

    def __init__(self, file: ScratchFile, bounds: np.ndarray, rows: np.ndarray) -> None:
        self._file, self._bounds, self._rows = file, bounds, rows

    @classmethod
    def of(cls, texts: Iterable[str]) -> StoredTexts:
        """A copy of `texts` in a new file."""
        writer = TextWriter()
        for chunk in in_chunks(texts, _ROWS_A_READ):
            writer.extend(chunk)
        return writer.stored()

    @property
    def sizes(self) -> np.ndarray:
        """The UTF-8 bytes in each text."""
        return self._bounds[1:][self._rows] - self._bounds[self._rows]

    def take(self, rows: np.ndarray) -> StoredTexts:
        """A view of the texts at `rows`, in that order."""
        return StoredTexts(self._file, self._bounds, self._rows[rows])

    def utf8(self, start: int, stop: int) -> list[bytes]:
        """The bytes of each text in `self[start:stop]`."""
        return list(self._read(self._rows[start:stop]))

    def _read(self, rows: np.ndarray) -> Iterator[bytes]:
        for first in range(0, len(rows), _ROWS_A_READ):
            block = rows[first : first + _ROWS_A_READ]
            starts, stops = self._bounds[block], self._bounds[block + 1]
            sizes, low, high = stops - starts, int(starts.min()), int(stops.max())
            if high - low > sizes.sum() + _CHEAP_GAP * len(block):
                yield from map(
                    self._file.read, starts.tolist(), sizes.tolist(), strict=True
                )
                continue
            content = self._file.read(low, high - low)
            spans = zip((starts - low).tolist(), (stops - low).tolist(), strict=True)
            yield from [content[start:stop] for start, stop in spans]

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[str]:
        return map(bytes.decode, self._read(self._rows))

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return list(map(bytes.decode, self._read(self._rows[index])))
        row = self._rows[operator.index(index)]
        start, stop = self._bounds[row : row + 2].tolist()
        return self._file.read(start, stop - start).decode()

    def __add__(self, other: Sequence[str]) -> StoredTexts:
        if isinstance(other, StoredTexts) and other._file is self._file:
            rows = np.concatenate([self._rows, other._rows])
            return StoredTexts(self._file, self._bounds, rows)
        return StoredTexts.of(itertools.chain(self, other)) if len(other) else self

    def __radd__(self, other: Sequence[str]) -> StoredTexts:
        return StoredTexts.of(itertools.chain(other, self)) if len(other) else self

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, list | StoredTexts):
            return NotImplemented
        return len(self) == len(other) and all(
            map(operator.eq, self, other, strict=True)
        )

    def __repr__(self) -> str:
        return f"<StoredTexts of {len(self):,} texts>"


class TextWriter:
    """Gathers texts a chunk at a time, without holding them in memory."""

    def __init__(self) -> None:
        self._file = ScratchFile()
        self._sizes = array.array("q", [0])

    def extend(self, texts: Sequence[str]) -> None:
        """Add `texts`; half of a surrogate pair, which is not text, becomes `?`."""
        encoded = [text.encode("utf-8", "replace") for text in texts]
        self._file.append(b"".join(encoded))
        self._sizes.extend(map(len, encoded))

    def stored(self) -> StoredTexts:
        """The texts so far, left in the file."""
        bounds = np.cumsum(self._sizes)
        return StoredTexts(self._file, bounds, np.arange(len(bounds) - 1))

    def finish(self) -> Sequence[str]:
        """The texts so far, as a list unless they are too large for one."""
        texts = self.stored()
        return texts if texts.sizes.sum() > MAX_LISTED_BYTES else list(texts)
