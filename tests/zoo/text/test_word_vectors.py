"""Word vector files, and the words that they add."""

import gzip

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import zoo
from tests import samples
from zoo.text.word_vectors import WordVectors

WORDS = ["Apple", "apple", "ÉCOLE", "new_york", "東"]
VECTORS = np.arange(15, dtype="float32").reshape(5, 3) / 4
ROWS = list(zip(WORDS, VECTORS, strict=True))
GLOVE = "".join(f"{word} {' '.join(map(str, row))}\n" for word, row in ROWS).encode()
BINARY = b"5 3\n" + b"".join(f"{w} ".encode() + v.tobytes() + b"\n" for w, v in ROWS)
FILES = {
    "glove.txt": GLOVE,
    "glove.txt.gz": gzip.compress(GLOVE, mtime=0),
    "word2vec.vec": b"5 3\n" + GLOVE,
    "word2vec.bin": BINARY,
    "word2vec.bin.gz": gzip.compress(BINARY, mtime=0),
}


@pytest.mark.parametrize("name", FILES)
def test_reads_each_format(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    loaded = WordVectors.load(tmp_path / name)
    assert loaded.words == WORDS
    assert_array_equal(loaded.vectors, VECTORS)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("empty.txt", b""),
        ("prose.txt", b"these are not vectors\n"),
        ("ragged.txt", GLOVE + b"short 1 2\n"),
        ("cut.bin", BINARY[:30]),
        ("not-finite.txt", GLOVE + b"odd nan 1 inf\n"),
        ("words-alone.txt", b"these\nare\nnot\nvectors\n"),
        ("headless.bin", BINARY[4:]),
        ("boastful.bin", b"9" * 30 + BINARY),
        ("damaged.txt.gz", FILES["glove.txt.gz"][:10] + b"\xff" * 20),
        ("absent.txt", None),
    ],
)
def test_a_bad_file_is_named(tmp_path, name, data):
    if data is not None:
        (tmp_path / name).write_bytes(data)
    with pytest.raises(zoo.UserError, match=name):
        WordVectors.load(tmp_path / name)


def test_folded_words_find_their_vectors_and_prefer_their_own_spelling():
    vectorizer = zoo.make_vectorizer(["APPLE école pear"])
    table = WordVectors(WORDS, VECTORS).table_for(vectorizer, seed=0)
    apple, school, pear = table[vectorizer(["apple école pear"])[0].numpy()]
    assert_array_equal([apple, school], VECTORS[1:3])
    assert pear.all()


def test_only_the_first_words_that_are_one_token_join_the_vocabulary():
    vectorizer = zoo.make_vectorizer(["pear"])
    before = vectorizer.get_vocabulary()
    WordVectors(WORDS, VECTORS).extend_vocabulary(vectorizer, 4)
    assert vectorizer.get_vocabulary() == [*before, "apple", "école"]


def test_a_word_unseen_in_training_keeps_its_meaning(shelf, tmp_path):
    rows = np.random.default_rng(0).normal(size=(2, 8))
    lines = zip(["soup", "tennis", "broth", "squash"], [*rows, *rows], strict=True)
    path = tmp_path / "glove.txt"
    path.write_text("".join(f"{w} {' '.join(map(str, v))}\n" for w, v in lines))
    model = shelf.train("textcnn", samples.topics(300), vectors=path, variant="static")
    unseen = model.predict(["ban broth ber", "ban squash ber"])
    assert_allclose(
        unseen, model.predict(["ban soup ber", "ban tennis ber"]), atol=1e-6
    )
    assert [model.labels[i] for i in unseen.argmax(axis=1)] == ["food", "sport"]
