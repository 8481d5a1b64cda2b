"""TextCNN: Kim 2014, https://arxiv.org/abs/1408.5882."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import keras
import numpy as np

from zoo.checking import Count, Positive, Share, checked
from zoo.errors import UserError
from zoo.layers.convolution import WindowMax
from zoo.layers.outputs import LinearOutput
from zoo.models.architecture import Architecture, DataProfile
from zoo.models.classifier import TextClassifier, id_inputs
from zoo.models.word_input import Vectors, shrink_vocabulary, word_embedding
from zoo.text.vectorizer import Vectorizer

Variant = Literal["rand", "static", "non-static", "multichannel", "one-hot"]
_PRETRAINED = ("static", "non-static", "multichannel")
_POOLED_A_BATCH = 15_000_000


@checked
def build_textcnn(
    vectorizer: Vectorizer,
    labels: Sequence[str],
    *,
    variant: Variant | None = None,
    vectors: Vectors = None,
    embedding_dim: Count = 128,
    embedding_scale: Positive = 0.1,
    widths: Count | Sequence[Count] = (3, 4, 5),
    feature_maps: Count | Sequence[Count] = 100,
    activation: Literal["relu", "tanh"] = "relu",
    word_dropout: Share = 0.0,
    dropout: Share = 0.5,
    max_norm: Positive | None = 3.0,
    multi_label: bool = False,
) -> TextClassifier:
    """Filters over word windows, max-over-time pooling, dropout and a dense layer.

    Unlike Kim's code, pooling skips windows that hold only padding.

    Args:
        vectorizer: From `make_vectorizer`.
        labels: The names of the classes.
        variant: `"non-static"` if there are `vectors` and otherwise `"rand"`, unless
            given. `"one-hot"` has no embedding (Zhang and Wallace 2015).
        vectors: A word2vec or GloVe file.
        embedding_dim: The length of word vectors, when there is no file.
        embedding_scale: Random word vectors start within this distance of zero.
        widths: The window widths.
        feature_maps: The number of filters, for all widths or for each.
        activation: The filters' activation.
        word_dropout: The share of words that training reads as unknown.
        dropout: The rate on the pooled features.
        max_norm: The limit on the length of each class's weights.
        multi_label: Whether a text may have any number of labels.
    """
    variant = variant or ("rand" if vectors is None else "non-static")
    if (variant in _PRETRAINED) != (vectors is not None):
        need = "needs" if vectors is None else "takes no"
        raise UserError(f"The {variant} variant {need} --vectors.")
    widths = [widths] if isinstance(widths, int) else widths
    maps = (
        [feature_maps] * len(widths) if isinstance(feature_maps, int) else feature_maps
    )
    if not widths or len(maps) != len(widths):
        raise UserError("Give one number of feature_maps, or one for each width.")

    inputs = id_inputs()
    if variant == "one-hot":
        # A filter's response to a one-hot word is one row of its kernel.
        response_size = int(np.dot(widths, maps))
        embedding = word_embedding(
            vectorizer, response_size, None, scale=0.01, word_dropout=word_dropout
        )
    else:
        embedding = word_embedding(
            vectorizer,
            embedding_dim,
            vectors,
            scale=embedding_scale,
            word_dropout=word_dropout,
            frozen_channel=variant == "multichannel",
            trainable=variant != "static",
        )
    size = None if variant == "one-hot" else embedding.embedding_dim
    filters = WindowMax(widths, maps, activation, size, name="pooling")
    pooled = filters(*embedding(inputs[0]))
    features = keras.layers.Dropout(dropout, name="dropout")(pooled)

    encoder = keras.Model(inputs, features, name="textcnn")
    output = LinearOutput(len(labels), multi_label, max_norm=max_norm, name="logits")
    # The more texts a batch has, the more of them share each word's responses.
    positions = max(_POOLED_A_BATCH // sum(maps), 1 << 10)
    return TextClassifier(vectorizer, encoder, output, labels, positions)


def _defaults(data: DataProfile, chosen: Mapping[str, Any]) -> dict[str, Any]:
    if chosen.get("vectors") is None or "optimizer" in chosen:
        return {"learning_rate": 1.0 if chosen.get("optimizer") == "adadelta" else 2e-3}
    # Kim's optimiser. Adam's steps soon wash out what pretrained vectors know.
    patience = min(max(25_000 // data.examples, 2), 8)
    return {"optimizer": "adadelta", "learning_rate": 1.0, "patience": patience}


TEXTCNN = Architecture(
    "Filters over word windows: short texts where phrases matter",
    build_textcnn,
    _defaults,
    shrink=shrink_vocabulary,
)
