"""RCNN: Lai et al. 2015, https://ojs.aaai.org/index.php/AAAI/article/view/9513."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import keras

from zoo.checking import Count, Share, checked
from zoo.layers.context_pooling import ContextPooling
from zoo.layers.outputs import LinearOutput
from zoo.models.architecture import Architecture, DataProfile
from zoo.models.classifier import TextClassifier, id_inputs
from zoo.models.word_input import (
    Vectors,
    sequence_defaults,
    shrink_vocabulary,
    word_embedding,
)
from zoo.text.vectorizer import Vectorizer


@checked
def build_rcnn(
    vectorizer: Vectorizer,
    labels: Sequence[str],
    *,
    vectors: Vectors = None,
    embedding_dim: Count = 50,
    context_dim: Count = 50,
    hidden_dim: Count = 100,
    cell: Literal["rnn", "gru"] = "rnn",
    word_dropout: Share = 0.0,
    dropout: Share = 0.0,
    multi_label: bool = False,
) -> TextClassifier:
    """Each word with its left and right contexts, a tanh layer, and max-pooling.

    A context does not see its own word, and those at the two ends are learned. The
    paper does not name the contexts' activation; here it is tanh.

    Args:
        vectorizer: From `make_vectorizer`.
        labels: The names of the classes.
        vectors: A word2vec or GloVe file.
        embedding_dim: The length of word vectors, when there is no file.
        context_dim: The length of each context.
        hidden_dim: The number of pooled features.
        cell: The paper's plain `"rnn"`, or `"gru"`.
        word_dropout: The share of words that training reads as unknown.
        dropout: The rate on the pooled features.
        multi_label: Whether a text may have any number of labels.
    """
    inputs = id_inputs()
    embedding = word_embedding(
        vectorizer, embedding_dim, vectors, word_dropout=word_dropout
    )
    pooling = ContextPooling(
        embedding.embedding_dim, context_dim, hidden_dim, cell, name="pooling"
    )
    pooled = pooling(*embedding(inputs[0]))
    features = keras.layers.Dropout(dropout, name="dropout")(pooled)

    encoder = keras.Model(inputs, features, name="rcnn")
    output = LinearOutput(len(labels), multi_label, name="logits")
    return TextClassifier(vectorizer, encoder, output, labels, batch_positions=1 << 16)


def _defaults(data: DataProfile, chosen: Mapping[str, Any]) -> dict[str, Any]:
    return sequence_defaults(data, chosen) | {"learning_rate": 5e-3, "dropout": 0.3}


RCNN = Architecture(
    "Recurrent contexts around each word, max-pooled: topics at any length",
    build_rcnn,
    _defaults,
    shrink=shrink_vocabulary,
)
