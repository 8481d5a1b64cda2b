"""Timing, isolation and tables, for every benchmark.

A benchmark is a module whose `run()` returns Markdown from `table`.
"""

import multiprocessing
import re
import resource
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from zoo.atomic import atomic_path
from zoo.data.datasets import load_dataset
from zoo.data.examples import Examples
from zoo.quiet import native_stderr_silenced

Row = dict[str, Any]


def sample(dataset: str, split: str = "train", count: int | None = None) -> Examples:
    """The same `count` examples at every call, in random order; by default all."""
    examples = load_dataset(dataset, split)
    return examples.take(np.random.default_rng(0).permutation(len(examples))[:count])


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The shortest of `repeats` runs."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def timed_epochs(data: Any, architecture: str, **settings: Any) -> tuple[Any, list]:
    """A trained model, and the seconds of each epoch. The first includes tracing."""
    import keras

    import zoo

    moments: list[float] = []

    def note(*_: Any) -> None:
        moments.append(time.perf_counter())

    clock = keras.callbacks.LambdaCallback(on_train_begin=note, on_epoch_end=note)
    settings = {"validation_split": 0, "verbose": False, **settings}
    model = zoo.train(data, architecture, callbacks=[clock], **settings)
    return model, np.diff(moments).tolist()


def _with_memory(contender: Callable[..., Row], *args: Any) -> Row:
    with native_stderr_silenced():
        row = contender(*args)
    return row | {"peak MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024}


def isolated(contender: Callable[..., Row], *args: Any) -> Row:
    """Run a contender in a new process, with its own threads; add its peak memory."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_with_memory, contender, *args).result()


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return "" if value is None else str(value)


def table(title: str, rows: Mapping[str, Row]) -> str:
    """A Markdown table with a line for each contender."""
    columns = list(dict.fromkeys(name for row in rows.values() for name in row))
    lines = [[title, *columns], ["-", *["-:"] * len(columns)]]
    lines += [
        [name, *(_cell(row.get(c)) for c in columns)] for name, row in rows.items()
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def lead(ours: Row, peers: Sequence[Row], columns: Sequence[str]) -> Row:
    """Our rate over the best peer's, for columns in which more is better."""
    ratios = {c: ours[c] / max(p[c] for p in peers if c in p) for c in columns}
    return {c: f"**{ratio:.{1 + (ratio < 1)}f}x**" for c, ratio in ratios.items()}


def publish(page: str, section: str, tables: str) -> None:
    """Put `tables` between a section's two comments in a page under docs/."""
    path = Path(__file__).parent.parent / "docs" / page
    between = re.compile(rf"(<!-- {section} -->\n).*?(<!-- /{section} -->)", re.DOTALL)
    text = between.sub(lambda m: f"{m[1]}{tables}\n{m[2]}", path.read_text("utf-8"))
    with atomic_path(path) as draft:
        draft.write_text(text, "utf-8")
