"""What the architectures that read a sequence of word vectors have in common."""

import random
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from zoo.errors import UserError
from zoo.layers.embedding import WordEmbedding
from zoo.models.architecture import BYTES_A_WORD, FIXED_BYTES, DataProfile
from zoo.text.vectorizer import Vectorizer
from zoo.text.word_vectors import WordVectors

# About what a recurrent network needs to converge.
_STEPS = 2000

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


def sequence_defaults(data: DataProfile, chosen: Mapping[str, Any]) -> dict[str, Any]:
    """Settings that suit every recurrent architecture."""
    batch_size = min(max(data.examples // 40, 8), 32 if data.examples < 15_000 else 64)
    epochs = min(max(round(_STEPS * batch_size / data.examples), 3), 30)
    return {
        "batch_size": batch_size,
        "epochs": epochs,
        "schedule": "linear",
        # The last epochs of a linear schedule are usually its best.
        "patience": chosen.get("epochs", epochs),
        "group_by_length": True,
        "clip_norm": 5.0,
        "min_count": 1 if data.words < 500_000 else 3,
        # A document can spare half its words; a sentence cannot.
        "word_dropout": 0.5 if data.is_long else 0.15,
    }


def shrink_vocabulary(
    settings: Mapping[str, Any], data: DataProfile, size: int
) -> dict[str, Any]:
    """An `Architecture.shrink`: shorter word vectors, and only the commonest words."""
    dimensions = min(settings["embedding_dim"], 64 if size > 1e6 else 32)
    # At their default sizes, the other layers of these networks are within this.
    network = 1300 * dimensions + 300 * data.classes + 200_000
    words = (size - FIXED_BYTES - network) // (dimensions + BYTES_A_WORD)
    return {
        "embedding_dim": dimensions,
        "max_tokens": max(words, 100),
        "vector_words": 0,
    }


def sentence_spans(words: list[tuple[int, int]], numbers: Any) -> list[tuple[int, int]]:
    """The span of each sentence, from its words' spans and `SentenceNumbers`."""
    firsts = np.flatnonzero(np.diff(np.asarray(numbers)[: len(words)], prepend=-1))
    afters = [*firsts[1:], len(words)]
    return [
        (words[i][0], words[j - 1][1]) for i, j in zip(firsts, afters, strict=False)
    ]
