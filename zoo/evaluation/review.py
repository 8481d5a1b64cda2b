"""Where a model goes wrong on labelled texts: its confusions and its mistakes."""

import dataclasses
import functools
import itertools
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from zoo.data.examples import Examples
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

    @functools.cached_property
    def truth(self) -> np.ndarray:
        """`[texts, labels]` booleans."""
        return label_matrix(self.examples.labels or [], self.labels)

    @functools.cached_property
    def given(self) -> np.ndarray:
        """`[texts, labels]` booleans."""
        unknown = len(self.labels) - len(self.info.labels)
        return np.pad(self.info.decide(self.probabilities), [(0, 0), (0, unknown)])

    @functools.cached_property
    def confusions(self) -> list[Confusion]:
        """Each missed label with each wrongly given in its text; commonest first."""
        missed = sparse.csr_array(self.truth & ~self.given, dtype="int32")
        wrong = sparse.csr_array(self.given & ~self.truth, dtype="int32")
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
        hits = (self.truth & self.given).sum(axis=0).tolist()
        counts |= {(x, x): n for x, n in zip(self.labels, hits, strict=True)}
        return Matrix(labels, [[counts.get((a, b), 0) for b in labels] for a in labels])

    def mistakes(self, count: int) -> list[Mistake]:
        """The wrongly given labels with the highest scores, one for each text."""
        wrong = (self.given & ~self.truth)[:, : len(self.info.labels)]
        scores = np.where(wrong, self.probabilities, -1)
        rows = np.argsort(-scores.max(axis=1), kind="stable")[:count]
        return [
            Mistake(
                [column[row] for column in self.examples.text_columns()],
                (self.examples.labels or [])[row],
                self.labels[scores[row].argmax()],
                float(scores[row].max()),
            )
            for row in rows
            if wrong[row].any()
        ]
