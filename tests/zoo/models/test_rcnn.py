"""RCNN against Lai et al. 2015."""

import numpy as np
import pytest

import zoo
from tests.equations import (
    DOCUMENTS,
    LABELS,
    TRAINING_TEXTS,
    assert_exports,
    assert_follows,
    cell_step,
    dense_logits,
    randomize,
    word_vectors,
)


def build(cell):
    vectorizer = zoo.make_vectorizer(TRAINING_TEXTS)
    sizes = {"embedding_dim": 4, "context_dim": 3, "hidden_dim": 5}
    return randomize(zoo.build_rcnn(vectorizer, LABELS, cell=cell, **sizes))


@pytest.mark.parametrize("cell", ["rnn", "gru"])
def test_contexts_leave_out_their_word_and_start_from_learned_ones(cell):
    model = build(cell)
    embedding, layer = map(model.encoder.get_layer, ("embedding", "pooling"))

    def reference(value, sentences):
        e = word_vectors(model, value(embedding.embeddings), " ".join(sentences))
        forwards, backwards = (cell_step(value, layer.contexts, d) for d in (0, 1))
        left, right = map(list, value(layer.contexts.start))
        for i in range(1, len(e)):
            left.append(forwards(e[i - 1], left[-1]))
            right.insert(0, backwards(e[-i], right[0]))
        w_left, w_right = np.split(value(layer.context_kernel), 2)
        w = np.concatenate([w_left, value(layer.word_kernel), w_right])
        y = [
            np.tanh(np.concatenate(x) @ w + value(layer.bias))
            for x in zip(left, e, right, strict=True)
        ]
        return dense_logits(value, model, np.max(y, axis=0))

    assert_follows(model, reference, [*DOCUMENTS, ["the cat"] * 65 + ["dog ran"]])


def test_the_gru_cell_exports(tmp_path):
    assert_exports(build("gru"), tmp_path)
