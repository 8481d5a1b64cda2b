"""Running TensorFlow and NumPy calls, which release the interpreter, on all cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each thread holds one batch in memory, and TensorFlow has threads of its own.
THREADS = min(os.cpu_count() or 1, 8)


def thread_map(
    function: Callable[[Item], Result], items: Sequence[Item]
) -> list[Result]:
    """`[function(item) for item in items]`, in threads."""
    if len(items) <= 1:
        return [function(item) for item in items]
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(function, items))
