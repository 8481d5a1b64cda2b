"""What `--max-size` costs in accuracy, beside C++ fastText's quantised models."""

import itertools
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.fasttext import CPP_SETTINGS, DIMENSION, cpp_accuracy, write_for_cpp
from benchmarks.harness import Row, isolated, sample, table
from zoo.data.datasets import load_dataset

# The data set, the architecture, and the sizes to export it at.
CASES = (
    ("ag_news", "fasttext", (1_000_000, 500_000, 250_000)),
    ("banking77", "fasttext", (1_000_000, 500_000)),
    ("ag_news", "textcnn", (2_000_000, 1_000_000)),
)
CPP_SIZE = 500_000
# `dsub`, `qnorm` and `retrain`. The best of these on test stands for the C++.
QUANTIZERS = list(itertools.product((2, 5), (True, False), (True, False)))
_CUTOFF_TRIES = 3


def _ours(dataset: str, architecture: str, sizes: tuple[int, ...]) -> dict[str, Row]:
    import export
    import zoo
    from zoo.evaluation.metrics import measure

    test = load_dataset(dataset, "test")
    model = zoo.train(sample(dataset), architecture, verbose=False)
    rows = {}
    with tempfile.TemporaryDirectory() as folder:
        for size in (None, *sizes):
            path = export.to_tflite(model, Path(folder, "a.tflite"), max_size=size)
            answers = export.load(path).predict(test.texts)
            scores = measure(model.info, answers, test.labels or [])
            rows[f"zoo, {size // 1000:,} kB" if size else "zoo, whole"] = {
                "bytes": f"{path.stat().st_size:,}",
                "test accuracy": f"{scores['accuracy']:.2%}",
                "calibration error": f"{scores['calibration_error']:.3f}",
            }
    return rows


def _quantized(whole: Path, size: int, **settings: Any) -> tuple[Any, int]:
    """The model with about the highest cutoff that fits in `size`, and its bytes."""
    import fasttext

    cutoff, path = size // 18, whole.with_suffix(".ftz")
    for attempt in itertools.count(1):
        model = fasttext.load_model(str(whole))
        model.quantize(cutoff=cutoff, **settings)
        model.save_model(str(path))
        filled = path.stat().st_size / size
        if filled <= 1 and (filled > 0.98 or attempt >= _CUTOFF_TRIES):
            break
        cutoff = int(0.995 * cutoff / filled)
    return model, path.stat().st_size


def _cpp(dataset: str, size: int) -> dict[str, Row]:
    import fasttext

    train, test = sample(dataset), load_dataset(dataset, "test")

    def row(model: Any, size: int) -> Row:
        return {
            "bytes": f"{size:,}",
            "test accuracy": f"{cpp_accuracy(model, test):.2%}",
        }

    with tempfile.TemporaryDirectory() as folder:
        data, whole = Path(folder, "train.txt"), Path(folder, "model.bin")
        write_for_cpp(train, data)
        # Below 10 threads it can stop on a NaN.
        shared = {"input": str(data), "thread": 12, "verbose": 0}
        model = fasttext.train_supervised(
            dim=DIMENSION, wordNgrams=2, **shared, **CPP_SETTINGS[dataset]
        )
        model.save_model(str(whole))
        small = [
            row(*_quantized(whole, size, dsub=d, qnorm=q, retrain=r, **shared))
            for d, q, r in QUANTIZERS
        ]
        return {
            "C++, whole": row(model, whole.stat().st_size),
            f"C++, {size // 1000:,} kB": max(small, key=lambda r: r["test accuracy"]),
        }


def compare(dataset: str, architecture: str, sizes: tuple[int, ...]) -> str:
    """One model's table."""
    rows = isolated(_ours, dataset, architecture, sizes)
    if architecture == "fasttext" and dataset in CPP_SETTINGS:
        rows |= isolated(_cpp, dataset, CPP_SIZE)
    del rows["peak MB"]
    return table(f"{architecture}, {dataset}", rows)


def run() -> str:
    """Every model's table."""
    return "\n\n".join(compare(*case) for case in CASES)
