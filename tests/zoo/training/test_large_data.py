"""Data that stays on disk takes the same path, to the same model."""

import mmap

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose, assert_array_equal

import zoo
from tests import samples
from zoo.data.reading import read_examples
from zoo.layers.ngram_bag import NgramHasher
from zoo.text.token_ids import TokenIds


def test_stored_texts_and_mapped_ids_give_the_same_model(tmp_path, monkeypatch):
    texts, labels = samples.topics(400)
    path = tmp_path / "data.csv"
    pd.DataFrame({"text": texts, "label": labels}).to_csv(path, index=False)
    in_memory = zoo.train(path, epochs=2, verbose=False)

    monkeypatch.setattr("zoo.data.stored_texts.MAX_LISTED_BYTES", 100)
    monkeypatch.setattr("zoo.text.token_ids.MAX_HELD_BYTES", 5000)
    monkeypatch.setattr("zoo.text.chunks._BLOCK_BYTES", 1500)
    monkeypatch.setattr("zoo.text.chunks._MOST_BLOCKS_KEPT", 2)
    on_disk = zoo.train(path, epochs=2, verbose=False)
    assert on_disk.vectorizer.get_vocabulary() == in_memory.vectorizer.get_vocabulary()
    assert_allclose(on_disk.predict(texts), in_memory.predict(texts), atol=1e-6)

    ids = on_disk.vectorizer.encode(read_examples(path).texts)
    assert isinstance(ids.values.base.obj, mmap.mmap)
    assert_array_equal(ids.values, in_memory.vectorizer.encode(texts).values)


def test_counting_in_bounded_room_keeps_words_and_common_ngrams():
    random = np.random.default_rng(0)
    rows = random.integers(4, 500, (70_000, 4), dtype="int32")
    rows[:, :2] = 2, 3
    texts = TokenIds.from_lengths(rows.ravel(), np.full(len(rows), 4))
    hasher = NgramHasher(500, 2, 1_000_003, has_characters=False)
    exact = dict(zip(*hasher.document_counts(texts), strict=True))
    bounded = dict(zip(*hasher.document_counts(texts, room=2000), strict=True))
    assert len(bounded) < len(exact) / 3
    for feature, count in exact.items():
        if feature < 500 or count > 1000:
            assert bounded[feature] == count
