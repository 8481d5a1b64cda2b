"""word2vec through gensim: Mikolov et al. 2013, https://arxiv.org/abs/1310.4546."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from zoo.console import notify
from zoo.text.gensim_api import CallbackAny2Vec, KeyedVectors, Word2Vec
from zoo.text.token_ids import TokenIds
from zoo.text.word_vectors import WordVectors

_TEXTS_A_WRITE = 10_000


def as_keyed_vectors(vectors: WordVectors) -> KeyedVectors:
    """gensim's view of the same table."""
    keyed = KeyedVectors(vectors.vectors.shape[1])
    keyed.index_to_key, keyed.vectors = vectors.words, vectors.vectors
    keyed.key_to_index = {word: row for row, word in enumerate(vectors.words)}
    # gensim writes words by falling count.
    keyed.expandos["count"] = np.arange(len(vectors.words), 0, -1)
    return keyed


class _EpochLines(CallbackAny2Vec):
    def __init__(self) -> None:
        self.finished = 0

    def on_epoch_end(self, model: Word2Vec) -> None:
        self.finished += 1
        notify(f"Word vectors: epoch {self.finished} of {model.epochs}")


def _write_lines(texts: TokenIds, names: list[str], path: Path) -> None:
    spellings = pa.array(names)
    with path.open("w") as file:
        for start in range(0, len(texts), _TEXTS_A_WRITE):
            bounds = texts.bounds[start : start + _TEXTS_A_WRITE + 1]
            words = spellings.take(texts.values[bounds[0] : bounds[-1]])
            lines = pc.binary_join(
                pa.ListArray.from_arrays(bounds - bounds[0], words), " "
            )
            file.writelines(f"{line}\n" for line in lines.to_pylist() if line)


def predictive_vectors(texts: TokenIds, verbose: bool, **settings: Any) -> np.ndarray:
    """A row for each id of `texts`; `settings` are those of gensim's `Word2Vec`.

    gensim reads a file without the interpreter's lock, so its threads scale. The
    file holds ids, which no tokenisation rule can make it split differently.
    """
    counts = {str(i): n for i, n in enumerate(np.bincount(texts.values).tolist())}
    model = Word2Vec(min_count=1, **settings)
    model.build_vocab_from_freq(counts)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "ids.txt")
        _write_lines(texts, list(counts), path)
        model.train(
            corpus_file=str(path),
            total_words=len(texts.values),
            epochs=model.epochs,
            callbacks=[_EpochLines()] * verbose,
        )
    return model.wv[list(counts)]
