"""One optimiser for all architectures, whose step costs nothing for unused rows."""

from collections.abc import Sequence
from typing import Any, Literal

import keras
import tensorflow as tf

from zoo.primitives import gather, local_copy

Rule = Literal["sgd", "adagrad", "adadelta", "adam"]

_SLOTS = {"sgd": 1, "adagrad": 1, "adadelta": 2, "adam": 2}
_DEFAULT_EPSILON = {"sgd": 0.0, "adagrad": 1e-8, "adadelta": 1e-6, "adam": 1e-7}
_RHO = 0.95
_BETAS = (0.9, 0.999)


def _merge_repeated_rows(gradient: Any) -> Any:
    if not isinstance(gradient, tf.IndexedSlices):
        return gradient
    # Most tables are read at the output of `distinct`, which has no repeats.
    if not tf.executing_eagerly():
        source = gradient.indices
        while source.op.type in ("Reshape", "Identity", "ExpandDims", "Squeeze"):
            source = source.op.inputs[0]
        if source.op.type == "Unique" and source.value_index == 0:
            return gradient
    rows, index = tf.unique(gradient.indices)
    values = tf.math.unsorted_segment_sum(gradient.values, index, tf.size(rows))
    return tf.IndexedSlices(values, rows, gradient.dense_shape)


@keras.saving.register_keras_serializable(package="zoo")
class RowSparse(keras.optimizers.Optimizer):
    """SGD, Adagrad, Adadelta or Adam, in TensorFlow's fused kernels.

    Rows of a table that a batch does not use keep their values and their running
    averages, where Keras's optimisers rewrite the whole table at every step.

    Args:
        rule: The update rule.
        learning_rate: A number or a schedule.
        momentum: For SGD.
        decay_rate: Decoupled weight decay, as in AdamW, on matrices and used rows.
        clip_norm: The limit on the length of all gradients together.
        epsilon: Added to an adaptive rule's divisor.
    """

    def __init__(
        self,
        rule: Rule = "adam",
        learning_rate: Any = 1e-3,
        momentum: float = 0.0,
        decay_rate: float = 0.0,
        clip_norm: float | None = None,
        epsilon: float | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(learning_rate=learning_rate, **kwargs)
        self.rule = rule
        self.momentum = momentum
        self.decay_rate = decay_rate
        self.clip_norm = clip_norm
        self.epsilon = epsilon or _DEFAULT_EPSILON[rule]

    def build(self, variables: Sequence[keras.Variable]) -> None:
        if self.built:
            return
        super().build(variables)
        count = 0 if self.rule == "sgd" and not self.momentum else _SLOTS[self.rule]
        self._slots = [
            [self.add_variable_from_reference(v, f"slot_{i}") for i in range(count)]
            for v in variables
        ]

    def _clip_gradients(self, grads: list) -> list:
        # Keras would sum over replicas last, after which rows repeat again.
        if tf.distribute.get_strategy().num_replicas_in_sync > 1:
            grads = tf.distribute.get_replica_context().all_reduce("SUM", grads)
        grads = [_merge_repeated_rows(gradient) for gradient in grads]
        if not self.clip_norm:
            return grads
        return tf.clip_by_global_norm(grads, self.clip_norm)[0]

    def _backend_update_step(self, grads: list, variables: list, rate: Any) -> None:
        # Each replica has the whole gradient by now, and updates its own copy.
        for gradient, variable in zip(grads, variables, strict=True):
            self.update_step(gradient, variable, rate)

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        rate = tf.cast(learning_rate, variable.dtype)
        slots = [*map(local_copy, self._slots[self._get_variable_index(variable)])]
        variable = local_copy(variable)
        rows = None
        if isinstance(gradient, tf.IndexedSlices):
            gradient, rows = gradient.values, gradient.indices
        if self.decay_rate and len(variable.shape) > 1:
            values = variable if rows is None else gather(variable, rows)
            self._subtract(variable, rows, values * (rate * self.decay_rate))

        if not slots:
            self._subtract(variable, rows, gradient * rate)
        elif self.rule == "adagrad" and rows is not None:
            # Several times faster than the fused kernel on short rows.
            squares = gather(slots[0], rows) + gradient * gradient
            slots[0].scatter_update(tf.IndexedSlices(squares, rows))
            steps = rate * gradient / (tf.sqrt(squares) + self.epsilon)
            self._subtract(variable, rows, steps)
        elif self.rule == "adam":
            self._adam(variable, slots, gradient, rows, rate)
        else:
            kernel, settings = {
                "sgd": ("KerasMomentum", {"momentum": self.momentum}),
                "adagrad": ("AdagradV2", {"epsilon": self.epsilon}),
                "adadelta": (
                    "Adadelta",
                    {"rho": _RHO, "epsilon": self.epsilon},
                ),
            }[self.rule]
            settings |= {"var": variable.handle, "lr": rate, "grad": gradient}
            handles = (slot.handle for slot in slots)
            settings |= dict(zip(("accum", "accum_update"), handles, strict=False))
            if rows is None:
                getattr(tf.raw_ops, f"ResourceApply{kernel}")(**settings)
            else:
                apply = getattr(tf.raw_ops, f"ResourceSparseApply{kernel}")
                apply(indices=rows, **settings)

    @staticmethod
    def _subtract(variable: Any, rows: Any, values: Any) -> None:
        if rows is None:
            variable.assign_sub(values)
        else:
            # Faster than `scatter_sub`, and the same, since no row repeats.
            moved = gather(variable, rows) - values
            variable.scatter_update(tf.IndexedSlices(moved, rows))

    def _adam(
        self, variable: Any, slots: list, gradient: Any, rows: Any, rate: Any
    ) -> None:
        (mean, square), (beta_1, beta_2) = slots, _BETAS
        step = tf.cast(self.iterations + 1, variable.dtype)
        if rows is None:
            tf.raw_ops.ResourceApplyAdam(
                var=variable.handle,
                m=mean.handle,
                v=square.handle,
                beta1_power=beta_1**step,
                beta2_power=beta_2**step,
                lr=rate,
                beta1=beta_1,
                beta2=beta_2,
                epsilon=self.epsilon,
                grad=gradient,
            )
            return
        # TensorFlow has no fused kernel for sparse Adam.
        means = beta_1 * gather(mean, rows) + (1 - beta_1) * gradient
        squares = beta_2 * gather(square, rows) + (1 - beta_2) * gradient * gradient
        mean.scatter_update(tf.IndexedSlices(means, rows))
        square.scatter_update(tf.IndexedSlices(squares, rows))
        rate *= tf.sqrt(1 - beta_2**step) / (1 - beta_1**step)
        steps = rate * means / (tf.sqrt(squares) + self.epsilon)
        self._subtract(variable, rows, steps)

    def get_config(self) -> dict[str, Any]:
        names = ("rule", "momentum", "decay_rate", "clip_norm", "epsilon")
        return super().get_config() | {name: getattr(self, name) for name in names}
