"""Turning Python functions into TensorFlow graphs that are quick to make and call."""

import contextlib
import functools
import threading
import warnings
from collections.abc import Callable
from typing import Any

import tensorflow as tf

from zoo.primitives import has_gpu


def trace(function: Callable, *specs: Any) -> Callable:
    """`function` as one graph for these input specs.

    AutoGraph is off: no Python branch here depends on a tensor, and rewriting
    Keras's source would take longer than most training runs' first epoch.
    """
    return tf.function(function, autograph=False).get_concrete_function(*specs)


def _executor(one_thread: bool) -> Any:
    if one_thread and not has_gpu():
        return tf.experimental.function_executor_type("SINGLE_THREADED_EXECUTOR")
    return contextlib.nullcontext()


def traced_on_first_use(
    function: Callable, *specs: Any, one_thread: bool = True
) -> Callable:
    """`trace`, put off until needed; a plain function, which Keras does not track.

    `one_thread` runs ops one after another: handing small ones between threads costs
    more than running them. Each op may still use all cores.
    """
    lock = threading.Lock()

    @functools.cache
    def graph() -> Callable:
        with warnings.catch_warnings():
            # The gradient of a batch's distinct words is meant to be made dense.
            warnings.filterwarnings("ignore", "Converting sparse IndexedSlices")
            return trace(function, *specs)

    def call(*args: Any) -> Any:
        with _executor(one_thread):
            with lock:
                traced = graph()
            return traced(*args)

    return call
