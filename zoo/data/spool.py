"""Setting a table's rows aside until its columns have been chosen."""

import marshal
from collections.abc import Iterable, Iterator

import numpy as np

from zoo.data.scratch import ScratchFile
from zoo.data.table import HEAD_ROWS, Row


class Spool:
    """Chunks of rows, kept out of memory for a second pass.

    Columns are chosen on rows from all over a table, which may be sorted by label,
    and a pipe cannot be read twice.

    Attributes:
        count: How many rows there are.
        sample: `HEAD_ROWS` of them in order, drawn the same way every time.
    """

    def __init__(self, chunks: Iterable[list[Row]]) -> None:
        self.count = 0
        self.sample: list[Row] = []
        self._file = ScratchFile()
        self._spans: list[tuple[int, int]] = []
        random, ranks = np.random.default_rng(0), np.empty(0)
        for chunk in chunks:
            # Version 2 does not look for repeated objects, and so is faster.
            packed = marshal.dumps(chunk, 2)
            self._spans.append((self._file.append(packed), len(packed)))
            self.count += len(chunk)
            # The rows with the lowest random ranks are an even sample.
            rows = self.sample + chunk
            ranks = np.append(ranks, random.random(len(chunk)))
            kept = np.sort(np.argsort(ranks)[:HEAD_ROWS])
            self.sample, ranks = [rows[row] for row in kept.tolist()], ranks[kept]

    def __iter__(self) -> Iterator[list[Row]]:
        return (marshal.loads(self._file.read(*span)) for span in self._spans)
