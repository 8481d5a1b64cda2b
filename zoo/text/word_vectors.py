"""Pretrained word vectors, from word2vec and GloVe files."""

import dataclasses
import os
import zlib
from pathlib import Path

import numpy as np

from zoo.errors import UserError
from zoo.text.rules import compile_rules
from zoo.text.vectorizer import Vectorizer
from zoo.text.vocabulary import SPECIAL_TOKENS, UNKNOWN_ID, IdTable, word_keys

_DAMAGE = (
    EOFError,
    MemoryError,  # This and the next: a header that claims too much.
    OverflowError,
    NotImplementedError,  # A binary file with no header.
    OSError,
    TypeError,
    ValueError,
    zlib.error,
)


@dataclasses.dataclass(frozen=True)
class WordVectors:
    """Words, commonest first, and their `[words, dimensions]` vectors."""

    words: list[str]
    vectors: np.ndarray

    @classmethod
    def load(cls, source: WordVectors | str | os.PathLike[str]) -> WordVectors:
        """Read word2vec's binary format (`.bin`), its text format, or GloVe's.

        Any of them may be gzipped.
        """
        if isinstance(source, WordVectors):
            return source
        from zoo.text.gensim_api import KeyedVectors, open_compressed

        # An absolute path is never taken for a URL.
        path = Path(source).resolve()
        try:
            with open_compressed(str(path), "rb") as file:
                header = file.readline().split()
            loaded = KeyedVectors.load_word2vec_format(
                str(path),
                binary=".bin" in path.suffixes,
                no_header=len(header) != 2 or not all(map(bytes.isdigit, header)),
                # word2vec's own tool cuts long words in the middle of a character.
                unicode_errors="replace",
            )
        except _DAMAGE as error:
            raise UserError(
                f"Cannot read {source} as word vectors ({error}). Give a GloVe or "
                "word2vec file; a binary one must be named *.bin or *.bin.gz."
            ) from error
        if not loaded.vectors.size:
            raise UserError(f"{source} has no vectors. Give a GloVe or word2vec file.")
        # gensim leaves a gap for each word that a file repeats.
        count = len(loaded.key_to_index.keys() - {None})
        for row in np.flatnonzero(~np.isfinite(loaded.vectors).all(axis=1))[:1]:
            word = loaded.index_to_key[row]
            raise UserError(
                f"In {source}, the vector of {word!r} is not finite. Remove it."
            )
        return cls(loaded.index_to_key[:count], loaded.vectors[:count])

    def extend_vocabulary(self, vectorizer: Vectorizer, count: int) -> None:
        """Add those of the first `count` words that are one token and are new."""
        table = compile_rules(vectorizer.rules)
        known = vectorizer.get_vocabulary(include_special_tokens=False)
        whole, keys = word_keys(self.words[:count], table)
        firsts = np.sort(np.unique(keys, return_index=True)[1])
        new = whole[firsts[~np.isin(keys[firsts], word_keys(known, table)[1])]]
        added = [vectorizer.rules.spell(self.words[row]) for row in new]
        vectorizer.set_vocabulary([*known, *added])

    def table_for(self, vectorizer: Vectorizer, seed: int | None = None) -> np.ndarray:
        """`[vocabulary, dimensions]`; words not in the file get noise of like scale."""
        rules = vectorizer.rules
        table = compile_rules(rules)
        # "apple" is a better vector than "Apple" for the folded word.
        rows = np.argsort([rules.spell(w) != w for w in self.words], kind="stable")
        whole, keys = word_keys([self.words[row] for row in rows], table)
        by_key = IdTable.build(keys, rows[whole], missing=-1)

        whole, keys = word_keys(vectorizer.get_vocabulary(False), table)
        found = np.asarray(by_key.find(keys))
        if not np.any(found >= 0):
            raise UserError("The word vectors have none of the words in the texts.")
        ids, vectors = whole[found >= 0], self.vectors[found[found >= 0]]
        limit = np.sqrt(3) * vectors.std()
        shape = (vectorizer.vocabulary_size(), vectors.shape[1])
        matrix = np.random.default_rng(seed).uniform(-limit, limit, shape)
        matrix[ids + len(SPECIAL_TOKENS)] = vectors
        matrix[: UNKNOWN_ID + 1] = 0
        return matrix.astype("float32")
