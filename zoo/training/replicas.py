"""Training on several devices or machines, through `tf.distribute`.

Every worker reads the same data and builds the same model. Each replica then takes
its share of every batch, so a run is the same whatever their number.
"""

import contextlib
import functools
import json
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import tensorflow as tf

from zoo.errors import UserError
from zoo.models.classifier import TextClassifier
from zoo.primitives import Tensor


@functools.cache
def _cluster() -> tf.distribute.Strategy:
    """TensorFlow allows one for each process."""
    try:
        return tf.distribute.MultiWorkerMirroredStrategy()
    except RuntimeError as error:
        raise UserError(
            "With TF_CONFIG, make a MultiWorkerMirroredStrategy before any other use "
            f"of TensorFlow, and train in its scope. {error}"
        ) from error


def _names_a_cluster() -> bool:
    try:
        return bool(json.loads(os.environ.get("TF_CONFIG") or "{}").get("cluster"))
    except (ValueError, AttributeError) as error:
        raise UserError(f"TF_CONFIG is not a JSON object: {error}") from error


@contextlib.contextmanager
def distributed(mirror: bool = False) -> Iterator[None]:
    """The caller's scope if it has one, else `TF_CONFIG`'s, else with `mirror` one
    over this machine's GPUs."""
    with contextlib.ExitStack() as stack:
        if not tf.distribute.has_strategy():
            if _names_a_cluster():
                stack.enter_context(_cluster().scope())
            elif mirror:
                stack.enter_context(tf.distribute.MirroredStrategy().scope())
        try:
            yield
        except tf.errors.OpError as error:
            if not has_workers():
                raise
            raise UserError(
                "A worker failed or was lost. Start them all again with --resume. "
                f"TensorFlow reported: {type(error).__name__}. TF_CPP_MIN_LOG_LEVEL=0 "
                "shows more."
            ) from error


def has_workers() -> bool:
    """Whether other processes take part."""
    strategy = tf.distribute.get_strategy()
    replicas = strategy.num_replicas_in_sync
    return replicas > 1 and replicas > len(strategy.extended.worker_devices)


def is_chief() -> bool:
    """Whether this is the one process that writes."""
    return not has_workers() or tf.distribute.get_strategy().extended.should_checkpoint


def from_chief(values: Sequence[float]) -> list[float]:
    """The chief's values. All workers must call this, and so all decide alike."""
    if not has_workers():
        return list(values)
    strategy = tf.distribute.get_strategy()
    shares = strategy.experimental_distribute_values_from_function(
        lambda replica: tf.constant(
            np.where(replica.replica_id_in_sync_group, 0.0, values), "float64"
        )
    )
    return strategy.reduce("SUM", shares, axis=None).numpy().tolist()


def share_of(start: Tensor, end: Tensor) -> tuple[Tensor, Tensor]:
    """This replica's part of the rows from `start` to `end`; it may be empty."""
    replica = tf.distribute.get_replica_context()
    number, count = replica.replica_id_in_sync_group, replica.num_replicas_in_sync
    size = end - start
    return start + size * number // count, start + size * (number + 1) // count


def undistributed(model: TextClassifier) -> TextClassifier:
    """The model with ordinary variables, which one process can use and export alone."""
    if not tf.distribute.has_strategy():
        return model
    # A scope belongs to its thread, and cannot be left from inside.
    with ThreadPoolExecutor(1) as pool:
        plain = pool.submit(TextClassifier.from_config, model.get_config()).result()
    plain.set_weights(model.get_weights())
    return plain
