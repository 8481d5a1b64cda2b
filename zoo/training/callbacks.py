"""The trainer's own Keras callbacks."""

import time
from typing import Any

import keras
import numpy as np
from rich import progress

from zoo.console import notify, stderr
from zoo.evaluation.calibration import Scaling, fit_scaling
from zoo.text.token_ids import TokenIds

Logs = dict[str, Any] | None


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
        return scaling, logits * scaling.scale + scaling.shift

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        scaling, logits = self.scaled_logits()
        right = self.truth[np.arange(len(logits)), logits.argmax(axis=1)]
        logs.update(val_loss=scaling.loss, val_accuracy=float(right.mean()))


class BestEpoch(keras.callbacks.EarlyStopping):
    """Early stopping in which a gain must be a share of the best score so far."""

    def __init__(self, monitor: str, patience: int, min_gain: float) -> None:
        mode = "min" if monitor == "loss" else "max"
        super().__init__(
            f"val_{monitor}", mode=mode, patience=patience, restore_best_weights=True
        )
        self._signed_gain = -min_gain if mode == "min" else min_gain

    def on_epoch_end(self, epoch: int, logs: Logs = None) -> None:
        super().on_epoch_end(epoch, logs)
        self.min_delta = self._signed_gain * self.best


class Deadline(keras.callbacks.Callback):
    """Stops training at a `time.monotonic` moment."""

    def __init__(self, moment: float) -> None:
        super().__init__()
        self.moment = moment

    @property
    def has_passed(self) -> bool:
        """Whether time is up."""
        return time.monotonic() >= self.moment

    def on_train_batch_end(self, batch: int, logs: Logs = None) -> None:
        if self.has_passed:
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
