"""The first layer of the architectures that read a sequence of word vectors."""

import random
from pathlib import Path
from typing import Any

from zoo.errors import UserError
from zoo.layers.embedding import WordEmbedding
from zoo.text.vectorizer import Vectorizer
from zoo.text.word_vectors import WordVectors

Vectors = Path | WordVectors | None


def word_embedding(
    vectorizer: Vectorizer, embedding_dim: int, vectors: Vectors, **kwargs: Any
) -> WordEmbedding:
    """A `WordEmbedding`; with `vectors`, of their length and starting from them."""
    if vectorizer.character_ngrams:
        raise UserError("Only fasttext reads character n-grams.")
    size = vectorizer.vocabulary_size()
    if vectors is None:
        return WordEmbedding(size, embedding_dim, name="embedding", **kwargs)
    # Keras seeds its initializers from `random` too.
    table = WordVectors.load(vectors).table_for(vectorizer, random.getrandbits(32))
    layer = WordEmbedding(size, table.shape[1], name="embedding", **kwargs)
    layer.start_from(table)
    return layer
