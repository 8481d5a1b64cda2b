"""TextCNN against Kim 2014."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import zoo
from tests import samples
from tests.equations import (
    LABELS,
    TRAINING_TEXTS,
    assert_exports,
    assert_follows,
    dense_logits,
    randomize,
    stored,
    word_vectors,
)
from zoo.text.word_vectors import WordVectors

WIDTHS, MAPS = (1, 2, 5), (2, 3, 4)
ACTIVATIONS = {"relu": lambda x: np.maximum(x, 0), "tanh": np.tanh}
VECTORS = WordVectors(["cat", "soup"], np.array([[1, 2, 3], [-1, 0, 2]], "float32"))


def build(variant, activation="relu", widths=WIDTHS, maps=MAPS):
    model = zoo.build_textcnn(
        zoo.make_vectorizer(TRAINING_TEXTS),
        LABELS,
        variant=variant,
        vectors=None if variant in ("rand", "one-hot") else VECTORS,
        embedding_dim=3,
        widths=widths,
        feature_maps=maps,
        activation=activation,
    )
    return randomize(model)


@pytest.mark.parametrize(
    ("variant", "activation", "widths", "maps"),
    [
        ("rand", "relu", WIDTHS, MAPS),
        ("rand", "tanh", WIDTHS, MAPS),
        ("static", "relu", WIDTHS, MAPS),
        ("non-static", "relu", WIDTHS, MAPS),
        ("multichannel", "tanh", WIDTHS, MAPS),
        ("one-hot", "relu", WIDTHS, MAPS),
        ("rand", "relu", (3,), (4,)),
        ("rand", "tanh", (1,), (1,)),
        ("rand", "relu", (2, 2, 3), (3, 3, 3)),
    ],
)
def test_filters_then_max_over_time(variant, activation, widths, maps):
    model = build(variant, activation, widths, maps)
    layer = model.encoder.get_layer

    def reference(value, sentences):
        channels = [value(layer("embedding").embeddings)]
        if variant == "multichannel":
            channels.append(value(layer("embedding").frozen))
        if variant == "one-hot":
            kernel, channels = channels[0], [np.eye(len(channels[0]))]
        else:
            kernel = value(layer("pooling").kernel)
        kernels = np.split(kernel, np.cumsum(np.multiply(widths, maps))[:-1], axis=1)
        biases = np.split(value(layer("pooling").bias), np.cumsum(maps)[:-1])
        words = [word_vectors(model, table, " ".join(sentences)) for table in channels]

        pooled = []
        for width, kernel, bias in zip(widths, kernels, biases, strict=True):
            w = np.concatenate(np.split(kernel, width, axis=1))  # [width * dim, maps]
            padded = [np.pad(x, [(width - 1, width - 1), (0, 0)]) for x in words]
            feature_map = [
                sum(x[i : i + width].ravel() @ w for x in padded) + bias
                for i in range(len(padded[0]) - width + 1)
            ]
            pooled.append(ACTIVATIONS[activation](np.array(feature_map)).max(axis=0))
        return dense_logits(value, model, np.concatenate(pooled))

    assert_follows(model, reference)


@pytest.mark.parametrize("variant", ["multichannel", "one-hot"])
def test_variants_export(variant, tmp_path):
    assert_exports(build(variant, "tanh"), tmp_path)


@pytest.mark.parametrize(
    ("variant", "moved"),
    [("static", [False]), ("non-static", [True]), ("multichannel", [True, False])],
)
def test_training_moves_only_the_channels_that_are_not_static(shelf, variant, moved):
    model = shelf.train(
        "textcnn", samples.topics(60), variant=variant, vectors=VECTORS, epochs=1
    )
    layer = model.encoder.get_layer("embedding")
    soup = model.vectorizer.get_vocabulary().index("soup")
    rows = [
        stored(w)[soup] for w in layer.weights if w.name in ("embeddings", "frozen")
    ]
    assert [(row != VECTORS.vectors[1]).any() for row in rows] == moved


def test_max_norm_rescales_each_class_after_a_step(shelf):
    model = shelf.train(
        "textcnn", samples.topics(60), max_norm=0.1, learning_rate=0.001, epochs=2
    )
    lengths = np.linalg.norm(stored(model.output_layer.kernel), axis=0)
    assert lengths.max() <= 0.1 + 1e-6
    assert_allclose(lengths, [0.1] * 3, atol=0.02)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"variant": "static"}, "needs --vectors"),
        ({"variant": "rand", "vectors": VECTORS}, "takes no --vectors"),
        ({"widths": (2, 3), "feature_maps": (4, 5, 6)}, "feature_maps"),
        ({"widths": (0, 3)}, "widths"),
    ],
)
def test_contradictory_settings_are_refused(settings, message):
    with pytest.raises(zoo.UserError, match=message):
        zoo.build_textcnn(zoo.make_vectorizer(TRAINING_TEXTS), LABELS, **settings)
