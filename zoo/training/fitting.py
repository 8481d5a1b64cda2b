"""Keras's `fit`, with a training function that runs many steps on token ids."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from zoo.errors import UserError
from zoo.graphs import traced_on_first_use
from zoo.layers.recurrence import is_recurrent
from zoo.models.classifier import TextClassifier
from zoo.primitives import Tensor, pad_rows
from zoo.training.batching import Batches, Encoded
from zoo.training.optimizer import RowSparse
from zoo.training.settings import TrainingSettings

_PREDICTION_BATCHES_A_STRETCH = 4


def _learning_rate(settings: TrainingSettings, steps: int) -> Any:
    if settings.schedule == "constant":
        return settings.learning_rate
    return WarmUpAndDecay(settings.learning_rate, int(steps * settings.warmup), steps)


@keras.saving.register_keras_serializable(package="zoo")
class WarmUpAndDecay(keras.optimizers.schedules.LearningRateSchedule):
    """A rate that rises to `peak` over `warmup` steps, and falls to zero at `steps`."""

    def __init__(self, peak: float, warmup: int, steps: int) -> None:
        self.peak, self.warmup, self.steps = peak, warmup, steps

    def __call__(self, step: Tensor) -> Tensor:
        step = tf.cast(step, "float32")
        rising = (step + 1) / (self.warmup + 1)
        falling = (self.steps - step) / (self.steps - self.warmup)
        return self.peak * tf.maximum(tf.minimum(rising, falling), 0.0)

    def get_config(self) -> dict[str, Any]:
        return {"peak": self.peak, "warmup": self.warmup, "steps": self.steps}


def _padded(values: Tensor, bounds: Tensor) -> Tensor:
    return pad_rows(values[bounds[0] : bounds[-1]], bounds - bounds[0])


class Fitter:
    """Fits a classifier's own layers, so callbacks see the model that takes text.

    Args:
        model: The classifier.
        data: The training examples; their number sets the schedule.
        settings: The optimiser's and the batches'.
        shared_targets: Targets that are the same for every example.
    """

    def __init__(
        self,
        model: TextClassifier,
        data: Encoded,
        settings: TrainingSettings,
        shared_targets: dict[str, np.ndarray],
    ) -> None:
        self.model = model
        self.settings = settings
        self._shared_targets = shared_targets
        batches = self.batches(data)
        self.optimizer = RowSparse(
            settings.optimizer,
            _learning_rate(settings, batches.updates * settings.epochs),
            settings.momentum,
            settings.weight_decay,
            settings.clip_norm,
            settings.epsilon,
        )
        self.optimizer.build(model.trainable_weights)
        self._start = self.snapshot() if settings.refit else []
        spec = tf.nest.map_structure(
            lambda array: tf.TensorSpec([None, *array.shape[1:]], array.dtype),
            batches.arrays(np.arange(1)),
        )
        self._run_stretch = traced_on_first_use(
            self._stretch, spec, one_thread=is_recurrent(model)
        )

    def batches(self, data: Encoded) -> Batches:
        """How `fit` deals `data`."""
        positions = self.model.batch_positions * _PREDICTION_BATCHES_A_STRETCH
        settings = self.settings
        return Batches(
            data,
            settings.batch_size,
            settings.group_by_length,
            positions,
            settings.seed,
        )

    def _step(self, ids: list[Tensor], targets: dict[str, Tensor]) -> Tensor:
        """Update the weights; return the batch's summed loss."""
        model = self.model
        targets |= self._shared_targets | {"step": self.optimizer.iterations.value}
        with tf.GradientTape() as tape:
            features = model.encoder(ids, training=True)
            losses = model.output_layer.loss(features, targets)
            total = tf.reduce_sum(losses * targets["weights"])
            mean = total / self.settings.batch_size
        weights = model.trainable_weights
        self.optimizer.apply(tape.gradient(mean, weights), weights)
        return total

    def _stretch(self, stretch: dict[str, Any]) -> Tensor:
        cuts = stretch["cuts"]

        def step(batch: Tensor, total: Tensor) -> tuple[Tensor, Tensor]:
            start, end = cuts[batch - 1], cuts[batch]
            ids = [_padded(v, bounds[start : end + 1]) for v, bounds in stretch["ids"]]
            targets = {name: v[start:end] for name, v in stretch["targets"].items()}
            return batch + 1, total + self._step(ids, targets)

        return tf.while_loop(
            lambda batch, _: batch < tf.size(cuts),
            step,
            (1, 0.0),
            parallel_iterations=1,
        )[1]

    @contextlib.contextmanager
    def _compiled(self, stretches: Iterator[dict[str, Any]]) -> Iterator[None]:
        """Afterwards the model holds no optimiser, which would triple its file."""
        model = self.model
        model.compile(self.optimizer, jit_compile=False)
        (tracker,) = model.metrics

        def train_function(_: Iterator) -> dict[str, float]:
            stretch = tf.nest.map_structure(tf.constant, next(stretches))
            total = self._run_stretch(stretch)
            if not np.isfinite(total):
                raise UserError(
                    "Training diverged: the loss is no longer a number. Lower "
                    f"learning_rate from {self.settings.learning_rate:g}."
                )
            tracker.total.assign_add(total)
            tracker.count.assign_add(float(len(stretch["targets"]["weights"])))
            return {"loss": float(tracker.result())}

        model.train_function = train_function
        try:
            yield
        finally:
            model.train_function = model.optimizer = None
            model.compiled = False

    def fit(
        self,
        data: Encoded,
        epochs: range,
        callbacks: Sequence[keras.callbacks.Callback],
    ) -> None:
        """Run `epochs`. To callbacks, a stretch is one batch."""
        batches = self.batches(data)
        # Keras only counts steps on its dataset. A `from_generator` one would set the
        # whole process's allocator to give memory back at once, slowing all later work.
        with self._compiled(batches.from_epoch(epochs.start)):
            self.model.fit(
                tf.data.Dataset.from_tensors(0).repeat(),
                initial_epoch=epochs.start,
                epochs=epochs.stop,
                steps_per_epoch=batches.stretches,
                callbacks=list(callbacks),
                shuffle=False,
                verbose=0,
            )

    def snapshot(self) -> list[np.ndarray]:
        """The trainable weights as they stand."""
        return [variable.numpy() for variable in self.model.trainable_weights]

    def restore(self, snapshot: list[np.ndarray]) -> None:
        """Go back to a snapshot."""
        for variable, value in zip(self.model.trainable_weights, snapshot, strict=True):
            variable.assign(value)

    def restart(self) -> None:
        """Go back to the first weights and a new optimiser, without tracing again."""
        self.restore(self._start)
        for variable in self.optimizer.variables:
            variable.assign(tf.zeros(variable.shape, variable.dtype))
        if self.settings.schedule == "constant":
            self.optimizer.learning_rate = self.settings.learning_rate
