"""The fastText recipes' recorded scores, beside the authors' C++ on the same rows.

`python -m benchmarks.fasttext_recipes` rewrites the table in docs/accuracy.md.
"""

import statistics
from typing import Any

import typer

from benchmarks.fasttext import cpp_accuracy, train_cpp
from benchmarks.harness import Row, publish, sample, table
from recipes.__main__ import RESULTS
from recipes.harness.records import Record, read_record
from zoo.data.datasets import load_dataset


def _cpp_score(run: Record) -> float:
    """With the run's seed and settings, on shuffled rows as in the authors' script."""
    settings, test = run["settings"], load_dataset(run["dataset"], "test")
    train = sample(run["dataset"])
    # The recipe makes a row of each tag, where the C++ draws one tag for each pass.
    tags_a_text = statistics.fmean(map(len, train.labels or []))
    theirs: dict[str, Any] = {
        "dim": settings["embedding_dim"],
        "wordNgrams": settings["ngrams"],
        "bucket": settings["buckets"],
        "lr": settings["learning_rate"] / settings["batch_size"],
        "epoch": round(settings["epochs"] * tags_a_text),
        "loss": settings["loss"].replace("hierarchical", "hs"),
    }
    return cpp_accuracy(train_cpp(train, 12, seed=run["seed"], **theirs), test)


def main() -> None:
    """Train the C++ once for each recorded run."""
    cells: dict[str, list[Record]] = {}
    for path in sorted(RESULTS.glob("fasttext_*/*.json")):
        run = read_record(path)
        cells.setdefault(f"`{run['recipe']}` {run['variant']}", []).append(run)
    rows: dict[str, Row] = {}
    for name, runs in cells.items():
        ours = 100 * statistics.fmean(next(iter(r["scores"].values())) for r in runs)
        theirs = 100 * statistics.fmean(map(_cpp_score, runs))
        rows[name] = {
            "seeds": len(runs),
            "ours": f"{ours:.2f}",
            "C++": f"{theirs:.2f}",
            "difference": f"{ours - theirs:+.2f}",
        }
    typer.echo(tables := table("recipe", rows))
    publish("accuracy.md", "fasttext_recipes", tables)


if __name__ == "__main__":
    typer.run(main)
