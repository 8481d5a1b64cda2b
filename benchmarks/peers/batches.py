"""The peers' text handling: a regular expression, a dict, and padding by batch."""

import re
from collections.abc import Iterator

import numpy as np

from zoo.data.examples import Examples

# On these English texts this finds the same tokens as the zoo's rules.
_TOKEN = re.compile(r"[^\W_]+|\S")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+(?![.!?])")

Arrays = tuple[np.ndarray, ...]


def _pad(rows: list[list[int]], fewest: int = 1) -> np.ndarray:
    ids = np.zeros((len(rows), max(fewest, *map(len, rows))), "int64")
    for target, row in zip(ids, rows, strict=True):
        target[: len(row)] = row
    return ids


class Batcher:
    """Turns examples into the arrays that a peer's network of this name takes."""

    def __init__(self, network: str, examples: Examples) -> None:
        self.network = network
        texts = (text for column in examples.text_columns() for text in column)
        words = dict.fromkeys(w for text in texts for w in _TOKEN.findall(text.lower()))
        self.ids = {word: number for number, word in enumerate(words, 2)}
        self.vocabulary_size = len(self.ids) + 2
        self.labels = sorted({row[0] for row in examples.labels or []})

    def _encode(self, text: str) -> list[int]:
        find = self.ids.get
        return [find(word, 1) for word in _TOKEN.findall(text.lower())] or [1]

    def _arrays(self, batch: Examples) -> Arrays:
        if self.network == "han":
            # Only real sentences are encoded; `slots` puts them back in documents.
            documents = [_SENTENCE_BREAK.split(text) for text in batch.texts]
            sentences = [self._encode(s) for document in documents for s in document]
            numbers = iter(range(1, len(sentences) + 1))
            return _pad(sentences), _pad(
                [[next(numbers) for _ in d] for d in documents]
            )
        texts = [self._encode(text) for text in batch.texts]
        if self.network == "dmn":
            period = self.ids["."]
            ends = [[at for at, word in enumerate(t) if word == period] for t in texts]
            questions = [self._encode(question) for question in batch.pairs or []]
            return _pad(texts), _pad(ends), _pad(questions)
        return (_pad(texts, fewest=5),)

    def inputs(self, examples: Examples, size: int) -> Iterator[Arrays]:
        """Batches in the examples' order, each padded to its own longest text."""
        for start in range(0, len(examples), size):
            rows = range(start, min(start + size, len(examples)))
            yield self._arrays(examples.take(rows))

    def labelled(
        self, examples: Examples, size: int
    ) -> list[tuple[Arrays, np.ndarray]]:
        """Those batches with their label ids."""
        ids = np.array([self.labels.index(row[0]) for row in examples.labels or []])
        targets = np.split(ids, range(size, len(ids), size))
        return list(zip(self.inputs(examples, size), targets, strict=True))
