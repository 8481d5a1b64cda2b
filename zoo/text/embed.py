"""`zoo.embed`: from unlabelled text to word vectors."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from zoo.atomic import atomic_path
from zoo.checking import Count, NotNegative, checked
from zoo.data.reading import ReadOptions, stream_texts
from zoo.data.stored_texts import StoredTexts
from zoo.errors import UserError
from zoo.parallel import THREADS
from zoo.text.chunks import Corpus
from zoo.text.cooccurrence import count_vectors
from zoo.text.rules import Rules
from zoo.text.token_ids import TokenIds
from zoo.text.vectorizer import MAX_BYTES_LIMIT, make_vectorizer
from zoo.text.vocabulary import UNKNOWN_ID
from zoo.text.word2vec import as_keyed_vectors, predictive_vectors
from zoo.text.word_vectors import WordVectors


def save_vectors(vectors: WordVectors, path: str | os.PathLike[str]) -> None:
    """Write word2vec's format: binary if named `.bin`, gzipped if named `.gz`."""
    with atomic_path(path) as draft:
        binary = ".bin" in draft.suffixes
        as_keyed_vectors(vectors).save_word2vec_format(str(draft), binary=binary)


def _common_words(
    corpus: Corpus, rules: str | Rules, min_count: int, max_words: int | None
) -> tuple[list[str], TokenIds]:
    """The words that get a vector, and the texts as indices into them."""
    vectorizer = make_vectorizer(corpus, rules=rules, min_count=min_count)
    ids = vectorizer.encode(corpus)
    counts = np.bincount(ids.values, minlength=vectorizer.vocabulary_size())
    counts[UNKNOWN_ID] = 0
    # A vocabulary also lists sentence ends that are rare or absent.
    common = np.flatnonzero(counts >= min_count)[:max_words]
    index = np.full(len(counts), -1, "int32")
    index[common] = np.arange(len(common))
    values = index[ids.values]
    # As in word2vec, the window closes over a rare word.
    dropped = np.searchsorted(np.flatnonzero(values < 0), ids.bounds)
    tokens = vectorizer.get_vocabulary()
    texts = TokenIds(values[values >= 0], ids.bounds - dropped)
    return [tokens[row] for row in common], texts


@checked
def embed(
    corpus: Any,
    out: str | os.PathLike[str] | None = None,
    *,
    method: Literal["skipgram", "cbow", "counts"] = "skipgram",
    embedding_dim: Count = 100,
    window: Count = 5,
    min_count: Count = 5,
    max_words: Count | None = None,
    rules: str | Rules = "default",
    epochs: Count = 5,
    negatives: Count = 5,
    subsample: NotNegative = 1e-3,
    workers: Count | None = None,
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0,
    overwrite: bool = False,
    text: str | Sequence[str] = (),
    encoding: str | None = None,
    verbose: bool = True,
) -> WordVectors:
    """Learn word vectors that any model's `vectors` accepts.

    Args:
        corpus: A path, a DataFrame or a list; no window crosses a line, row or file.
        out: A file to write in word2vec's format; binary if it is named `.bin`.
        method: word2vec's `"skipgram"` or `"cbow"`, or `"counts"` and an SVD.
        embedding_dim: The length of each vector.
        window: The farthest that a context word lies, on either side.
        min_count: The fewest occurrences of a word that gets a vector.
        max_words: The most words that get one.
        rules: The tokenisation, as in `make_vectorizer`.
        epochs: word2vec's passes over the corpus.
        negatives: word2vec's noise words for each true one.
        subsample: word2vec skips some uses of words that are commoner than this.
        workers: word2vec's threads; by default the cores, up to 8. Only with one
            does `seed` repeat a run exactly.
        seed: Decides the starting vectors and the sampling.
        overwrite: Whether `out` may already exist.
        text: The text column or columns, where they are not obvious.
        encoding: The files' encoding, if not UTF-8.
        verbose: Whether to show progress.
    """
    if out is not None and Path(out).is_dir():
        raise UserError(f"{out} is a folder. Name a file, such as vectors.bin.")
    if out is not None and Path(out).exists() and not overwrite:
        raise UserError(
            f"{out} exists. Choose another file, or give --overwrite "
            "(overwrite=True in Python)."
        )
    options = ReadOptions(text, encoding=encoding)
    documents = (each for part in stream_texts(corpus, options) for each in part.texts)
    pieces = Corpus.of(StoredTexts.of(documents), MAX_BYTES_LIMIT)
    words, texts = _common_words(pieces, rules, min_count, max_words)
    if len(words) < 2 or texts.lengths.max() < 2:
        raise UserError(
            f"No text has two words that occur {min_count} times or more. Give more "
            "running text, or lower min_count."
        )
    if method == "counts":
        table = count_vectors(texts, embedding_dim, window, seed)
    else:
        table = predictive_vectors(
            texts,
            verbose,
            sg=method == "skipgram",
            # The rates of the authors' code.
            alpha=0.025 if method == "skipgram" else 0.05,
            vector_size=embedding_dim,
            window=window,
            epochs=epochs,
            negative=negatives,
            sample=subsample,
            workers=workers or THREADS,
            seed=seed,
        )
    vectors = WordVectors(words, table)
    if out is not None:
        save_vectors(vectors, out)
    return vectors
