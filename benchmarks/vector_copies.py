"""What TextCNN loses when its word vectors are cut down or normalised.

The recorded runs had a word2vec copy that is both. A fuller, unnormalised GloVe is
given each defect in turn. `python -m benchmarks.vector_copies` rewrites the table in
docs/accuracy.md.
"""

import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import typer
from scipy.stats import sem

from benchmarks.harness import Row, publish, table
from recipes.harness.job import Job, Request
from recipes.harness.recipe import GLOVE, WORD2VEC, Pretrained
from recipes.harness.results_page import load_recipes
from recipes.harness.vectors import local_copy
from zoo.errors import UserError
from zoo.text.embed import save_vectors
from zoo.text.word_vectors import WordVectors

_PATIENCE = {"textcnn_cr": 8, "textcnn_mr": 5, "textcnn_sst2": 3}


def _load(source: Pretrained) -> WordVectors:
    if not (path := local_copy(source)):
        raise UserError(f"Put a file named {source.pattern} in $ZOO_DATA/vectors.")
    return WordVectors.load(path)


def _copies() -> dict[str, WordVectors]:
    """All at word2vec's usual length, on average, since Kim's rate suits that."""
    glove, known = _load(GLOVE), {word.lower() for word in _load(WORD2VEC).words}
    lengths = np.linalg.norm(glove.vectors, axis=1, keepdims=True)
    scaled = glove.vectors * WORD2VEC.length / lengths.mean()
    normalised = glove.vectors * WORD2VEC.length / lengths
    rows = [row for row, word in enumerate(glove.words) if word in known]
    fewer = [glove.words[row] for row in rows]
    return {
        "whole": WordVectors(glove.words, scaled),
        "cut down": WordVectors(fewer, scaled[rows]),
        "normalised": WordVectors(glove.words, normalised),
        "both": WordVectors(fewer, normalised[rows]),
    }


def _scores(name: str, vectors: Path) -> list[float]:
    """Multichannel's test accuracy in %, on each fold or else at each seed."""
    recipe, changes = load_recipes()[name], {"patience": _PATIENCE[name]}
    scores: list[float] = []
    for seed in recipe.seeds:
        request = Request(name, "multichannel", seed, False, changes, vectors)
        result = Job(recipe, request, vectors.parent / name).run(overwrite=True)
        scores += result.get("folds", [result["scores"]["accuracy"]])
    return [100 * score for score in scores]


def _change(scores: list[float], whole: list[float]) -> str:
    changes = np.subtract(scores, whole)
    return f"{changes.mean():+.1f} ± {sem(changes):.1f}"


def main() -> None:
    """Run Kim's recipes on each copy, with the same folds and seeds."""
    rows: dict[str, Row] = defaultdict(dict)
    whole: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        for label, copy in _copies().items():
            save_vectors(copy, path := Path(folder, "copy.bin"))
            for name in _PATIENCE:
                scores = _scores(name, path)
                rows[label][f"`{name}`"] = (
                    _change(scores, whole[name])
                    if name in whole
                    else f"{statistics.fmean(scores):.1f}"
                )
                whole.setdefault(name, scores)
    typer.echo(tables := table("GloVe", rows))
    publish("accuracy.md", "vector_copies", tables)


if __name__ == "__main__":
    typer.run(main)
