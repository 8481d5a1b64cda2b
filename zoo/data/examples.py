"""The form that every source of text is read into."""

import dataclasses
from collections.abc import Iterable, Sequence

import numpy as np

from zoo.data.stored_texts import StoredTexts


@dataclasses.dataclass(frozen=True)
class Examples:
    """Texts and what is known of each; every column has one entry per text.

    Attributes:
        texts: The texts: a list, or `StoredTexts` when they are large.
        labels: Each text's labels: exactly one, unless `multi_label`.
        pairs: Each text's second input, such as the question about a story.
        supporting_facts: The sentences of each text, counted from 0, that its
            label rests on.
        multi_label: Whether a text may have any number of labels.
    """

    texts: Sequence[str]
    labels: list[tuple[str, ...]] | None = None
    pairs: Sequence[str] | None = None
    supporting_facts: list[tuple[int, ...]] | None = None
    multi_label: bool = False

    def __len__(self) -> int:
        return len(self.texts)

    def text_columns(self) -> list[Sequence[str]]:
        """The texts, then the pairs if there are any."""
        return [self.texts] if self.pairs is None else [self.texts, self.pairs]

    def columns(self) -> dict[str, Sequence]:
        """Those that are there, by name."""
        names = ("texts", "labels", "pairs", "supporting_facts")
        return {n: column for n in names if (column := getattr(self, n)) is not None}

    def take(self, rows: Iterable[int] | np.ndarray) -> Examples:
        """The examples at `rows`, in that order. Stored texts are not copied."""
        indices = rows if isinstance(rows, np.ndarray) else np.fromiter(rows, np.intp)
        indices = indices.astype(np.intp, copy=False)
        columns: dict = {
            name: column.take(indices)
            if isinstance(column, StoredTexts)
            # A memoryview gives plain ints, without making a list of them all.
            else [column[row] for row in indices.data]
            for name, column in self.columns().items()
        }
        return dataclasses.replace(self, **columns)

    def __add__(self, other: Examples) -> Examples:
        columns: dict = {
            name: column + getattr(other, name)
            for name, column in self.columns().items()
        }
        return dataclasses.replace(self, **columns)
