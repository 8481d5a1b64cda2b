"""Learning word vectors, and looking into them."""

import random

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import zoo
from zoo.errors import UserError
from zoo.text import cooccurrence
from zoo.text.embed import embed, save_vectors
from zoo.text.similarity import analogy, neighbours, score_analogies
from zoo.text.token_ids import TokenIds
from zoo.text.word_vectors import WordVectors

TOPICS = [["école", "book", "pen", "東"], ["goal", "ball", "net", "team"]]
SMALL = {"embedding_dim": 4, "subsample": 0, "workers": 1, "verbose": False}
ROYALS = WordVectors(
    ["man", "woman", "king", "queen", "prince"],
    np.array([[1, 0, 0], [0, 1, 0], [1, 0, 1], [0, 1, 1], [1, 0, 0.8]], "float32"),
)


def corpus():
    draw = random.Random(0)
    lines = [" ".join(draw.choices(TOPICS[row % 2], k=8)).upper() for row in range(400)]
    return [*lines, "", "rare."]


@pytest.mark.parametrize(
    ("method", "name"),
    [("skipgram", "v.bin"), ("cbow", "v.txt"), ("counts", "v.bin.gz")],
)
def test_words_of_one_topic_are_neighbours(tmp_path, method, name):
    vectors = embed(corpus(), tmp_path / name, method=method, **SMALL)
    assert sorted(vectors.words) == sorted(TOPICS[0] + TOPICS[1])
    nearest = neighbours(tmp_path / name, "ÉCOLE", top=3)
    assert {word for word, _ in nearest} == set(TOPICS[0][1:])
    read = WordVectors.load(tmp_path / name)
    assert read.words == vectors.words
    assert_array_equal(read.vectors, vectors.vectors)


def test_one_worker_repeats_a_seed():
    first, again, other = (embed(corpus(), seed=s, **SMALL).vectors for s in (1, 1, 2))
    assert_array_equal(first, again)
    assert not np.allclose(first, other)


def test_pairs_are_weighed_by_distance_within_a_text(monkeypatch):
    monkeypatch.setattr(cooccurrence, "_WORDS_A_BLOCK", 2)
    texts = TokenIds.from_lengths(np.array([0, 1, 2, 1, 0]), np.array([3, 0, 2]))
    counts = cooccurrence.count_pairs(texts, window=2).toarray()
    assert_allclose(counts, [[0, 2, 0.5], [2, 0, 1], [0.5, 1, 0]])


def test_analogies(tmp_path):
    assert analogy(ROYALS, "man", "king", "woman")[0][0] == "queen"
    questions = tmp_path / "questions.txt"
    questions.write_text(
        ": royal\nMan king woman queen\nman king woman prince\na b c d\n"
    )
    assert score_analogies(ROYALS, questions)["total"] == {"asked": 2, "right": 1}


def test_a_model_answers_from_its_own_table():
    vectorizer = zoo.make_vectorizer(ROYALS.words)
    model = zoo.build_textcnn(vectorizer, ["a", "b"], vectors=ROYALS)
    assert neighbours(model, "king")[0][0] == "prince"
    table = model.encoder.get_layer("embedding").embeddings
    tuned, row = table.numpy(), vectorizer.get_vocabulary().index
    tuned[row("woman")] = tuned[row("king")]
    table.assign(tuned)
    assert neighbours(model, "king")[0] == ("woman", pytest.approx(1))


def test_mistakes_name_their_cure(tmp_path):
    save_vectors(ROYALS, tmp_path / "v.bin")
    for mention, mistake in {
        "--overwrite": lambda: embed(corpus(), tmp_path / "v.bin"),
        "lower min_count": lambda: embed(["too few words"]),
        "more running text": lambda: embed([""]),
        "Lower embedding_dim": lambda: embed(corpus(), method="counts"),
        "skipgram": lambda: embed(corpus(), method="glove"),
        "'duke'": lambda: neighbours(ROYALS, "duke"),
        "four words a line": lambda: score_analogies(ROYALS, tmp_path / "absent.txt"),
    }.items():
        with pytest.raises(UserError, match=mention):
            mistake()
