"""HAN: Yang et al. 2016, https://aclanthology.org/N16-1174."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import keras

from zoo.checking import Count, Share, checked
from zoo.layers.hierarchy import Hierarchy
from zoo.layers.outputs import LinearOutput
from zoo.layers.sentences import SentenceNumbers
from zoo.models.architecture import Architecture, Attention, DataProfile
from zoo.models.classifier import TextClassifier, id_inputs
from zoo.models.word_input import (
    Vectors,
    sentence_spans,
    sequence_defaults,
    shrink_vocabulary,
    word_embedding,
)
from zoo.text.vectorizer import Vectorizer


@checked
def build_han(
    vectorizer: Vectorizer,
    labels: Sequence[str],
    *,
    vectors: Vectors = None,
    embedding_dim: Count = 200,
    units: Count = 50,
    pooling: Literal["attention", "mean", "max"] = "attention",
    word_dropout: Share = 0.0,
    dropout: Share = 0.0,
    multi_label: bool = False,
) -> TextClassifier:
    """Bidirectional GRUs with attention, over words and then over sentences.

    The model finds sentences itself, by punctuation, where the paper used CoreNLP.

    Args:
        vectorizer: From `make_vectorizer`.
        labels: The names of the classes.
        vectors: A word2vec or GloVe file.
        embedding_dim: The length of word vectors, when there is no file.
        units: The length of each GRU direction's state.
        pooling: `"mean"` and `"max"` are the paper's ablations of attention.
        word_dropout: The share of words that training reads as unknown.
        dropout: The rate on the document's vector.
        multi_label: Whether a text may have any number of labels.
    """
    inputs = id_inputs()
    embedding = word_embedding(
        vectorizer, embedding_dim, vectors, word_dropout=word_dropout
    )
    sentences = SentenceNumbers.for_tokens(
        vectorizer.get_vocabulary(), name="sentences"
    )
    hierarchy = Hierarchy(embedding.embedding_dim, units, pooling, name="hierarchy")
    documents, _, _ = hierarchy(*embedding(inputs[0]), sentences(inputs[0]))
    features = keras.layers.Dropout(dropout, name="dropout")(documents)

    encoder = keras.Model(inputs, features, name="han")
    output = LinearOutput(len(labels), multi_label, name="logits")
    return TextClassifier(vectorizer, encoder, output, labels, batch_positions=1 << 15)


def _attention(model: TextClassifier, texts: Sequence[str]) -> list[Attention]:
    ids, layer = model.vectorizer(texts), model.encoder.get_layer
    numbers = layer("sentences")(ids)
    _, of_words, of_sentences = layer("hierarchy")(*layer("embedding")(ids), numbers)
    words = model.vectorizer.spans(texts[0])
    sentences = sentence_spans(words, numbers[0])
    return [
        Attention.of("sentences", sentences, of_sentences[0]),
        Attention.of("words", words, of_words[0]),
    ]


def _defaults(data: DataProfile, chosen: Mapping[str, Any]) -> dict[str, Any]:
    return sequence_defaults(data, chosen) | {"learning_rate": 3e-3, "dropout": 0.5}


HAN = Architecture(
    "Attention over words, then sentences: long documents, with a heat map",
    build_han,
    _defaults,
    shrink=shrink_vocabulary,
    attention=_attention,
)
