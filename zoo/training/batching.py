"""Tokenised examples, dealt into batches."""

import dataclasses
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from zoo.text.token_ids import TokenIds

# Texts are sorted by length within pools of this many batches.
_POOL = 100
_MOST_PADDING = 1 << 15
_MOST_TARGET_CELLS = 1 << 23


@dataclasses.dataclass(frozen=True)
class Encoded:
    """What the trainer fits.

    Attributes:
        ids: One for each text input.
        targets: Arrays with a row for each example. `"weights"` scales its loss;
            the rest go to the output layer. A wide one may be SciPy's CSR.
    """

    ids: list[TokenIds]
    targets: dict[str, Any]

    def __len__(self) -> int:
        return len(self.ids[0])

    def take(self, rows: np.ndarray | slice) -> Encoded:
        """The examples at `rows`, in that order."""
        targets = {name: values[rows] for name, values in self.targets.items()}
        return Encoded([part.take(rows) for part in self.ids], targets)


@dataclasses.dataclass(frozen=True)
class Batches:
    """An endless series of shuffled epochs, each cut into `stretches`.

    A stretch is as many batches as one call into TensorFlow runs: enough to hide
    the cost of the call, few enough for callbacks and Ctrl-C to get their turn.
    """

    data: Encoded
    batch_size: int
    group_by_length: bool
    stretch_positions: int
    seed: int

    @property
    def steps(self) -> int:
        """Batches an epoch."""
        return math.ceil(len(self.data) / self.batch_size)

    @property
    def updates(self) -> int:
        """About how many steps an epoch takes, with the batches that are halved."""
        return len(self._cuts(self.data.ids[0].lengths[self._order(0)])) - 1

    @property
    def stretches(self) -> int:
        """Stretches an epoch."""
        positions = sum(len(part.values) for part in self.data.ids)
        cells = max(math.prod(target.shape) for target in self.data.targets.values())
        count = max(positions // self.stretch_positions, cells // _MOST_TARGET_CELLS)
        return min(count + 1, self.steps)

    def _order(self, epoch: int) -> np.ndarray:
        random = np.random.default_rng([self.seed, epoch])
        order = random.permutation(len(self.data))
        if not self.group_by_length:
            return order
        # The last, short batch stays last.
        whole = len(order) - len(order) % self.batch_size
        pools = np.arange(whole) // (_POOL * self.batch_size)
        lengths = self.data.ids[0].lengths[order[:whole]]
        batches = order[np.lexsort((lengths, pools))].reshape(-1, self.batch_size)
        order[:whole] = random.permutation(batches).ravel()
        return order

    def arrays(self, rows: np.ndarray) -> dict[str, Any]:
        """The examples at `rows` as plain arrays."""
        part = self.data.take(rows)
        ids = tuple((texts.values, texts.bounds) for texts in part.ids)
        cuts = self._cuts(part.ids[0].lengths)
        targets = {
            name: values.toarray() if sparse.issparse(values) else values
            for name, values in part.targets.items()
        }
        return {"ids": ids, "targets": targets, "cuts": cuts}

    def _cuts(self, lengths: np.ndarray) -> np.ndarray:
        """Where each batch starts. One that padding would blow up is halved."""
        cuts = np.r_[0 : len(lengths) : self.batch_size, len(lengths)]
        while self.group_by_length:
            sizes = np.diff(cuts)
            padded = sizes * np.maximum.reduceat(lengths, cuts[:-1])
            wasted = padded - np.add.reduceat(lengths, cuts[:-1])
            halves = (cuts[:-1] + sizes // 2)[wasted > _MOST_PADDING]
            if not len(halves):
                break
            cuts = np.union1d(cuts, halves)
        return cuts.astype("int32")

    def from_epoch(self, epoch: int) -> Iterator[dict[str, Any]]:
        """The stretches of this epoch and all later ones."""
        cuts = np.arange(1, self.stretches) * self.steps // self.stretches
        while True:
            for rows in np.split(self._order(epoch), cuts * self.batch_size):
                yield self.arrays(rows)
            epoch += 1
