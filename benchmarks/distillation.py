"""A student beside its teacher, and beside the same model trained alone.

`python -m benchmarks.distillation TEACHER.keras` takes a Banking77 teacher, and
rewrites the table in docs/distillation.md.
"""

import functools
import tempfile
from pathlib import Path
from typing import Any

import typer

import export
import zoo
from benchmarks.harness import Row, publish, seconds, table
from export.runners import TFLiteRunner
from zoo.data.datasets import load_dataset
from zoo.evaluation.metrics import measure

_STUDENTS: dict[str, dict[str, Any]] = {
    "fastText": {},
    "`character_ngrams=none`": {"character_ngrams": None},
}


def _as_int8(model: Any) -> Row:
    test = load_dataset("banking77", "test")
    with tempfile.TemporaryDirectory() as folder:
        path = export.to_tflite(model, Path(folder, "model.tflite"), "int8")
        runner, size = TFLiteRunner(path, workers=1), path.stat().st_size
        scores = measure(runner.info, runner.predict(test.texts), test.labels or [])
        taken = seconds(functools.partial(runner.predict, test.texts), 3)
    return {
        "test accuracy": f"{100 * scores['accuracy']:.2f}",
        "MB": size / 1e6,
        "µs a text": 1e6 * taken / len(test),
    }


def main(teacher_path: Path) -> None:
    """Train the students; then score and time every int8 `.tflite` on one thread."""
    teacher, train = export.load(teacher_path), load_dataset("banking77")
    models = {"teacher": teacher}
    for name, settings in _STUDENTS.items():
        models[f"{name}, distilled"] = zoo.distill(teacher, train, **settings)
        models[f"{name}, alone"] = zoo.train(train, max_size="2MB", **settings)
    rows = {name: _as_int8(model) for name, model in models.items()}
    tables = table("int8 .tflite", rows)
    typer.echo(tables)
    publish("distillation.md", "distillation", tables)


if __name__ == "__main__":
    typer.run(main)
