"""One training and its scores, kept in a file so that a run resumes after it."""

import shutil
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.metrics import matthews_corrcoef

from recipes.harness.job import Job
from recipes.harness.recipe import Settings
from recipes.harness.records import Record, read_record, write_record
from zoo.console import notify
from zoo.data.examples import Examples
from zoo.evaluation.metrics import measure
from zoo.model_info import ModelInfo
from zoo.predictor import predict_examples
from zoo.training.request import fingerprint
from zoo.training.run_folder import write_run
from zoo.training.trainer import fit_classifier


class Splits(NamedTuple):
    """With no `validation`, the trainer holds out its `validation_split` of `train`."""

    train: Examples
    validation: Examples | None
    test: Examples


def score(
    metrics: Sequence[str], info: ModelInfo, answers: np.ndarray, examples: Examples
) -> dict[str, float]:
    """Of `zoo evaluate`'s scores, `matthews` and `f1_LABEL`, those that are named."""
    if not examples.labels:
        return {}
    scores = measure(info, answers, examples.labels)
    scores |= {f"f1_{label}": row["f1"] for label, row in scores["per_label"].items()}
    if "matthews" in metrics:
        given = np.take(info.labels, answers.argmax(axis=1))
        scores["matthews"] = matthews_corrcoef([x for (x,) in examples.labels], given)
    return {name: float(scores[name]) for name in metrics}


def _train(
    job: Job,
    name: str,
    splits: Splits,
    chosen: Settings,
    keep: Callable[[Record], bool],
) -> Record:
    architecture, metrics = job.recipe.paper.architecture, job.recipe.metrics
    assert architecture is not None
    logs = job.out / "logs" / name
    shutil.rmtree(logs, ignore_errors=True)
    started = time.process_time()
    run = fit_classifier(
        splits.train, architecture, chosen, validation=splits.validation, log_dir=logs
    )
    if run.interrupted:
        # The trainer keeps a half-trained model, whose score is not the recipe's.
        raise KeyboardInterrupt
    cpu_seconds, info = time.process_time() - started, run.model.info
    answers = predict_examples(run.model, splits.test)
    settings = run.settings.flat()
    if settings.get("vectors"):
        settings["vectors"] = settings["vectors"].name
    record = {
        "scores": score(metrics, info, answers, splits.test),
        "validation": score(
            metrics, info, run.validation_probabilities, run.validation
        ),
        "best_epoch": run.best_epoch,
        "seconds": run.seconds,
        "cpu_seconds": cpu_seconds,
        "settings": settings,
        "predictions": np.take(info.labels, answers.argmax(axis=1)).tolist(),
    }
    if keep(record):
        write_run(run, job.out, splits.test)
    return record


def run_trial(
    job: Job,
    name: str,
    splits: Splits,
    settings: Settings,
    keep: Callable[[Record], bool],
    notes: Record | None = None,
) -> Record:
    """Train and score, unless `trials/NAME.json` is of the same data and settings.

    Args:
        job: The run that this is part of.
        name: Of its record and its logs.
        splits: The examples.
        settings: Those that differ from the job's.
        keep: Says from the record whether the model becomes the job's `model.keras`.
        notes: More for the record.
    """
    path = job.out / "trials" / f"{name}.json"
    chosen = job.trainer_settings(settings)
    inputs = fingerprint(settings, *splits)
    record = read_record(path)
    if record.get("inputs") == inputs:
        notify(f"{name}: finished earlier.")
    else:
        notify(f"{name}: training on {len(splits.train):,} examples.")
        record = {
            "inputs": inputs,
            **_train(job, name, splits, chosen, keep),
            **(notes or {}),
        }
        write_record(path, record, indent=None)
    job.trials.append(record)
    return record
