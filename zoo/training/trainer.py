"""The one trainer: split, prepare, fit, calibrate."""

import dataclasses
import math
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np

from zoo.console import notify
from zoo.data.examples import Examples
from zoo.evaluation.calibration import fit_min_score, fit_thresholds
from zoo.evaluation.metrics import label_matrix
from zoo.models.classifier import TextClassifier
from zoo.models.registry import find_architecture
from zoo.training.callbacks import Deadline, ProgressBar, Validation
from zoo.training.fitting import Fitter
from zoo.training.preparation import prepare, profile_of
from zoo.training.settings import Settings, resolve_settings
from zoo.training.splitting import split_examples

# Ordinary text has far more known words than this; gibberish has fewer.
_FAMILIAR_SHARE = 0.5


@dataclasses.dataclass(frozen=True)
class Run:
    """A trained model and how it came about.

    Attributes:
        model: The classifier.
        settings: Every setting, defaults included.
        history: Each logged value, by epoch.
        best_epoch: The epoch whose weights were kept, counted from 1.
        validation: The held-out examples; possibly none.
        validation_probabilities: Their scores, from before any refit.
        seconds: From examples to model.
        interrupted: Whether Ctrl-C ended the fitting.
    """

    model: TextClassifier
    settings: Settings
    history: dict[str, list[float]]
    best_epoch: int
    validation: Examples
    validation_probabilities: np.ndarray
    seconds: float
    interrupted: bool


def _calibrate(
    model: TextClassifier, validation: Validation, scale: bool
) -> np.ndarray:
    """Fit the model's scores to held-out texts; return their probabilities."""
    if scale:
        scaling, _ = validation.scaled_logits()
        model.calibration.scale.assign(scaling.scale)
        model.calibration.shift.assign(scaling.shift)
    probabilities, truth = model.predict_encoded(validation.ids), validation.truth
    if model.info.multi_label:
        thresholds = fit_thresholds(probabilities, truth)
        model.info = dataclasses.replace(model.info, thresholds=thresholds)
    given = model.info.decide(probabilities)
    min_score = fit_min_score(probabilities[given], truth[given])
    model.info = dataclasses.replace(model.info, min_score=min_score)
    return probabilities


def fit_classifier(
    examples: Examples,
    architecture: str,
    chosen: Mapping[str, Any],
    *,
    validation: Examples | None = None,
    callbacks: Sequence[keras.callbacks.Callback] = (),
    log_dir: Path | None = None,
    verbose: bool = True,
) -> Run:
    """Train a new model.

    Args:
        examples: The labelled texts.
        architecture: A name in the registry.
        chosen: Settings that differ from the defaults.
        validation: Held-out examples, in place of a split of `examples`.
        callbacks: Run after the trainer's own, so they see validation scores.
        log_dir: Where TensorBoard's curves go.
        verbose: Whether to show progress.
    """
    started = time.monotonic()
    entry = find_architecture(architecture)
    settings = resolve_settings(entry, profile_of(examples, entry), chosen)
    training = settings.training
    if validation is None:
        examples, validation = split_examples(
            examples, training.validation_split, training.seed
        )
    prepared = prepare(examples + validation, entry, settings)
    model, everything = prepared.model, prepared.data
    data = everything.take(np.arange(len(examples))) if validation else everything
    shared = {"label_weights": prepared.label_weights} if examples.multi_label else {}
    fitter = Fitter(model, data, training, shared)

    history = keras.callbacks.History()
    deadline = Deadline(started + (training.time_limit or math.inf))
    own: list[keras.callbacks.Callback] = [deadline, history]
    if validation:
        held_out = everything.take(np.arange(len(examples), len(everything)))
        truth = label_matrix(validation.labels or [], model.labels)
        scorer = Validation(held_out.ids, truth, prepared.label_weights)
        stopping = keras.callbacks.EarlyStopping(
            f"val_{training.monitor}",
            mode="min" if training.monitor == "loss" else "max",
            patience=training.patience,
            restore_best_weights=True,
        )
        own = [scorer, *own, stopping]
    if verbose:
        own.append(ProgressBar())
    if log_dir:
        own.append(keras.callbacks.TensorBoard(str(log_dir), write_graph=False))

    interrupted = False
    try:
        fitter.fit(data, range(training.epochs), [*own, *callbacks])
    except KeyboardInterrupt:
        for callback in own:
            callback.on_train_end()
        if not history.history:
            raise
        notify("Interrupted: keeping the best model so far.")
        interrupted = True
    best_epoch = stopping.best_epoch + 1 if validation else len(history.epoch)

    if training.calibrate:
        model.calibration.shift.assign(-np.log(prepared.label_weights))
        model.calibration.familiar_share.assign(_FAMILIAR_SHARE)
    probabilities = np.zeros((0, len(model.labels)), "float32")
    if validation:
        probabilities = _calibrate(model, scorer, training.calibrate)
        if training.refit and not interrupted and not deadline.has_passed:
            fitter.refit(everything, best_epoch, [ProgressBar("Refit")] * verbose)
    model.history = history
    return Run(
        model,
        settings,
        history.history,
        best_epoch,
        validation,
        probabilities,
        time.monotonic() - started,
        interrupted,
    )
