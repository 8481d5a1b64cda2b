"""Holding a network to its paper's equations, written in NumPy for one text."""

import keras
import numpy as np
import tensorflow as tf
from numpy.testing import assert_allclose
from scipy.special import expit

import export
from tests.samples import inputs_for

LABELS = ["a", "b", "c"]
# Each is a list of sentences, so that a reference need not find them.
DOCUMENTS = [
    ["the cat sat .", "a dog ran after the cat !", "why ?"],
    [],
    ["cat"],
    ["the unseen dog sat on the mat"],
    ["猫 坐 。", "狗 跑 ！ ！", "the mat"],
    ["dog ran"],
]
TEXTS = [" ".join(sentences) for sentences in DOCUMENTS]
TRAINING_TEXTS = [text.replace("unseen", "") for text in TEXTS]


def stored(variable):
    """A weight as it is."""
    return variable.numpy().astype("float64")


def randomize(model, spread=0.5):
    """Make every weight of the network matter."""
    generator = np.random.default_rng(0)
    for weight in model.weights:
        if weight.name in ("embeddings", "frozen") or weight.trainable:
            weight.assign(generator.normal(0, spread, weight.shape))
    return model


def word_ids(model, text):
    """The ids of a text whose tokens are already apart; 1 is the unknown word."""
    ids = {word: i for i, word in enumerate(model.vectorizer.get_vocabulary())}
    return [ids.get(word, 1) for word in text.split()]


def word_vectors(model, table, text):
    """A row of `table` for each word. An empty text reads as one zero vector."""
    return [table[i] for i in word_ids(model, text)] or [np.zeros(table.shape[1])]


def dense_logits(value, model, features):
    """The last layer of TextCNN, RCNN and HAN."""
    return features @ value(model.output_layer.kernel) + value(model.output_layer.bias)


def cell_step(value, layer, direction=0):
    """`(x, h) -> h` for one direction of a `Recurrence`."""
    w = np.split(value(layer.kernel), layer.directions, axis=1)[direction]
    u = value(layer.recurrent_kernel)[direction]
    if layer.cell == "rnn":
        return lambda x, h: np.tanh(x @ w + h @ u)
    b = np.split(value(layer.bias), layer.directions)[direction]
    (w_z, w_r, w_h), (u_z, u_r, u_h), (b_z, b_r, b_h) = (
        np.split(weight, 3, axis=-1) for weight in (w, u, b)
    )

    def step(x, h):
        z = expit(x @ w_z + h @ u_z + b_z)
        r = expit(x @ w_r + h @ u_r + b_r)
        return (1 - z) * h + z * np.tanh(x @ w_h + r * (h @ u_h) + b_h)

    return step


def states(value, layer, inputs, direction=0):
    """The state after each input, from a zero state."""
    step, found = cell_step(value, layer, direction), [np.zeros(layer.units)]
    for x in inputs:
        found.append(step(x, found[-1]))
    return found[1:]


def assert_follows(model, reference, *columns):
    """`model` on a padded batch has the logits and gradients of `reference`.

    `reference(value, *row)` gives one row's logits, reading each weight through
    `value`. A row holds a list of sentences from each of `columns`.
    """
    columns = columns or [DOCUMENTS]

    def expected(value):
        return np.array([reference(value, *row) for row in zip(*columns, strict=True)])

    ids = [model.vectorizer.encode(list(map(" ".join, rows))) for rows in columns]
    assert_allclose(
        model.predict_encoded(ids, logits=True), expected(stored), atol=1e-4
    )

    generator, weights = np.random.default_rng(1), model.trainable_weights
    mix = generator.normal(size=(len(columns[0]), len(model.labels))).astype("float32")
    # Training has gradients of its own, so it is what must be checked; without noise.
    for layer in model.encoder.layers:
        if isinstance(layer, keras.layers.Dropout):
            layer.rate = 0.0
    with tf.GradientTape() as tape:
        inputs = [tf.constant(part.padded()) for part in ids]
        logits = model.output_layer(model.encoder(inputs, training=True))
        total = tf.reduce_sum(logits * mix)
    base = {id(weight): stored(weight) for weight in model.weights}
    for weight, gradient in zip(weights, tape.gradient(total, weights), strict=True):
        direction = generator.normal(size=weight.shape)
        after, before = (
            expected(lambda variable, moved=moved: moved[id(variable)])
            for moved in (
                base | {id(weight): base[id(weight)] + step * direction}
                for step in (1e-6, -1e-6)
            )
        )
        slope = np.sum(tf.convert_to_tensor(gradient).numpy() * direction)
        difference = np.sum((after - before) * mix) / 2e-6
        assert_allclose(slope, difference, rtol=2e-3, atol=1e-3, err_msg=weight.path)


def assert_exports(model, folder):
    """The `.tflite` agrees with `model`, on texts of up to 300 tokens."""
    texts = [*TEXTS, *("the cat . " * count for count in (42, 43, 100))]
    x = inputs_for(model, [*texts, "a dog " * 64, "a dog " * 128])
    runner = export.load(export.to_tflite(model, folder / "model.tflite"))
    assert_allclose(runner.predict(x), model.predict(x), atol=1e-4)
