"""The ways in which papers split their data and choose between models."""

import statistics
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from recipes.harness.recipe import Outcome, Settings
from recipes.harness.records import Record
from zoo.data.examples import Examples

if TYPE_CHECKING:
    from recipes.harness.job import Job

_REPORTED = ("scores", "validation", "best_epoch", "settings")


def fixed_split(
    job: Job,
    *,
    learning_rates: Sequence[float] = (),
    scored_on: str = "test",
    rewrite: Callable[[Examples], Examples] | None = None,
) -> Outcome:
    """Train on `train`, or on SST's phrases, and score a given split.

    Args:
        job: The run.
        learning_rates: Candidates, of which the best on validation counts.
        scored_on: `"validation"` where the test labels are not public. Training
            then does not see that split.
        rewrite: Changes the training examples.
    """
    from recipes.harness.trial import Splits, run_trial

    train = job.load("train")
    if job.has("phrases"):
        train = job.load("phrases")
    stops_early = job.has("validation") and scored_on != "validation"
    splits = Splits(
        rewrite(train) if rewrite else train,
        job.load("validation") if stops_early else None,
        job.load(scored_on),
    )
    candidates: list[tuple[str, Settings]] = [("run", {})]
    if learning_rates and "learning_rate" not in job.request.changes:
        candidates = [(f"rate-{r:g}", {"learning_rate": r}) for r in learning_rates]

    def merit(record: Record) -> float:
        scores = record["scores" if scored_on == "validation" else "validation"]
        return scores.get(job.recipe.metrics[0], 0.0)

    def is_best(record: Record) -> bool:
        return all(merit(record) > merit(earlier) for earlier in job.trials)

    trials = {
        name: run_trial(job, name, splits, settings, is_best)
        for name, settings in job.several(candidates)
    }
    best = max(trials.values(), key=merit)
    tried = {name: merit(record) for name, record in trials.items()}
    return {key: best[key] for key in _REPORTED} | (
        {"candidates": tried} if len(tried) > 1 else {}
    )


def deal_folds(count: int, folds: int, seed: int) -> list[np.ndarray]:
    """The test rows of each fold: at random and unstratified, as in Kim's code."""
    rows = np.random.default_rng(seed).permutation(count)
    return [np.sort(fold) for fold in np.array_split(rows, folds)]


def cross_validation(
    job: Job, *, folds: int = 10, settings: Settings | None = None, prefix: str = ""
) -> Outcome:
    """The mean over folds. The job's model is that of its first trial.

    Args:
        job: The run.
        folds: How many.
        settings: Those that differ from the job's.
        prefix: Sets these trials apart from others of the same job.
    """
    from recipes.harness.trial import Splits, run_trial

    examples, records = job.load("train"), []
    dealt = deal_folds(len(examples), folds, job.request.seed)
    for number, rows in enumerate(job.several(dealt), 1):
        others = np.setdiff1d(np.arange(len(examples)), rows)
        splits = Splits(examples.take(others), None, examples.take(rows))
        name, notes = f"{prefix}fold-{number}", {"test_rows": rows.tolist()}
        records.append(
            run_trial(
                job, name, splits, settings or {}, lambda _: not job.trials, notes
            )
        )
    means = {
        split: {
            name: statistics.fmean(record[split][name] for record in records)
            for name in records[0][split]
        }
        for split in ("scores", "validation")
    }
    return means | {
        "folds": [record["scores"][job.recipe.metrics[0]] for record in records],
        "settings": records[0]["settings"],
    }
