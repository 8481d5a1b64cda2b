"""`ops.scan` for recurrences, in time that is linear in the length.

TensorFlow's own gradient of a scan, and LiteRT's loops, each copy the whole sequence
at every step.
"""

from collections.abc import Callable

import tensorflow as tf
from keras import ops

from zoo.primitives import ON_TENSORFLOW, Tensor, is_for_litert

Series = dict[str, Tensor]
# (state, one time's slice of each series, weights) to the next state.
Step = Callable[[Tensor, Series, Tensor], Tensor]

_LITERT_BLOCK = 128


def _length(series: Series) -> Tensor:
    return ops.shape(next(iter(series.values())))[0]


def _at(series: Series, time: Tensor) -> Series:
    return {name: tf.gather(values, time) for name, values in series.items()}


def _forward(step: Step, start: Tensor, series: Series, weights: Tensor) -> Tensor:
    length = _length(series)

    def body(time: Tensor, state: Tensor, states: tf.TensorArray) -> tuple:
        state = step(state, _at(series, time), weights)
        state.set_shape(start.shape)
        return time + 1, state, states.write(time, state)

    states = tf.TensorArray(start.dtype, length, element_shape=start.shape)
    loop = tf.while_loop(lambda time, *_: time < length, body, (0, start, states))
    return loop[2].stack()


def _backward(
    step: Step, before: Tensor, series: Series, weights: Tensor, upstream: Tensor
) -> tuple[Tensor, Series, Tensor]:
    """Gradients of the start, the series and the weights. Each step is run again
    from the state `before` it, so the states are all that is kept."""
    length = _length(series)

    def body(time: Tensor, of_state: Tensor, of_series: dict, total: Tensor) -> tuple:
        inputs = (tf.gather(before, time), _at(series, time), weights)
        with tf.GradientTape(watch_accessed_variables=False) as tape:
            tape.watch(inputs)
            after = step(*inputs)
        earlier, now, of_weights = tape.gradient(
            after, inputs, of_state + tf.gather(upstream, time)
        )
        earlier.set_shape(of_state.shape)
        of_series = {name: of_series[name].write(time, now[name]) for name in now}
        return time - 1, earlier, of_series, total + of_weights

    arrays = {name: tf.TensorArray(x.dtype, length) for name, x in series.items()}
    first = (length - 1, tf.zeros_like(before[0]), arrays, tf.zeros_like(weights))
    _, of_start, arrays, of_weights = tf.while_loop(lambda t, *_: t >= 0, body, first)
    return of_start, {name: array.stack() for name, array in arrays.items()}, of_weights


def _in_blocks(step: Step, start: Tensor, series: Series, weights: Tensor) -> Tensor:
    length = _length(series)

    def body(time: Tensor, states: Tensor) -> tuple[Tensor, Tensor]:
        block = {name: x[time : time + _LITERT_BLOCK] for name, x in series.items()}
        more = _forward(step, tf.reshape(states[-1], start.shape), block, weights)
        return time + _LITERT_BLOCK, tf.concat([states, more], axis=0)

    shapes = (tf.TensorShape([]), tf.TensorShape([None, *start.shape]))
    loop = tf.while_loop(lambda time, _: time < length, body, (0, start[None]), shapes)
    return loop[1][1:]


def scan(
    step: Step, start: Tensor, series: Series, weights: Tensor, training: bool
) -> Tensor:
    """`[length, ...]`: the state after each step along the series' first axis."""
    if not ON_TENSORFLOW:
        return ops.scan(lambda old, now: (step(old, now, weights),) * 2, start, series)[
            1
        ]
    if is_for_litert():
        return _in_blocks(step, start, series, weights)

    # A SavedModel cannot hold the gradient below, and would warn of it when loaded.
    if not training:
        return _forward(step, start, series, weights)

    @tf.custom_gradient
    def run(start: Tensor, series: Series, weights: Tensor) -> tuple[Tensor, Callable]:
        states = _forward(step, start, series, weights)

        def gradient(upstream: Tensor) -> list[Tensor]:
            before = tf.concat([start[None], states[:-1]], axis=0)
            dense = tf.convert_to_tensor(upstream)
            return tf.nest.flatten(_backward(step, before, series, weights, dense))

        return states, gradient

    return run(start, series, weights)
