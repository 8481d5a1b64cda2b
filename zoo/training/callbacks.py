"""The trainer's own Keras callbacks."""

import math
import time
from typing import Any

import keras
import numpy as np
from rich import progress

from zoo.console import notify, stderr
from zoo.evaluation.calibration import Scaling, fit_scaling
from zoo.text.token_ids import TokenIds
from zoo.training.checkpoints import Progress
from zoo.training.fitting import Fitter
from zoo.training.replicas import from_chief

Logs = dict[str, Any] | None


def history_of(values: dict[str, list[float]]) -> keras.callbacks.History:
    """What Keras leaves in `model.history`, from each logged value by epoch."""
    history = keras.callbacks.History()
    history.history, history.epoch = values, list(range(len(values["loss"])))
    return history


class Validation(keras.callbacks.Callback):
    """Adds `val_loss` and `val_accuracy` to the logs of later callbacks.

    The loss is taken after calibration. A raw loss rises as a model grows sure of
    itself, and would stop training while accuracy is still improving. Accuracy is
    that of the top label.
    """

    def __init__(
        self, ids: list[TokenIds], truth: np.ndarray, label_weights: np.ndarray
    ) -> None:
        super().__init__()
        self.ids, self.truth, self.label_weights = ids, truth, label_weights

    def scaled_logits(self) -> tuple[Scaling, np.ndarray]:
        """The best scaling for the model as it stands, and the logits under it."""
        logits = self.model.predict_encoded(self.ids, logits=True)
        multi_label = self.model.info.multi_label
        scaling = fit_scaling(logits, self.truth, multi_label, self.label_weights)
        return scaling, scaling.apply(logits)

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        scaling, logits = self.scaled_logits()
        right = self.truth[np.arange(len(logits)), logits.argmax(axis=1)]
        scores = from_chief([scaling.loss, float(right.mean())])
        logs["val_loss"], logs["val_accuracy"] = scores


class BestEpoch(keras.callbacks.Callback):
    """Keeps `progress`, stops after `patience` epochs with no gain, and goes back."""

    def __init__(self, progress: Progress, fitter: Fitter) -> None:
        super().__init__()
        self.progress, self.fitter = progress, fitter

    def _is_best(self, scores: list[float]) -> bool:
        if not self.progress.best_epoch or self.fitter.settings.monitor == "last":
            return True
        settings, best = self.fitter.settings, scores[self.progress.best_epoch - 1]
        gain = best - scores[-1] if settings.monitor == "loss" else scores[-1] - best
        return gain > settings.min_gain * best

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        progress, settings = self.progress, self.fitter.settings
        for name, value in logs.items():
            progress.history.setdefault(name, []).append(float(value))
        watched = "val_accuracy" if settings.monitor == "accuracy" else "val_loss"
        if scores := progress.history.get(watched):
            if self._is_best(scores):
                progress.best_weights = self.fitter.snapshot()
                progress.best_epoch = progress.epochs
            elif progress.epochs - progress.best_epoch >= settings.patience:
                self.model.stop_training = True
            if settings.monitor == "accuracy" and scores[progress.best_epoch - 1] == 1:
                self.model.stop_training = True  # No later epoch could be kept.

    def on_train_end(self, logs: Logs = None) -> None:
        if self.progress.best_weights:
            self.fitter.restore(self.progress.best_weights)


class Deadline(keras.callbacks.Callback):
    """Stops training at a `time.monotonic` moment."""

    def __init__(self, moment: float) -> None:
        super().__init__()
        self.moment = moment

    def has_passed(self) -> bool:
        """Whether time is up, by the chief's clock."""
        is_set = self.moment < math.inf
        return is_set and bool(*from_chief([time.monotonic() >= self.moment]))

    def on_train_batch_end(self, batch: int, logs: Logs = None) -> None:
        if self.has_passed():
            self.model.stop_training = True


class ProgressBar(keras.callbacks.Callback):
    """A bar for the running epoch and a line for each finished one, on stderr."""

    def __init__(self, title: str = "Epoch") -> None:
        super().__init__()
        self.title = title
        self._bar = progress.Progress(
            console=stderr, transient=True, disable=not stderr.is_terminal
        )
        self._task = self._bar.add_task("")

    def on_epoch_begin(self, epoch: int, logs: Logs = None) -> None:
        self._started = time.monotonic()
        title = f"{self.title} {epoch + 1}"
        self._bar.reset(self._task, description=title, total=self.params["steps"])
        self._bar.start()

    def on_train_batch_end(self, batch: int, logs: Logs = None) -> None:
        self._bar.advance(self._task)

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        scores = "  ".join(
            f"{name} {value:.4f}" for name, value in (logs or {}).items()
        )
        seconds = time.monotonic() - self._started
        notify(f"{self.title} {epoch + 1}  {seconds:.1f} s  {scores}")

    def on_train_end(self, logs: Logs = None) -> None:
        if self._bar.live.is_started:
            self._bar.stop()
