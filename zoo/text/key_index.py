"""A read-only hash table made of gathers, so that it converts to LiteRT and XLA."""

from typing import Any, NamedTuple

import numpy as np
from keras import ops

from zoo.primitives import gather

_LOAD = 0.95
# No key has this value: n-gram buckets are not negative, and a word's hash has 64 bits.
EMPTY = -1


def table_shape(keys: int) -> tuple[int, int]:
    """The number of groups and of slots for this many keys; both odd."""
    return keys | 1, (int(keys / _LOAD) + 8) | 1


def _scatter(keys: Any, multipliers: Any, slots: int) -> Any:
    # Without the sum, no multiplier could move the key 0.
    return (keys + multipliers) * multipliers % slots


class KeyIndex(NamedTuple):
    """A perfect hash: each small group of keys has a multiplier that scatters it.

    Attributes:
        keys: `[1 + slots]`, the key in each slot. Slot 0 stands for a missing key.
        multipliers: `[groups]`, of the keys' type; products wrap round.
    """

    keys: Any
    multipliers: Any

    @classmethod
    def build(cls, keys: np.ndarray) -> tuple[KeyIndex, np.ndarray]:
        """Index distinct integer keys; also return the slot of each."""
        group_count, slot_count = table_shape(len(keys))
        groups = keys % group_count
        sizes = np.bincount(groups, minlength=group_count)[groups]
        multipliers = np.ones(group_count, keys.dtype)
        slots = np.zeros(len(keys), "int64")
        is_taken = np.zeros(slot_count, bool)
        claims = np.zeros(slot_count, "int32")
        failed_at = np.full(group_count, -1, "int32")
        random, attempt = np.random.default_rng(0), 0

        # Large groups go first, while there is room; all of one size try at once.
        for size in range(sizes.max(initial=0), 0, -1):
            waiting = np.flatnonzero(sizes == size).astype("int32")
            while len(waiting):
                attempt += 1
                multiplier = random.integers(np.iinfo(keys.dtype).max, dtype=keys.dtype)
                wanted = _scatter(keys[waiting], multiplier, slot_count)
                claims[wanted] = waiting
                lost = is_taken[wanted] | (claims[wanted] != waiting)
                failed_at[groups[waiting[lost]]] = attempt
                won = failed_at[groups[waiting]] != attempt
                multipliers[groups[waiting[won]]] = multiplier
                slots[waiting[won]] = wanted[won] + 1
                is_taken[wanted[won]] = True
                waiting = waiting[~won]
        table = np.full(1 + slot_count, EMPTY, keys.dtype)
        table[slots] = keys
        return cls(table, multipliers), slots

    def find(self, keys: Any) -> Any:
        """The int32 slot of each key in a vector, or 0."""
        multipliers = gather(self.multipliers, keys % self.multipliers.shape[0])
        slots = (
            ops.cast(_scatter(keys, multipliers, self.keys.shape[0] - 1), "int32") + 1
        )
        return slots * ops.cast(ops.equal(gather(self.keys, slots), keys), "int32")
