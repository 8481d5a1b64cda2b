"""A classifier's word vectors, as training left them."""

from typing import Any

import numpy as np

from zoo.text.vocabulary import SPECIAL_TOKENS
from zoo.text.word_vectors import WordVectors


def learned_vectors(model: Any, most_words: int | None = None) -> WordVectors | None:
    """The commonest words' rows of the encoder's layer named `embedding`, if any."""
    layers = {x.name: x for x in getattr(getattr(model, "encoder", None), "layers", ())}
    table = getattr(layers.get("embedding"), "embeddings", None)
    if table is None:
        return None
    words = model.vectorizer.get_vocabulary(include_special_tokens=False)[:most_words]
    # fastText's table goes on, with a row for each n-gram.
    rows = slice(len(SPECIAL_TOKENS), len(SPECIAL_TOKENS) + len(words))
    return WordVectors(words, np.asarray(table[rows]))
