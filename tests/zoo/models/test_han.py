"""HAN against Yang et al. 2016."""

import functools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax

import zoo
from tests.equations import (
    DOCUMENTS,
    LABELS,
    TEXTS,
    TRAINING_TEXTS,
    assert_exports,
    assert_follows,
    dense_logits,
    randomize,
    states,
    stored,
    word_vectors,
)

SENTENCES = [
    ["One here.", "Two there!", "Three?", "four"],
    ["我爱你。", "真的吗？", "是！"],
    ["Wait... ?!", "Then this."],
    ["Dr. Lee paid 3.5 pounds, e.g. in coins.", "Fine."],
    ["He said “stop.”", "She went (home.)", "Done"],
    ["他说「好。」", "Unseen words end too.", "走"],
    ["One. . !", "Two"],
]


@functools.cache
def build(pooling):
    known = [" ".join(document).replace("Unseen", "") for document in SENTENCES]
    vectorizer = zoo.make_vectorizer(TRAINING_TEXTS + known)
    return randomize(
        zoo.build_han(vectorizer, LABELS, embedding_dim=4, units=3, pooling=pooling)
    )


def encode_and_pool(value, gru, pooling, inputs):
    forwards, backwards = (
        states(value, gru, inputs),
        states(value, gru, inputs[::-1], 1),
    )
    h = np.concatenate([forwards, backwards[::-1]], axis=1)
    if pooling.pooling != "attention":
        return {"mean": np.mean, "max": np.max}[pooling.pooling](h, axis=0), None
    u = np.tanh(h @ value(pooling.kernel) + value(pooling.bias))
    alpha = softmax(u @ value(pooling.context)[:, 0])
    return alpha @ h, alpha


def read(value, model, sentences):
    """A document's vector, its words' attention and its sentences'."""
    embedding, layer = map(model.encoder.get_layer, ("embedding", "hierarchy"))
    table = value(embedding.embeddings)
    encoded = [
        encode_and_pool(
            value, layer.word_gru, layer.word_pooling, word_vectors(model, table, text)
        )
        for text in sentences or [""]
    ]
    vectors, of_words = zip(*encoded, strict=True)
    document, of_sentences = encode_and_pool(
        value, layer.sentence_gru, layer.sentence_pooling, vectors
    )
    return document, of_words, of_sentences


@pytest.mark.parametrize("pooling", ["attention", "mean", "max"])
def test_words_into_sentences_and_sentences_into_a_document(pooling):
    model = build(pooling)

    def reference(value, sentences):
        return dense_logits(value, model, read(value, model, sentences)[0])

    assert_follows(model, reference)


@pytest.mark.parametrize("row", [0, 4])
def test_attention_can_be_read_out(row):
    model, text = build("attention"), TEXTS[row]
    _, of_words, of_sentences = read(stored, model, DOCUMENTS[row])
    sentences, words = zoo.attention(model, text)
    assert [text[i:j] for i, j in words.spans] == text.split()
    assert_allclose(words.weights, np.concatenate(of_words), atol=1e-5)
    assert_allclose(sentences.weights, of_sentences, atol=1e-5)


def test_an_empty_text_has_nothing_to_attend_to():
    levels = zoo.attention(build("attention"), "")
    assert [(level.spans, level.weights) for level in levels] == [([], [])] * 2


@pytest.mark.parametrize("sentences", SENTENCES)
def test_finds_sentences_in_latin_and_cjk_punctuation(sentences):
    text = ("" if sentences[0].startswith("我") else " ").join(sentences)
    spans = zoo.attention(build("attention"), text)[0].spans
    assert [text[i:j] for i, j in spans] == sentences


@pytest.mark.parametrize("pooling", ["mean", "max"])
def test_ablations_export(pooling, tmp_path):
    assert_exports(build(pooling), tmp_path)
