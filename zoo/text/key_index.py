"""A read-only hash table made of gathers, so that it converts to LiteRT and XLA."""

from typing import Any, NamedTuple

import numpy as np
from keras import ops

from zoo.primitives import gather


class KeyIndex(NamedTuple):
    """Integer keys, grouped by their remainder.

    Attributes:
        keys: `[1 + keys]`. Slot 0 stands for a missing key.
        starts: `[groups]`, where the search for each group begins.
        depth: The size of the largest group.
    """

    keys: Any
    starts: Any
    depth: int

    @classmethod
    def build(cls, keys: np.ndarray) -> tuple["KeyIndex", np.ndarray]:
        """Index distinct keys; slot `i + 1` holds `keys[order[i]]`."""
        groups = keys % (len(keys) | 1)
        order = np.argsort(groups)
        sizes = np.bincount(groups, minlength=len(keys) | 1)
        depth = max(int(sizes.max()), 1)
        # The last groups start early, so that a search never runs off the end.
        starts = np.minimum(1 + np.cumsum(sizes) - sizes, 1 + len(keys) - depth)
        return cls(np.pad(keys[order], (1, 0)), starts.astype("int32"), depth), order

    def find(self, keys: Any) -> Any:
        """The slot of each key in a vector, or 0."""
        first = gather(self.starts, keys % self.starts.shape[0])
        slots = first + np.arange(self.depth, dtype="int32")[:, None]  # [depth, keys]
        matches = ops.equal(gather(self.keys, slots), keys)
        return ops.max(slots * ops.cast(matches, "int32"), axis=0)
