"""The string path, the `.tflite` and a plain statement of the rules all agree."""

import unicodedata

import numpy as np
import pytest
import regex
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import export
import zoo
from tests.equations import randomize
from zoo.text.chunks import Corpus

MAX_BYTES = 48
TRICKY = (
    "aAbsSiIkK1 .,'’«éÉệßẞİıΣσςﬁǅ\u212aÅя我あがガ한ก้👍🏽❤\ufe0f\u200d\u0301\u0323\u0302"
    "\0\t\n\x1c\x85\xa0\xad\u200b\u2028\u3000\ufeff\U00020000\U0010ffff"
)
characters = st.sampled_from(TRICKY) | st.characters(exclude_categories=[])
texts = st.text(characters, max_size=60) | st.text(TRICKY, max_size=60)
quickly = settings(derandomize=True, deadline=None, database=None, max_examples=200)


def plain_tokens(text):
    """The default rules, one character at a time."""
    text = text.encode("utf-8", "ignore")[:MAX_BYTES].decode("utf-8", "ignore")
    folded = "".join(nfd(nfd(character).casefold()) for character in text)
    tokens, last = [], "space"
    for character in folded:
        if regex.match(r"[\p{White_Space}\p{Cc}\u200b]", character):
            last = "space"
        elif regex.match(r"\p{Default_Ignorable_Code_Point}", character):
            continue
        elif regex.match(r"\p{M}", character):
            if last != "space":
                tokens[-1] += character
        elif regex.match(r"[\p{P}\p{S}\p{Han}\p{Extended_Pictographic}]", character):
            tokens.append(character)
            last = "single"
        elif last == "letter":
            tokens[-1] += character
        else:
            tokens.append(character)
            last = "letter"
    return [unicodedata.normalize("NFC", token) for token in tokens]


def nfd(text):
    return unicodedata.normalize("NFD", text)


def identity(token):
    """Tokens that differ only in the order of a letter's marks are the same."""
    return regex.sub(r"\p{M}+", lambda marks: "".join(sorted(marks[0])), nfd(token))


@pytest.fixture(scope="module")
def vectorizers():
    """With character n-grams, even unknown words have ids that tell them apart."""
    corpus = [a + b for a in TRICKY for b in " " + TRICKY]
    return {
        kind: zoo.make_vectorizer(corpus, max_bytes=MAX_BYTES, character_ngrams=ngrams)
        for kind, ngrams in [("words", None), ("characters", (1, 3))]
    }


@pytest.fixture(scope="module")
def ids_by_token(vectorizers):
    tokens = vectorizers["words"].get_vocabulary()
    return {identity(token): index for index, token in enumerate(tokens)}


@pytest.fixture(scope="module", params=["words", "characters"])
def model_and_tflite(request, vectorizers, tmp_path_factory):
    """Random weights make the scores a fingerprint of the ids."""
    model = zoo.build_fasttext(vectorizers[request.param], "abcdef", buckets=1009)
    path = tmp_path_factory.mktemp("tokens") / "model.tflite"
    return model, export.load(export.to_tflite(randomize(model, 2.0), path))


@quickly
@given(st.lists(texts, min_size=1, max_size=4))
@example(["a" * 47 + "é", " " * 46 + "我", "\u0301a \u0301b", "\ud800a"])
def test_the_string_path_follows_the_plain_rules(vectorizers, ids_by_token, batch):
    vectorizer = vectorizers["words"]
    assert vectorizer.tokenize(batch[0]) == plain_tokens(batch[0])
    expected = [
        [ids_by_token.get(identity(word), 1) for word in plain_tokens(text)]
        for text in batch
    ]
    # Training and large inputs go through a `Corpus`.
    for source in (batch, Corpus.of(batch, MAX_BYTES)):
        rows = vectorizer.encode(source).padded()
        assert [np.trim_zeros(row, "b").tolist() for row in rows] == expected


@quickly
@given(st.lists(texts, min_size=1, max_size=4))
@example(["a" * 47 + "é", "a" * 48, "ß" * 24, "\0" * 47 + "a"])
def test_the_tflite_reads_any_text_as_keras_does(model_and_tflite, batch):
    model, tflite = model_and_tflite
    assert_allclose(tflite.predict(batch), model.predict(batch), atol=1e-5)


@quickly
@given(st.text(characters, max_size=12))
def test_composed_and_decomposed_accents_read_alike(roomy, text):
    # The iota subscript is a mark that folds to a letter, so its place matters.
    text = nfd(text).replace("\u0345", "")
    composed, decomposed = roomy.encode(
        [unicodedata.normalize("NFC", text), text]
    ).padded()
    assert composed.tolist() == decomposed.tolist()


@pytest.fixture(scope="module")
def roomy():
    return zoo.make_vectorizer(["a"], character_ngrams=(1, 3))


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("ÉCOLE école e\u0301cole", "école école école"),
        ("good,bad «x» 我爱你", "good , bad « x » 我 爱 你"),
        ("Straße STRASSE ΟΔΟΣ οδος", "strasse strasse οδοσ οδοσ"),
        ("a\xa0b\u3000c\u2028d\0e", "a b c d e"),
        ("ok👍👍 soft\xadware", "ok 👍 👍 software"),
        ("हिन्दी 한국어", "हिन्दी 한국어"),
    ],
)
def test_default_rules(roomy, text, tokens):
    assert roomy.tokenize(text) == tokens.split()


def test_the_vocabulary_is_by_falling_count_within_its_limits():
    corpus = ["b A a", "c a, b"]
    assert zoo.make_vectorizer(corpus, max_tokens=4).get_vocabulary()[2:] == ["a", "b"]
    common = zoo.make_vectorizer(corpus, min_count=2)
    assert common(["a b c", ""]).numpy().tolist() == [[2, 3, 1], [0, 0, 0]]
