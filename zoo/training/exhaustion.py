"""A message in place of TensorFlow's error, when memory or the disk runs out."""

import contextlib
from collections.abc import Iterator

import tensorflow as tf

from zoo.errors import UserError


@contextlib.contextmanager
def exhaustion_explained() -> Iterator[None]:
    """TensorFlow gives both as one kind of error, so its message decides."""
    try:
        yield
    except (tf.errors.ResourceExhaustedError, tf.errors.OutOfRangeError) as error:
        if "OOM" in error.message:
            raise UserError(
                "Training ran out of memory. Lower batch_size or max_bytes."
            ) from error
        if "events" not in error.message:
            raise
        raise UserError(
            "Could not write TensorBoard's logs. Is the disk full? Any earlier model "
            "is as it was. Free some space, or write elsewhere."
        ) from error
