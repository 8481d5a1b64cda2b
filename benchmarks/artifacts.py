"""Every way of predicting, for one text and for many, and the costs around it."""

import functools
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import Row, isolated, sample, seconds, table, timed_epochs

# The data set, and how many texts make "many". They repeat only past its size.
TEXTS = {"short": ("ag_news", 100_000), "long": ("imdb", 2000)}
# By architecture: the texts that it trains on, and its share of "many".
_SIZES = {
    **dict.fromkeys(("fasttext", "textcnn", "rcnn", "han", "dmn"), (1000, 1.0)),
    "bert": (32, 0.02),
}
_LONE_TEXTS = 50
_COSTS = ("import", "tracing", "to .tflite", "to SavedModel", "explain")


def _one_by_one(model: Any, texts: Sequence[str]) -> float:
    """Mean milliseconds for a call with one text."""
    model.predict(texts[:1])
    calls = texts[:_LONE_TEXTS]
    return 1000 * seconds(lambda: [model.predict([t]) for t in calls]) / len(calls)


def _command(tflite: Path, texts: Sequence[str]) -> float:
    lines = "".join(f"{' '.join(text.split())}\n" for text in texts).encode()
    command = [sys.executable, "-m", "zoo", "predict", str(tflite)]
    return seconds(
        lambda: subprocess.run(command, input=lines, capture_output=True, check=True)
    )


def _measure(length: str, architecture: str) -> Row:
    started = time.perf_counter()
    import export
    import zoo.training.api

    costs = [time.perf_counter() - started]
    (dataset, count), (trained_on, share) = TEXTS[length], _SIZES[architecture]
    examples = sample(dataset)
    texts = examples.take(np.arange(int(count * share)) % len(examples)).texts
    few = examples.take(range(len(examples) - trained_on, len(examples)))
    model, epochs = timed_epochs(few, architecture, epochs=2)
    with tempfile.TemporaryDirectory() as folder:
        tflite, saved = Path(folder, "model.tflite"), Path(folder, "saved")
        costs += [
            epochs[0] - epochs[1],
            seconds(lambda: export.to_tflite(model, tflite, "int8")),
            seconds(lambda: export.to_saved_model(model, saved)),
            seconds(lambda: zoo.explain(model, texts[0]), 2),
        ]
        row = {}
        for name, runs in {"Keras": model, "SavedModel": export.load(saved)}.items():
            row[f"{name}, ms for one"] = _one_by_one(runs, texts)
            many = seconds(functools.partial(runs.predict, texts))
            row[f"{name}, texts/s"] = len(texts) / many
        row["int8 .tflite, ms for one"] = _one_by_one(export.load(tflite), texts)
        row["zoo predict, s for one"] = _command(tflite, texts[:1])
        row["zoo predict, texts/s"] = len(texts) / _command(tflite, texts)
    return row | dict(zip(_COSTS, costs, strict=True))


def run() -> str:
    """For short texts and for long: a table of predicting, and one of other costs."""
    tables = []
    for length, (dataset, _) in TEXTS.items():
        rows = {name: isolated(_measure, length, name) for name in _SIZES}
        costs = {name: {c: row.pop(c) for c in _COSTS} for name, row in rows.items()}
        tables.append(table(f"{length} texts: {dataset}", rows))
        tables.append(table(f"{length} texts: seconds", costs))
    return "\n\n".join(tables)
