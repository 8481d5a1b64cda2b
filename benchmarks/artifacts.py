"""Every way of predicting, for one text and for many, short and long."""

import functools
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.harness import Row, isolated, sample, seconds, table

ARCHITECTURES = ("fasttext", "textcnn", "rcnn", "han", "dmn")
# The data set, and how many of its test texts make "many".
TEXTS = {"short": ("ag_news", 5000), "long": ("imdb", 500)}
_TRAINING_TEXTS = 1000
_LONE_TEXTS = 100


def _one_by_one(model: Any, texts: list[str]) -> float:
    """Mean milliseconds for a call with one text."""
    model.predict(texts[:1])
    calls = texts[:_LONE_TEXTS]
    return 1000 * seconds(lambda: [model.predict([t]) for t in calls]) / len(calls)


def _command(tflite: Path, texts: list[str]) -> float:
    lines = "".join(f"{' '.join(text.split())}\n" for text in texts).encode()
    command = [sys.executable, "-m", "zoo", "predict", str(tflite)]
    return seconds(
        lambda: subprocess.run(command, input=lines, capture_output=True, check=True)
    )


def _measure(length: str, architecture: str) -> Row:
    import export
    import zoo

    dataset, count = TEXTS[length]
    texts = sample(dataset, "test", count).texts
    model = zoo.train(
        sample(dataset, "train", _TRAINING_TEXTS),
        architecture,
        epochs=1,
        validation_split=0,
        verbose=False,
    )
    with tempfile.TemporaryDirectory() as folder:
        tflite = export.to_tflite(model, Path(folder, "model.tflite"), "int8")
        saved = export.load(export.to_saved_model(model, Path(folder, "saved")))
        row = {}
        for name, predictor in {"Keras": model, "SavedModel": saved}.items():
            row[f"{name}, ms for one"] = _one_by_one(predictor, texts)
            many = seconds(functools.partial(predictor.predict, texts), 2)
            row[f"{name}, texts/s"] = count / many
        row["int8 .tflite, ms for one"] = _one_by_one(export.load(tflite), texts)
        row["zoo predict, s for one"] = _command(tflite, texts[:1])
        row["zoo predict, texts/s"] = count / _command(tflite, texts)
    return row


def run() -> str:
    """A table for short texts and one for long."""
    return "\n\n".join(
        table(
            f"{length} texts: {TEXTS[length][0]}",
            {name: isolated(_measure, length, name) for name in ARCHITECTURES},
        )
        for length in TEXTS
    )
