"""What vectors from `zoo.embed` on IMDB know, and what they add to a TextCNN on MR.

`python -m benchmarks.word_vectors` rewrites the table in docs/word-vectors.md.
"""

import os
import time
from pathlib import Path
from typing import Any

import numpy as np
import typer

import zoo
from benchmarks.harness import Row, publish, table
from zoo.data.datasets import load_dataset
from zoo.evaluation.metrics import measure
from zoo.text.word_vectors import WordVectors
from zoo.training.splitting import split_examples


def _nearest_to_good(source: Any) -> str:
    return ", ".join(word for word, _ in zoo.neighbours(source, "good", top=4))


def _on_mr(vectors: WordVectors, variant: str) -> tuple[Any, str]:
    train, test = split_examples(load_dataset("mr"), 0.2, seed=1)
    model = zoo.train(train, "textcnn", vectors=vectors, variant=variant, verbose=False)
    scores = measure(model.info, model.predict(test.texts), test.labels or [])
    return model, f"{scores['accuracy']:.1%}"


def _row(vectors: WordVectors) -> Row:
    questions = Path(os.environ["ZOO_DATA"], "vectors", "questions-words.txt")
    total = zoo.score_analogies(vectors, questions)["total"]
    tuned, non_static = _on_mr(vectors, "non-static")
    return {
        "analogies right": f"{total['right'] / total['asked']:.1%}",
        "MR, static": _on_mr(vectors, "static")[1],
        "MR, non-static": non_static,
        'nearest to "good"': _nearest_to_good(vectors),
        "after tuning": _nearest_to_good(tuned),
    }


def main() -> None:
    """Learn each kind of vector, and compare them with noise of the same size."""
    reviews, rows = load_dataset("imdb"), {}
    for method in ("counts", "cbow", "skipgram"):
        started = time.process_time()
        vectors = zoo.embed(reviews, method=method, verbose=False)
        rows[f"`{method}`"] = {"CPU s": time.process_time() - started} | _row(vectors)
    table_shape, spread = vectors.vectors.shape, vectors.vectors.std()
    noise = np.random.default_rng(0).normal(0, spread, table_shape).astype("float32")
    rows["random"] = {
        "MR, static": _on_mr(WordVectors(vectors.words, noise), "static")[1]
    }
    typer.echo(tables := table("vectors", rows))
    publish("word-vectors.md", "word_vectors", tables)


if __name__ == "__main__":
    typer.run(main)
