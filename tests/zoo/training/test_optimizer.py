"""`RowSparse` against Keras's optimisers."""

import functools

import keras
import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose, assert_array_equal

from zoo.training.optimizer import RowSparse

stock = keras.optimizers
RULES = {
    "sgd": ({"rule": "sgd"}, stock.SGD),
    "momentum": (
        {"rule": "sgd", "momentum": 0.9},
        functools.partial(stock.SGD, momentum=0.9),
    ),
    "adagrad": (
        {"rule": "adagrad"},
        functools.partial(stock.Adagrad, initial_accumulator_value=0, epsilon=1e-16),
    ),
    "adadelta": (
        {"rule": "adadelta"},
        functools.partial(stock.Adadelta, rho=0.95, epsilon=1e-6),
    ),
    "adam": ({"rule": "adam"}, stock.Adam),
    "adamw": (
        {"rule": "adam", "decay_rate": 0.1},
        functools.partial(stock.AdamW, weight_decay=0.1),
    ),
    "clipped": (
        {"rule": "sgd", "clip_norm": 0.5},
        functools.partial(stock.SGD, global_clipnorm=0.5),
    ),
}
every_rule = pytest.mark.parametrize(("settings", "peer"), RULES.values(), ids=RULES)
START, *GRADIENTS = np.random.default_rng(0).normal(size=(5, 6, 3)).astype("float32")


def descend(optimizer, gradients):
    variable = keras.Variable(START)
    for gradient in gradients:
        optimizer.apply([gradient], [variable])
    return variable.numpy()


def slices(values, rows):
    return tf.IndexedSlices(
        tf.constant(values[: len(rows)]), tf.constant(rows), tf.constant(START.shape)
    )


@every_rule
def test_equals_keras_on_dense_gradients(settings, peer):
    gradients = list(map(tf.constant, GRADIENTS))
    ours = descend(RowSparse(learning_rate=0.1, **settings), gradients)
    assert_allclose(ours, descend(peer(0.1), gradients), atol=1e-5)


@every_rule
def test_used_rows_move_as_in_keras_with_repeats_summed(settings, peer):
    gradients = [slices(values, [4, 1, 4]) for values in GRADIENTS]
    ours = descend(RowSparse(learning_rate=0.1, **settings), gradients)
    theirs = descend(peer(0.1), map(tf.convert_to_tensor, gradients))
    assert_allclose(ours[[1, 4]], theirs[[1, 4]], atol=1e-5)
    assert_array_equal(ours[[0, 2, 3, 5]], START[[0, 2, 3, 5]])


@pytest.mark.parametrize("rule", RULES)
def test_a_row_stops_once_it_is_absent(rule):
    gradients = [slices(GRADIENTS[0], [0, 1]), slices(GRADIENTS[1], [1])]
    once, twice = (
        descend(RowSparse(learning_rate=0.1, **RULES[rule][0]), gradients[:steps])
        for steps in (1, 2)
    )
    assert_array_equal(twice[0], once[0])
    assert (twice[1] != once[1]).all()


def test_biases_do_not_decay():
    bias = keras.Variable(START[0])
    RowSparse("sgd", 0.1, decay_rate=0.5).apply([tf.zeros(3)], [bias])
    assert_array_equal(bias.numpy(), START[0])
