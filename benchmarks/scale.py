"""Time and memory of default training from a file, at ten times the rows."""

import csv
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.harness import Row, isolated, sample, table, timed_epochs

_ROWS = (200_000, 2_000_000)


def write_rows(path: Path, count: int) -> None:
    """New texts, each the words of two AG News rows of one label, cut and joined."""
    examples, by_label = sample("ag_news"), defaultdict(list)
    for text, (label,) in zip(examples.texts, examples.labels or [], strict=True):
        by_label[label].append(text.split())
    random, labels = np.random.default_rng(0), sorted(by_label)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "label"])
        for kind, *rows, cut in random.integers(1 << 30, size=(count, 4)).tolist():
            label = labels[kind % len(labels)]
            first, second = (by_label[label][r % len(by_label[label])] for r in rows)
            cut %= len(first)
            writer.writerow([" ".join(first[:cut] + second[cut:]), label])


def _train(path: Path) -> Row:
    import zoo.training.api  # noqa: F401  Imports are not timed.

    started = time.perf_counter()
    # A share, so that both sizes validate on a tenth or less and grow alike.
    _, epochs = timed_epochs(
        path, "fasttext", epochs=2, validation_split=0.01, refit=False
    )
    return {
        "file MB": path.stat().st_size / 1e6,
        "s an epoch": epochs[-1],
        "s in all": time.perf_counter() - started,
    }


def run() -> str:
    """The table."""
    rows = {}
    with tempfile.TemporaryDirectory() as folder:
        for count in _ROWS:
            write_rows(path := Path(folder, "rows.csv"), count)
            rows[f"{count:,} rows"] = isolated(_train, path)
    small, large = rows.values()
    rows["ratio"] = {name: f"**{large[name] / small[name]:.1f}x**" for name in small}
    return table("fasttext, two epochs from a CSV", rows)
