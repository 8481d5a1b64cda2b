"""Where a model goes wrong on labelled texts: its confusions and its mistakes."""

import dataclasses
import functools
import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from zoo.data.examples import Examples
from zoo.evaluation.blocks import row_blocks
from zoo.evaluation.metrics import label_matrix
from zoo.model_info import ModelInfo

_MOST_MATRIX_LABELS = 20


class Confusion(NamedTuple):
    """How many texts were given one label in place of another."""

    true: str
    given: str
    texts: int


class Matrix(NamedTuple):
    """Counts by true label (rows) and given label (columns)."""

    labels: list[str]
    counts: list[list[int]]


class Mistake(NamedTuple):
    """A text, its pair if any, and a label that it should not have been given."""

    texts: list[str]
    true: tuple[str, ...]
    given: str
    score: float


@dataclasses.dataclass(frozen=True)
class Review:
    """A model's answers to labelled texts.

    Attributes:
        split: `"validation"` or `"test"`.
        info: The model's.
        examples: The texts and their true labels.
        probabilities: The model's, `[texts, labels]`.
        metrics: From `measure`.
    """

    split: str
    info: ModelInfo
    examples: Examples
    probabilities: np.ndarray
    metrics: dict[str, Any]

    @functools.cached_property
    def labels(self) -> list[str]:
        """The model's labels, then those that only the examples have."""
        return [*self.info.labels, *self.metrics["unknown_labels"]]

    def _sparse(self, dense: Callable[[slice], np.ndarray]) -> sparse.csr_array:
        """`[texts, labels]` booleans, from a function that gives some of their rows."""
        blocks = row_blocks(len(self.examples), len(self.labels))
        matrix = sparse.vstack([sparse.csr_array(dense(rows)) for rows in blocks])
        matrix.resize(len(self.examples), len(self.labels))
        return matrix

    @functools.cached_property
    def truth(self) -> sparse.csr_array:
        """The labels that each text has."""
        labels = self.examples.labels or []
        return self._sparse(lambda rows: label_matrix(labels[rows], self.labels))

    @functools.cached_property
    def given(self) -> sparse.csr_array:
        """The labels that each text is given."""
        return self._sparse(lambda rows: self.info.decide(self.probabilities[rows]))

    @functools.cached_property
    def confusions(self) -> list[Confusion]:
        """Each missed label with each wrongly given in its text; commonest first."""
        missed = (self.truth > self.given).astype("int32")
        wrong = (self.given > self.truth).astype("int32")
        pairs = (missed.T @ wrong).tocoo()
        found = [
            Confusion(self.labels[true], self.labels[given], int(texts))
            for true, given, texts in zip(pairs.row, pairs.col, pairs.data, strict=True)
        ]
        return sorted(found, key=lambda pair: (-pair.texts, pair))

    def matrix(self) -> Matrix:
        """Of all labels if few; else of the most confused, each beside its rival."""
        labels = self.labels
        if len(labels) > _MOST_MATRIX_LABELS:
            confused = (x for pair in self.confusions for x in (pair.true, pair.given))
            labels = list(dict.fromkeys(itertools.chain(confused, labels)))
            labels = labels[:_MOST_MATRIX_LABELS]
        counts = {(true, given): texts for true, given, texts in self.confusions}
        hits = (self.truth * self.given).sum(axis=0).tolist()
        counts |= {(x, x): n for x, n in zip(self.labels, hits, strict=True)}
        return Matrix(labels, [[counts.get((a, b), 0) for b in labels] for a in labels])

    def mistakes(self, count: int) -> list[Mistake]:
        """The wrongly given labels with the highest scores, one for each text."""
        rows, columns = (self.given > self.truth).nonzero()
        scores = self.probabilities[rows, columns]
        order = np.argsort(-scores, kind="stable")
        firsts = np.sort(np.unique(rows[order], return_index=True)[1])
        return [
            Mistake(
                [column[rows[i]] for column in self.examples.text_columns()],
                (self.examples.labels or [])[rows[i]],
                self.labels[columns[i]],
                float(scores[i]),
            )
            for i in order[firsts[:count]]
        ]
