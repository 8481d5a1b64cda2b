"""fastText against Joulin et al. 2016."""

import math
from collections import Counter

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose
from scipy.special import log_expit, log_softmax
from sklearn.feature_extraction.text import TfidfVectorizer

import zoo
from tests.equations import (
    LABELS,
    TEXTS,
    TRAINING_TEXTS,
    assert_exports,
    assert_follows,
    randomize,
    stored,
    word_ids,
)

END, UNKNOWN = 0, 1
COUNTS = [32, 1, 8, 16, 1, 4, 2]


def build(characters=None, labels=LABELS, fitted=False, **settings):
    vectorizer = zoo.make_vectorizer(TRAINING_TEXTS, character_ngrams=characters)
    corpus = vectorizer.encode(TRAINING_TEXTS) if fitted else None
    return randomize(
        zoo.build_fasttext(
            vectorizer, labels, embedding_dim=5, corpus=corpus, **settings
        )
    )


def ngram_hash(ids):
    """fastText's fold, in 32 signed bits."""
    total = 0
    for word in ids:
        total = total * 116049371 + word
    return (total + 2**31) % 2**32 - 2**31


def words_and_hashes(model, text, ngrams):
    """A text's words with `</s>`, and the hashes of its word and character n-grams."""
    words = [*word_ids(model, text), END]
    hashes = [
        ngram_hash(words[start : start + size])
        for size in range(2, ngrams + 1)
        for start in range(len(words) - size + 1)
    ]
    for word in text.split():
        hashes += model.vectorizer([word]).numpy()[0, 1:].tolist()
    return words, hashes


def logits_of(value, model, rows, weights):
    table = value(model.encoder.get_layer("embedding").embeddings)
    hidden = sum(w * table[row] for row, w in zip(rows, weights, strict=True))
    return hidden @ value(model.output_layer.kernel)


@pytest.mark.parametrize(("ngrams", "characters"), [(1, None), (3, None), (2, (2, 4))])
def test_one_mean_covers_words_and_ngrams(ngrams, characters):
    model = build(characters, ngrams=ngrams, buckets=97, weighting="mean")
    size = model.vectorizer.vocabulary_size()

    def reference(value, sentences):
        words, hashes = words_and_hashes(model, " ".join(sentences), ngrams)
        rows = [w for w in words if w != UNKNOWN] + [size + h % 97 for h in hashes]
        return logits_of(value, model, rows, [1 / len(rows)] * len(rows))

    assert_follows(model, reference)


def test_character_ngrams_are_those_of_the_bracketed_word():
    words = ["where", "here", "her", "whereas", "a", "été", "aaaa"]
    vectorizer = zoo.make_vectorizer(["where"], character_ngrams=(3, 5))
    hashes = [Counter(vectorizer([word]).numpy()[0, 1:].tolist()) for word in words]
    grams = [
        Counter(f"<{w}>"[i : i + n] for n in (3, 4, 5) for i in range(len(w) + 3 - n))
        for w in words
    ]

    def shared(bags):
        return [[(a & b).total() for a in bags] for b in bags]

    assert shared(hashes) == shared(grams)


def test_tfidf_of_words_is_that_of_scikit_learn():
    model = build(fitted=True, ngrams=1, weighting="tfidf")
    tfidf = TfidfVectorizer(
        analyzer=lambda text: [*word_ids(model, text), END], sublinear_tf=True
    )
    matrix = tfidf.fit_transform(TRAINING_TEXTS).toarray()
    rows = tfidf.get_feature_names_out()
    expected = [logits_of(stored, model, rows, weights) for weights in matrix]
    logits = model.logits_from_ids(model.vectorizer(TRAINING_TEXTS))
    assert_allclose(logits, expected, atol=1e-5)


@pytest.mark.parametrize("weighting", ["tfidf", "idf"])
def test_unknown_features_count_only_towards_the_length(weighting):
    model = build(fitted=True, ngrams=3, buckets=100_003, weighting=weighting)
    size = model.vectorizer.vocabulary_size()
    keys = model.encoder.get_layer("embedding").keys.numpy()[1:].tolist()

    def features(text):
        words, hashes = words_and_hashes(model, text, 3)
        buckets = [h % 100_003 for h in hashes]
        return words + [size + keys.index(b) if b in keys else UNKNOWN for b in buckets]

    documents = Counter(row for text in TRAINING_TEXTS for row in set(features(text)))
    assert UNKNOWN not in documents
    rows_of = {text: features(text) for text in TEXTS}

    def idf(row):
        return 1 + math.log((1 + len(TEXTS)) / (1 + documents[row]))

    def reference(value, sentences):
        rows = rows_of[" ".join(sentences)]
        known = [row for row in rows if row != UNKNOWN]
        unknown = [idf(UNKNOWN)] * (len(rows) - len(known))
        terms = (
            Counter(known).items() if weighting == "tfidf" else [(r, 1) for r in known]
        )
        weights = np.array([(1 + math.log(count)) * idf(row) for row, count in terms])
        length = math.hypot(*weights, *unknown)
        return logits_of(value, model, [row for row, _ in terms], weights / length)

    assert_follows(model, reference)


@pytest.fixture(scope="module")
def hierarchical():
    return build(labels=list("abcdefg"), loss="hierarchical", label_counts=COUNTS)


def test_hierarchical_softmax_multiplies_sigmoids_down_a_huffman_tree(hierarchical):
    ids = hierarchical.vectorizer(TEXTS)
    scores = hierarchical.encoder([ids]) @ stored(hierarchical.output_layer.nodes).T
    logits = hierarchical.logits_from_ids(ids).numpy()
    assert_allclose(np.exp(logits).sum(axis=1), 1, atol=1e-5)
    # These counts make a chain: each node, from the root, splits off one label.
    above = 0
    for node, label in zip(range(5, -1, -1), [0, 3, 2, 5, 6, 4], strict=True):
        sides = log_expit([scores[:, node], -scores[:, node]])
        side = np.abs(above + sides - logits[:, label]).sum(axis=1).argmin()
        assert_allclose(logits[:, label], above + sides[side], atol=1e-5)
        above += sides[1 - side]
    assert_allclose(logits[:, 1], above, atol=1e-5)


def test_hierarchical_loss_is_cross_entropy_on_the_path_alone(hierarchical):
    output = hierarchical.output_layer
    features = hierarchical.encoder([hierarchical.vectorizer(TEXTS[:1] * 7)])
    losses = output.loss(features, {"labels": tf.range(7)})
    assert_allclose(losses, -np.diag(output(features)), atol=1e-5)
    with tf.GradientTape() as tape:
        loss = output.loss(features[:1], {"labels": tf.constant([3])})
    gradient = tf.convert_to_tensor(tape.gradient(loss, output.nodes)).numpy()
    assert gradient.any(axis=1).sum() == 2


def test_hierarchical_softmax_exports(hierarchical, tmp_path):
    assert_exports(hierarchical, tmp_path)


def test_impossible_combinations_are_refused():
    with pytest.raises(zoo.UserError, match="multi-label"):
        build(loss="hierarchical", multi_label=True)
    with pytest.raises(zoo.UserError, match="corpus"):
        build(weighting="tfidf")


@pytest.mark.parametrize("multi_label", [False, True])
def test_a_margin(multi_label):
    model = build(labels=list("abc"), multi_label=multi_label)
    features = np.random.default_rng(0).normal(0, 3, (3, 5)).astype("float32")
    logits, truth = np.asarray(model.output_layer(features)), np.eye(3, dtype="float32")
    if multi_label:
        expected = (np.maximum(2 - (2 * truth - 1) * logits, 0) ** 2).sum(axis=1) / 4
    else:
        expected = -log_softmax(logits - 2 * truth, axis=1).diagonal()
    targets = {"labels": truth if multi_label else np.arange(3), "margin": 2.0}
    assert_allclose(model.output_layer.loss(features, targets), expected, 1e-5, 1e-6)
