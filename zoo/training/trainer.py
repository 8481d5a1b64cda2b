"""The one trainer: split, prepare, fit, calibrate."""

import dataclasses
import math
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras.callbacks import Callback

from zoo.console import notify
from zoo.data.examples import Examples
from zoo.evaluation.calibration import fit_min_score, fit_thresholds
from zoo.evaluation.metrics import label_matrix
from zoo.models.classifier import TextClassifier
from zoo.models.registry import find_architecture
from zoo.training.callbacks import Deadline, Validation, history_of
from zoo.training.checkpoints import Checkpoint, Progress
from zoo.training.course import Course
from zoo.training.exhaustion import exhaustion_explained
from zoo.training.fitting import Fitter
from zoo.training.preparation import Prepared, label_names, prepare, profile_of
from zoo.training.replicas import is_chief, undistributed
from zoo.training.settings import Settings, TrainingSettings, resolve_settings
from zoo.training.splitting import split_examples
from zoo.training.teaching import Teacher

# Nearly all validation texts count as familiar; these are the bounds on their share
# of known words.
_FAMILIAR_SHARES = (0.1, 0.6)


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


def _familiar_share(model: TextClassifier, scorer: Validation | None) -> float:
    if scorer is None:
        return float(np.mean(_FAMILIAR_SHARES))
    ids = scorer.ids[0]
    sample = ids.take(np.arange(0, len(ids), len(ids) // 500 + 1)).padded()
    shares = model.calibration.known_share(sample)
    return float(np.clip(np.quantile(shares, 0.05), *_FAMILIAR_SHARES))


def _calibrate(
    prepared: Prepared, scorer: Validation | None, scale: bool
) -> np.ndarray:
    """Fit the model's scores to held-out texts; return their probabilities."""
    model = prepared.model
    if scale:
        model.calibration.shift.assign(-np.log(prepared.label_weights))
        model.calibration.familiar_share.assign(_familiar_share(model, scorer))
    if scorer is None:
        return np.zeros((0, len(model.labels)), "float32")
    if scale:
        scaling, _ = scorer.scaled_logits()
        model.calibration.scale.assign(scaling.scale)
        model.calibration.shift.assign(scaling.shift)
        if model.info.multi_label:
            model.calibration.curve.assign(scaling.curve)
    probabilities, truth = model.predict_encoded(scorer.ids), scorer.truth
    if model.info.multi_label:
        thresholds = fit_thresholds(probabilities, truth)
        model.info = dataclasses.replace(model.info, thresholds=thresholds)
    given = model.info.decide(probabilities)
    min_score = fit_min_score(probabilities[given], truth[given])
    model.info = dataclasses.replace(model.info, min_score=min_score)
    return probabilities


def _divide(
    examples: Examples, validation: Examples | None, training: TrainingSettings
) -> tuple[Examples, Examples]:
    """What is fitted, and what is held out."""
    if validation is None:
        share = training.validation_split
        examples, validation = split_examples(examples, share, training.seed)
    if training.learn_label_names:
        examples += label_names(examples)
    return examples, validation


@exhaustion_explained()
def fit_classifier(
    examples: Examples,
    architecture: str,
    chosen: Mapping[str, Any],
    *,
    validation: Examples | None = None,
    teacher: Teacher | None = None,
    callbacks: Sequence[Callback] = (),
    log_dir: Path | None = None,
    checkpoint: Checkpoint | None = None,
    verbose: bool = True,
) -> Run:
    """Train a new model.

    Args:
        examples: The labelled texts.
        architecture: A name in the registry.
        chosen: Settings that differ from the defaults.
        validation: Held-out examples, in place of a split of `examples`.
        teacher: Labels the training texts, and altered copies of them.
        callbacks: Run after the trainer's own, so they see validation scores.
        log_dir: Where TensorBoard's curves go.
        checkpoint: Written after each epoch, and perhaps resumed from.
        verbose: Whether to show progress.
    """
    started = time.monotonic()
    entry = find_architecture(architecture)
    if teacher:
        chosen = teacher.student_settings(examples, chosen)
    if validation is not None:
        # Whoever holds a set out does not expect it to be trained on.
        chosen = {"refit": False, **chosen}
    settings = resolve_settings(entry, profile_of(examples, entry), chosen)
    training = settings.training
    examples, validation = _divide(examples, validation, training)
    training = dataclasses.replace(training, refit=training.refit and bool(validation))
    settings = dataclasses.replace(settings, training=training)
    prepared = prepare(examples, validation, entry, settings, teacher)
    model = prepared.model
    shared: dict[str, Any] = {"margin": training.margin}
    if examples.multi_label:
        shared["label_weights"] = prepared.label_weights
    fitter = Fitter(model, prepared.data, training, shared)

    progress = checkpoint.load() if checkpoint else Progress()
    started -= progress.seconds
    deadline = Deadline(started + (training.time_limit or math.inf))

    def save() -> None:
        if checkpoint:
            progress.seconds = time.monotonic() - started
            checkpoint.save(progress, fitter.state(), chosen.get("epochs"))

    own: list[Callback] = []
    scorer = None
    if validation:
        truth = label_matrix(validation.labels or [], model.labels)
        scorer = Validation(prepared.validation_ids, truth, prepared.label_weights)
        scorer.set_model(model)  # A resumed run may have no epoch left to do this.
        own.append(scorer)
    if log_dir and is_chief():
        own.append(keras.callbacks.TensorBoard(str(log_dir), write_graph=False))

    course = Course(fitter, progress, deadline, save, verbose)
    interrupted = course.fit(prepared.data, own, callbacks)
    probabilities = _calibrate(prepared, scorer, training.calibrate)
    if training.refit and not (interrupted or deadline.has_passed()):
        interrupted = course.refit(prepared.everything)
    if interrupted:
        notify("Interrupted: keeping the best model so far.")
    model = undistributed(model)
    model.history = history_of(progress.history)
    return Run(
        model,
        settings,
        progress.history,
        progress.best_epoch or progress.epochs,
        validation,
        probabilities,
        time.monotonic() - started,
        interrupted,
    )
