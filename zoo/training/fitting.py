"""Keras's `fit`, with a training function that runs many steps on token ids."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from zoo.errors import UserError
from zoo.graphs import traced_on_first_use
from zoo.layers.recurrence import is_recurrent
from zoo.models.classifier import TextClassifier
from zoo.primitives import Tensor, has_gpu, pad_rows, rounded_up
from zoo.training.batching import Batches, Encoded
from zoo.training.optimizer import RowSparse
from zoo.training.replicas import share_of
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


def _in_few_shapes(
    ids: list[Tensor], targets: dict[str, Tensor], batch_size: int
) -> tuple[list[Tensor], dict[str, Tensor]]:
    """A batch with padding, and empty rows of no weight, up to round sizes."""
    rows = tf.shape(ids[0])[0]
    below = [0, tf.minimum(rounded_up(rows), batch_size) - rows]
    widths = [tf.shape(part)[1] for part in ids]
    return [
        tf.pad(part, [below, [0, rounded_up(width) - width]])
        for part, width in zip(ids, widths, strict=True)
    ], {
        name: tf.pad(values, [below, *[[0, 0]] * (values.shape.rank - 1)])
        for name, values in targets.items()
    }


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
        shared_targets: dict[str, Any],
    ) -> None:
        self.model = model
        self.settings = settings
        self._shared_targets = shared_targets
        self._strategy = tf.distribute.get_strategy()
        uses_xla = settings.jit_compile
        self._uses_xla = has_gpu() if uses_xla is None else uses_xla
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
        weights = set(map(id, model.weights))
        seeds = [
            variable for variable in model.variables if id(variable) not in weights
        ]
        self._changing = [*model.trainable_weights, *seeds, *self.optimizer.variables]
        self._start = self.snapshot() if settings.refit else []
        spec = tf.nest.map_structure(
            lambda array: tf.TensorSpec([None, *array.shape[1:]], array.dtype),
            batches.arrays(np.arange(1)),
        )
        one_thread = is_recurrent(model) and not tf.distribute.has_strategy()
        self._run_stretch = traced_on_first_use(
            self._stretch, spec, one_thread=one_thread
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

    def _gradients(
        self, ids: list[Tensor], targets: dict[str, Tensor], step: Tensor
    ) -> tuple[Tensor, list[Any]]:
        """The summed loss of some rows, and their part of a batch's gradients."""
        model = self.model
        targets = targets | self._shared_targets | {"step": step}
        with tf.GradientTape() as tape:
            features = model.encoder(ids, training=True)
            losses = model.output_layer.loss(features, targets)
            total = tf.reduce_sum(losses * targets["weights"])
            mean = total / self.settings.batch_size
        return total, tape.gradient(mean, model.trainable_weights)

    def _step(self, stretch: dict[str, Any], start: Tensor, end: Tensor) -> Tensor:
        """On one replica: update the weights, and return its rows' summed loss."""
        has_rows = 1.0
        if self._strategy.num_replicas_in_sync > 1:
            start, end = share_of(start, end)
            # Networks need a row, so a replica with none borrows one at no weight.
            has_rows, end = tf.cast(end > start, "float32"), tf.maximum(end, start + 1)
        ids = [_padded(v, bounds[start : end + 1]) for v, bounds in stretch["ids"]]
        targets = {name: v[start:end] for name, v in stretch["targets"].items()}
        targets["weights"] *= has_rows
        gradients_of = self._gradients
        if self._uses_xla:
            ids, targets = _in_few_shapes(ids, targets, self.settings.batch_size)
            gradients_of = tf.function(gradients_of, autograph=False, jit_compile=True)
        step = tf.convert_to_tensor(self.optimizer.iterations)
        total, gradients = gradients_of(ids, targets, step)
        self.optimizer.apply(gradients, self.model.trainable_weights)
        return total

    def _stretch(self, stretch: dict[str, Any]) -> Tensor:
        cuts, strategy = stretch["cuts"], self._strategy

        def step(batch: Tensor, total: Tensor) -> tuple[Tensor, Tensor]:
            totals = strategy.run(self._step, (stretch, cuts[batch - 1], cuts[batch]))
            return batch + 1, total + strategy.reduce("SUM", totals, axis=None)

        return tf.while_loop(
            lambda batch, _: batch < tf.size(cuts),
            step,
            (1, 0.0),
            parallel_iterations=1,
        )[1]

    def _run(self, arrays: dict[str, Any]) -> Tensor:
        stretch = tf.nest.map_structure(tf.constant, arrays)
        if self._strategy.num_replicas_in_sync == 1:
            return self._run_stretch(stretch)
        # Within one call a collective op keeps its shapes, and rows' gradients do not.
        steps = itertools.pairwise(arrays["cuts"])
        return sum(self._run_stretch(stretch | {"cuts": tf.constant(s)}) for s in steps)

    @contextlib.contextmanager
    def _compiled(self, stretches: Iterator[dict[str, Any]]) -> Iterator[None]:
        """Afterwards the model holds no optimiser, which would triple its file."""
        model = self.model
        model.compile(self.optimizer, jit_compile=False)
        (tracker,) = model.metrics

        def train_function(_: Iterator) -> dict[str, float]:
            stretch = next(stretches)
            total = self._run(stretch)
            if not np.isfinite(total):
                raise UserError(
                    "Training diverged: the loss is no longer a number. Lower "
                    f"learning_rate from {self.settings.learning_rate:g}."
                )
            tracker.total.assign(tracker.total + total)
            tracker.count.assign(tracker.count + len(stretch["targets"]["weights"]))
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
                self._strategy.distribute_datasets_from_function(
                    lambda _: tf.data.Dataset.from_tensors([0]).repeat()
                ),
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

    def state(self) -> list[np.ndarray]:
        """All that fitting changes: a `snapshot`, random seeds and the optimiser."""
        return [variable.numpy() for variable in self._changing]

    def continue_from(self, state: list[np.ndarray]) -> None:
        """Go to a `state`."""
        if [v.shape for v in self._changing] != [value.shape for value in state]:
            raise UserError(
                "The checkpoint is of another model, perhaps from another release. "
                "Leave out --resume to start again."
            )
        for variable, value in zip(self._changing, state, strict=True):
            variable.assign(value)

    def restart(self) -> None:
        """Go back to the first weights and a new optimiser, without tracing again."""
        self.restore(self._start)
        for variable in self.optimizer.variables:
            variable.assign(tf.zeros(variable.shape, variable.dtype))
        if self.settings.schedule == "constant":
            self.optimizer.learning_rate = self.settings.learning_rate
