"""WordPiece against Hugging Face's `tokenizers`, in TensorFlow and in LiteRT."""

import random

import numpy as np
import pandas as pd
import pytest
import tensorflow as tf
import tokenizers
from ai_edge_litert.interpreter import Interpreter

from export.parity import AWKWARD_TEXTS
from export.tflite import _without_padding
from tests.tiny_bert import VOCABULARY
from zoo.data.datasets import load_dataset
from zoo.errors import UserError
from zoo.graphs import trace
from zoo.models.bert import make_wordpiece
from zoo.text.wordpiece import WordPieceVectorizer, bert_rules

# With pieces that only some of the rules can yield, and [UNK] away from id 1.
PIECES = [
    *["[PAD]", "[unused0]", *VOCABULARY[1:], "A", "##B", "É", "é", "##é", "École"],
    *["ab", "abc", "##bc", "##cd", "§", "##§", "##\u0301", "##我", "ᄒ", "##ᅡ", "하"],
    *["ş", "##ş", "ş§", "##§ŋ", "ŋ", "##ø"],
]


def in_keras(vectorizer, texts):
    ids = vectorizer.encode(texts)
    return [row.tolist() for row in np.split(ids.values, ids.bounds[1:-1])]


def in_litert(vectorizer, texts):
    """The ids from the ops with which a `.tflite` begins."""
    size = vectorizer.max_bytes
    graph = trace(
        lambda data: vectorizer.encode_bytes(_without_padding(data)),
        tf.TensorSpec([size], "uint8"),
    )
    converter = tf.lite.TFLiteConverter.from_concrete_functions([graph], tf.Module())
    interpreter = Interpreter(model_content=converter.convert())
    interpreter.allocate_tensors()
    source = interpreter.get_input_details()[0]["index"]
    result = interpreter.get_output_details()[0]["index"]
    rows = []
    for text in texts:
        data = np.frombuffer(text.encode().ljust(size, b"\0"), "uint8")
        interpreter.set_tensor(source, data)
        interpreter.invoke()
        rows.append(interpreter.get_tensor(result)[0, :-1].tolist())
    return rows


def assert_same_ids(vectorizer, reference, texts):
    reference.no_padding()
    reference.no_truncation()
    wanted = [e.ids for e in reference.encode_batch(texts, add_special_tokens=False)]
    for encode in (in_keras, in_litert):
        rows = zip(texts, encode(vectorizer, texts), wanted, strict=True)
        assert [text for text, ours, theirs in rows if ours != theirs] == []


@pytest.mark.parametrize(
    ("lowercase", "strip_accents", "split_han"),
    [(True, True, True), (False, False, True), (True, False, False)],
)
def test_ids_are_those_of_tokenizers(lowercase, strip_accents, split_han):
    alphabet = [
        *"aabbccdABÉé\u0301şŋø§ΣİÆ我하😀,$#  \t\x0b\x85\u200b\u3000\ufffd",
        "ing",
    ]
    choose = random.Random(0).choices
    texts = [
        *(text for text in AWKWARD_TEXTS if "\0" not in text),
        *("".join(choose(alphabet, k=n % 30)) for n in range(1500)),
        *(f"un {'x' * n} able" for n in (63, 64, 65, 99, 100, 101)),
        "unplayable ##ing abcd",
    ]
    reference = tokenizers.BertWordPieceTokenizer(
        {piece: index for index, piece in enumerate(PIECES)},
        lowercase=lowercase,
        strip_accents=strip_accents,
        handle_chinese_chars=split_han,
    )
    rules = bert_rules(lowercase, strip_accents, split_han)
    assert_same_ids(WordPieceVectorizer(PIECES, rules), reference, texts)


def test_a_typed_marker_is_ordinary_text():
    vectorizer = WordPieceVectorizer(PIECES, bert_rules(False, False))
    (ids,) = in_keras(vectorizer, ["a [SEP] [PAD]"])
    assert [PIECES[i] for i in ids] == ["a", *["[", "[UNK]", "]"] * 2]


@pytest.mark.parametrize("pieces", [PIECES[1:], PIECES[::-1], PIECES[:3], []])
def test_a_vocabulary_needs_its_markers(pieces):
    with pytest.raises(UserError, match=r"must start with \[PAD\]"):
        WordPieceVectorizer(pieces, bert_rules(True, True))


@pytest.mark.parametrize(
    "preset", ["sentence-transformers/all-MiniLM-L6-v2", "google-bert/bert-base-cased"]
)
def test_ids_of_real_texts(real_data, preset):
    texts = pd.read_csv(real_data / "waimai/waimai_10k.csv")["review"].tolist()
    splits = [("banking77", "train"), ("banking77", "test")] + [
        (f"glue/{task}", split)
        for task in ("sst2", "cola", "mrpc", "rte")
        for split in ("train", "validation")
    ]
    for name, split in splits:
        for column in load_dataset(name, split).text_columns():
            texts += column
    vectorizer = make_wordpiece(preset=preset, max_bytes=2048)
    assert_same_ids(vectorizer, tokenizers.Tokenizer.from_pretrained(preset), texts)
