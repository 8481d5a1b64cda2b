"""TextCNN, RCNN, HAN and DMN from Keras's own layers."""

from collections.abc import Callable, Iterable
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers, ops

from benchmarks.peers.batches import Arrays

Tensor = Any


class TextCNN(keras.Model):
    def __init__(self, words: int, classes: int) -> None:
        super().__init__()
        self.embedding = layers.Embedding(words, 300)
        self.filters = [layers.Conv1D(100, width) for width in (3, 4, 5)]
        self.dropout, self.dense = layers.Dropout(0.5), layers.Dense(classes)

    def call(self, inputs: tuple) -> Tensor:
        vectors = self.embedding(inputs[0])
        pooled = [ops.max(conv(vectors), axis=1) for conv in self.filters]
        return self.dense(self.dropout(ops.relu(ops.concatenate(pooled, axis=1))))


class RCNN(keras.Model):
    def __init__(self, words: int, classes: int) -> None:
        super().__init__()
        self.embedding = layers.Embedding(words, 50)
        self.contexts = layers.Bidirectional(
            layers.SimpleRNN(50, use_bias=False, return_sequences=True), merge_mode=None
        )
        self.latent, self.dense = layers.Dense(100), layers.Dense(classes)

    def call(self, inputs: tuple) -> Tensor:
        vectors, mask = self.embedding(inputs[0]), inputs[0] > 0
        left, right = self.contexts(vectors, mask=mask)
        left = ops.pad(left[:, :-1], [[0, 0], [1, 0], [0, 0]])
        right = ops.pad(right[:, 1:], [[0, 0], [0, 1], [0, 0]])
        latent = self.latent(ops.concatenate([left, vectors, right], axis=2))
        return self.dense(
            ops.tanh(ops.max(ops.where(mask[..., None], latent, -1e9), 1))
        )


class AttentiveGRU(layers.Layer):
    def __init__(self) -> None:
        super().__init__()
        self.gru = layers.Bidirectional(layers.GRU(50, return_sequences=True))
        self.keys = layers.Dense(100, "tanh")
        self.score = layers.Dense(1, use_bias=False)

    def call(self, vectors: Tensor, present: Tensor) -> Tensor:
        states = self.gru(vectors, mask=present)
        scores = ops.where(present[..., None], self.score(self.keys(states)), -1e9)
        return ops.sum(ops.softmax(scores, axis=1) * states, axis=1)


class HAN(keras.Model):
    def __init__(self, words: int, classes: int) -> None:
        super().__init__()
        self.embedding = layers.Embedding(words, 200)
        self.words, self.sentences = AttentiveGRU(), AttentiveGRU()
        self.dense = layers.Dense(classes)

    def call(self, inputs: tuple) -> Tensor:
        ids, slots = inputs
        sentences = self.words(self.embedding(ids), ids > 0)
        documents = ops.take(sentences, slots - 1, axis=0)
        return self.dense(self.sentences(documents, slots > 0))


class DMN(keras.Model):
    def __init__(self, words: int, classes: int) -> None:
        super().__init__()
        self.embedding = layers.Embedding(words, 64)
        self.story = layers.GRU(64, return_sequences=True)
        self.question = layers.GRU(64)
        self.bilinear = layers.Dense(64, use_bias=False)
        self.hidden, self.score = layers.Dense(64, "tanh"), layers.Dense(1)
        self.memory, self.answer = layers.GRUCell(64), layers.GRUCell(64)
        self.dense = layers.Dense(classes, use_bias=False)

    def _features(self, facts: Tensor, other: Tensor) -> list[Tensor]:
        other = other[:, None]
        similarity = ops.sum(facts * self.bilinear(other), axis=2, keepdims=True)
        spread = ops.broadcast_to(other, ops.shape(facts))
        return [spread, facts * other, ops.abs(facts - other), similarity]

    def call(self, inputs: tuple) -> Tensor:
        story, ends, asked = inputs
        facts = tf.gather(self.story(self.embedding(story)), ends, batch_dims=1)
        question = self.question(self.embedding(asked), mask=asked > 0)
        fixed, memory = [facts, *self._features(facts, question)], question
        for _ in range(3):
            features = ops.concatenate(fixed + self._features(facts, memory), axis=2)
            scores = ops.where(
                ends[..., None] > 0, self.score(self.hidden(features)), -1e9
            )
            episode = ops.sum(ops.softmax(scores, axis=1) * facts, axis=1)
            memory = self.memory(episode, [memory])[0]
        padded = ops.pad(question, [[0, 0], [self.dense.units, 0]])
        return self.dense(self.answer(padded, [memory])[0])


def build(network: str, words: int, classes: int) -> tuple[Callable, Callable]:
    """Functions that train on labelled batches, and predict on batches."""
    model: Any = {"textcnn": TextCNN, "rcnn": RCNN, "han": HAN, "dmn": DMN}[network](
        words, classes
    )
    model.compile(
        keras.optimizers.Adadelta(1.0) if network == "textcnn" else "adam",
        keras.losses.SparseCategoricalCrossentropy(from_logits=True),
    )
    grid = tf.TensorSpec([None, None], "int64")
    inputs = (grid,) * {"han": 2, "dmn": 3}.get(network, 1)

    def dataset(batches: Iterable, spec: tuple) -> tf.data.Dataset:
        made = tf.data.Dataset.from_generator(lambda: batches, output_signature=spec)
        return made.prefetch(2)

    def train(batches: list[tuple[Arrays, np.ndarray]]) -> None:
        labelled = dataset(batches, (inputs, tf.TensorSpec([None], "int64")))
        model.fit(labelled, steps_per_epoch=len(batches), shuffle=False, verbose=0)

    # Faster than `predict`, which builds an input pipeline at each call.
    forward = tf.function(lambda x: ops.softmax(model(x)), input_signature=[inputs])

    def predict(batches: Iterable[Arrays]) -> np.ndarray:
        return np.concatenate([forward(batch) for batch in batches])

    return train, predict
