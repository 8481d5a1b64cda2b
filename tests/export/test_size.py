"""`max_size`: the file fits, and no more is lost than must be."""

import random
import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import export
import zoo
from export.compression import count_weights
from export.narrowing import narrow_tables
from tests import samples
from tests.samples import HARD_TEXTS, inputs_for
from tests.shelf import MODELS
from zoo.models.bag_pruning import prune_bag
from zoo.models.pruning import prune_vocabulary
from zoo.models.registry import ARCHITECTURES

TEXTS = [*HARD_TEXTS, *samples.topics(20, seed=3)[0]]
AMPLE = 1e9


def phrases(count, seed):
    """Word order decides the label, among thousands of words that say nothing."""
    generator = random.Random(seed)
    orders = {"bite": "dog bites man", "news": "man bites dog"}
    labels = generator.choices(list(orders), k=count)

    def noise():
        return " ".join(f"w{int(4000 ** generator.random())}" for _ in range(5))

    return [f"{noise()} {orders[label]} {noise()}" for label in labels], labels


@pytest.fixture(scope="module")
def wordy(shelf):
    return shelf.train("fasttext", phrases(1500, 0), character_ngrams=None, epochs=3)


def test_pruning_fills_the_size_and_keeps_the_bigrams_that_matter(wordy, tmp_path):
    texts, labels = phrases(200, 1)
    before = wordy.predict(texts)
    with pytest.raises(zoo.UserError, match="smallest") as refusal:
        export.to_tflite(wordy, tmp_path / "a.tflite", max_size="1kB")
    assert list(tmp_path.iterdir()) == []
    smallest = int(
        re.search(r"is ([\d,]+) bytes", str(refusal.value))[1].replace(",", "")
    )

    for size in (smallest, smallest + 20_000):
        path = export.to_tflite(wordy, tmp_path / "a.tflite", max_size=size)
        assert 0.95 * size < path.stat().st_size <= size
    scores = export.load(path).predict(texts)
    assert np.take(wordy.labels, scores.argmax(axis=1)).tolist() == labels
    assert np.abs(scores - before).mean() < 0.02
    assert_array_equal(wordy.predict(texts), before)


@pytest.mark.parametrize(
    ("bytes_a_weight", "options", "done"),
    [
        (10, "", "float32 weights, nothing pruned"),
        (3, "", "float16 weights, nothing pruned"),
        (3, "--quantize none", "float32 weights, kept"),
    ],
)
def test_the_command_does_the_least_harm_and_says_what_it_cost(
    wordy, command, tmp_path, bytes_a_weight, options, done
):
    model, out, data = (tmp_path / n for n in ("m.keras", "m.tflite", "data.csv"))
    wordy.save(model)
    texts, labels = phrases(20, 1)
    labels[0] = "news" if labels[0] == "bite" else "bite"
    pd.DataFrame({"a": texts, "b": labels}).to_csv(data, index=False)
    size = bytes_a_weight * count_weights(wordy)
    options += f" --max-size {size} --text a --label b"
    result = command("export", model, "--out", out, "--data", data, *options.split())
    assert out.stat().st_size <= size
    assert result.status == 0 and done in result.err
    assert result.out.count("accuracy 95.00%") == 2
    assert "paid: 0.00 points" in result.out


@pytest.mark.parametrize(
    ("options", "mention"),
    [
        ("--max-size big", "max_size"),
        ("--max-size 1MB --format savedmodel", "only to --format tflite"),
        ("--data missing.csv", "missing.csv"),
    ],
)
def test_a_mistake_writes_nothing(shelf, command, tmp_path, options, mention):
    model, out = shelf.keras_file("fasttext"), tmp_path / "m.tflite"
    result = command("export", model, "--out", out, *options.split())
    assert result.status == 2 and mention in result.err
    assert not out.exists()


@pytest.mark.parametrize(("architecture", "task"), MODELS)
def test_words_that_stay_are_read_as_before(shelf, architecture, task):
    model = shelf.model(architecture, task)
    own = ARCHITECTURES[architecture].prune
    pruned = own(model, AMPLE, 1) if own else prune_vocabulary(model, 0, 1)
    words = pruned.vectorizer.get_vocabulary(include_special_tokens=False)
    assert (
        own or pruned.vectorizer.vocabulary_size() < model.vectorizer.vocabulary_size()
    )
    assert pruned.info == model.info

    choose = random.Random(0).choices
    words = [word for word in words if not word.startswith("#")]
    texts = [f"{' '.join(choose(words, k=6))}. {choose(words)[0]}" for _ in range(20)]
    x = inputs_for(model, texts)
    assert_allclose(pruned.predict(x), model.predict(x), atol=1e-4)


@pytest.mark.parametrize(
    "settings",
    [
        {"weighting": "mean", "loss": "hierarchical", "ngrams": 3},
        {"weighting": "tfidf", "idf_power": 1, "multi_label": True},
        {"weighting": "idf", "max_ngrams": None, "buckets": 1009, "idf_power": 0},
        {"ngrams": 1, "character_ngrams": None},
    ],
    ids=str,
)
def test_every_kind_of_bag_is_pruned(settings):
    settings = {"character_ngrams": (3, 4)} | settings
    texts = samples.topics(100)[0]
    vectorizer = zoo.make_vectorizer(
        texts, character_ngrams=settings.pop("character_ngrams")
    )
    corpus = vectorizer.encode(texts)
    model = zoo.build_fasttext(vectorizer, samples.LABELS, corpus=corpus, **settings)
    table = model.encoder.get_layer("embedding").embeddings
    table.assign(np.random.default_rng(0).normal(size=table.shape))
    expected = model.predict(texts)
    assert_allclose(prune_bag(model, AMPLE, 1).predict(texts), expected, atol=1e-4)
    small = prune_bag(model, 500, 1)
    assert small.vectorizer.vocabulary_size() < vectorizer.vocabulary_size()
    assert np.isfinite(small.predict(TEXTS)).all()


def test_a_word_keeps_the_effect_of_its_spelling(shelf):
    model = shelf.train("fasttext", samples.topics(200), ngrams=1, epochs=2)
    pruned = prune_bag(model, 4000, 1)
    before, after = (m.encoder.get_layer("embedding") for m in (model, pruned))
    assert 0 < after.kept_buckets < before.kept_buckets / 2
    assert after.vocabulary_size < before.vocabulary_size
    words = pruned.vectorizer.get_vocabulary(include_special_tokens=False)
    assert_allclose(pruned.predict(words), model.predict(words), atol=0.02)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_narrow_tables_change_no_score(shelf, tmp_path, architecture):
    wide, narrow = shelf.tflite(architecture), tmp_path / "narrow.tflite"
    assert narrow.write_bytes(narrow_tables(wide.read_bytes())) < wide.stat().st_size
    scores = (export.load(path).predict(TEXTS) for path in (narrow, wide))
    assert_array_equal(*scores)
