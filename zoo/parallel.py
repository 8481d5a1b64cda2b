"""Running TensorFlow and NumPy calls, which release the interpreter, on all cores."""

import collections
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

# Each thread holds one batch in memory, and TensorFlow has threads of its own.
THREADS = min(os.cpu_count() or 1, 8)


def thread_stream[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item]
) -> Iterator[Result]:
    """`map(function, items)` in threads, which stay only a little ahead."""
    if len(items) <= 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(THREADS) as pool:
        running: collections.deque[Future[Result]] = collections.deque()
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > 2 * THREADS:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def thread_map[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item]
) -> list[Result]:
    """`[function(item) for item in items]`, in threads."""
    return list(thread_stream(function, items))
