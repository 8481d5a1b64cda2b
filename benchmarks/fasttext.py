"""fastText beside the authors' C++, from raw text to a model and to predictions."""

import statistics
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import Row, isolated, lead, sample, seconds, table
from benchmarks.peers.svm import make_svm
from zoo.data.datasets import load_dataset
from zoo.data.examples import Examples

DIMENSION = 10
RATES = ("train texts/s", "train again", "predict texts/s")
# The paper's settings for each kind of data.
CPP_SETTINGS = {"ag_news": {"lr": 0.25}, "imdb": {"lr": 0.5}}
# The quickest settings that matched the C++ on a validation split.
ONE_PASS = {
    "embedding_dim": DIMENSION,
    "epochs": 1,
    "validation_split": 0,
    "weighting": "idf",
    "max_ngrams": None,
}
STEPS = {
    "ag_news": {"buckets": 100_003, "batch_size": 2048, "learning_rate": 0.2},
    "imdb": {"buckets": 200_003, "batch_size": 256, "learning_rate": 0.15},
}


def normalise(text: str) -> str:
    """The cleaning of fastText's classification-results.sh. Chained replacements are
    faster than `translate` or a regular expression."""
    text = text.lower().replace("<br />", " ")
    for mark in "'.,()!?":
        text = text.replace(mark, f" {mark} ")
    for mark in '";:\n':
        text = text.replace(mark, " ")
    return text


def _data(dataset: str) -> tuple[Examples, Examples]:
    return sample(dataset), load_dataset(dataset, "test")


def _accuracy(given: list[str], truth: Iterable[Iterable[str]] | None) -> float:
    """The share of answers that are among their text's labels."""
    pairs = zip(given, truth or [], strict=True)
    return statistics.fmean(label in row for label, row in pairs)


def _row(train: Examples, accuracy: float, *times: float) -> Row:
    return {
        "test accuracy": f"{accuracy:.2%}",
        **dict(zip(RATES, len(train) / np.array(times), strict=True)),
    }


def _ours(dataset: str, settings: dict) -> Row:
    from zoo import train as fit

    train, test = _data(dataset)
    started = time.perf_counter()
    model = fit(train, verbose=False, **settings)
    training = time.perf_counter() - started
    again = seconds(lambda: fit(train, verbose=False, **settings))
    given = np.take(model.labels, model.predict(test.texts).argmax(axis=1)).tolist()
    return _row(
        train,
        _accuracy(given, test.labels),
        training,
        again,
        seconds(lambda: model.predict(train.texts), 2),
    )


def _cpp_label(label: str) -> str:
    """A label as one word, since the C++ ends it at a space."""
    return f"__label__{label.replace(' ', '_')}"


def write_for_cpp(train: Examples, path: Path) -> None:
    """Normalise, and write the file that the C++ needs."""
    rows = zip(train.labels or [], train.texts, strict=True)
    lines = (f"{' '.join(map(_cpp_label, r))} {normalise(t)}\n" for r, t in rows)
    path.write_text("".join(lines), "utf-8")


def train_cpp(train: Examples, threads: int, **settings: Any) -> Any:
    """From raw text, through that file, for its five epochs."""
    import fasttext

    with tempfile.TemporaryDirectory() as folder:
        write_for_cpp(train, path := Path(folder, "train.txt"))
        settings = {"dim": DIMENSION, "wordNgrams": 2, **settings}
        return fasttext.train_supervised(
            str(path), thread=threads, verbose=0, **settings
        )


def _predict_cpp(model: Any, texts: Sequence[str]) -> list[list[str]]:
    return model.predict([normalise(text) for text in texts])[0]


def cpp_accuracy(model: Any, test: Examples) -> float:
    """How often a C++ model's top label is right."""
    given = [labels[0] for labels in _predict_cpp(model, test.texts)]
    return _accuracy(given, (map(_cpp_label, row) for row in test.labels or []))


def _cpp(dataset: str, threads: int) -> Row:
    import fasttext  # noqa: F401  Imports are not timed.

    train, test = _data(dataset)
    started = time.perf_counter()
    try:
        model = train_cpp(train, threads, **CPP_SETTINGS[dataset])
        training = time.perf_counter() - started
        again = seconds(lambda: train_cpp(train, threads, **CPP_SETTINGS[dataset]))
    except RuntimeError:  # Below 10 threads it can stop on a NaN.
        return {"test accuracy": "stopped on NaN"}
    predicting = seconds(lambda: _predict_cpp(model, train.texts), 2)
    return _row(train, cpp_accuracy(model, test), training, again, predicting)


def _svm(dataset: str) -> Row:
    train, test = _data(dataset)
    svm, labels = make_svm(), np.ravel(train.labels or [])
    training = seconds(lambda: svm.fit(train.texts, labels))
    predicting = seconds(lambda: svm.predict(train.texts))
    accuracy = _accuracy(svm.predict(test.texts).tolist(), test.labels)
    return _row(train, accuracy, training, training, predicting) | {RATES[1]: None}


def compare(dataset: str) -> str:
    """One data set's table."""
    ours = isolated(_ours, dataset, ONE_PASS | STEPS[dataset])
    peers = {f"C++, {n} threads": isolated(_cpp, dataset, n) for n in (2, 12)}
    rows = {
        "zoo, one pass": ours,
        **peers,
        "lead": lead(ours, list(peers.values()), RATES),
        "zoo, all defaults": isolated(_ours, dataset, {}),
        "scikit-learn SVM": isolated(_svm, dataset),
    }
    return table(f"fasttext, {dataset}", rows)


def run() -> str:
    """Every data set's table."""
    return "\n\n".join(map(compare, CPP_SETTINGS))
