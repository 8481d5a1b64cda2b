"""Running TensorFlow and NumPy calls, which release the interpreter, on all cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each thread holds one batch in memory, and TensorFlow has threads of its own.
_MOST_THREADS = 8


def thread_map(
    function: Callable[[Item], Result], items: Sequence[Item]
) -> list[Result]:
    """`[function(item) for item in items]`, in threads."""
    if len(items) <= 1:
        return [function(item) for item in items]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        return list(pool.map(function, items))
