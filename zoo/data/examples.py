"""The form that every source of text is read into."""

import dataclasses
from collections.abc import Iterable


@dataclasses.dataclass(frozen=True)
class Examples:
    """Texts and what is known of each; every list has one entry per text.

    Attributes:
        texts: The texts.
        labels: Each text's labels: exactly one, unless `multi_label`.
        pairs: Each text's second input, such as the question about a story.
        supporting_facts: The sentences of each text, counted from 0, that its
            label rests on.
        multi_label: Whether a text may have any number of labels.
    """

    texts: list[str]
    labels: list[tuple[str, ...]] | None = None
    pairs: list[str] | None = None
    supporting_facts: list[tuple[int, ...]] | None = None
    multi_label: bool = False

    def __len__(self) -> int:
        return len(self.texts)

    def text_columns(self) -> list[list[str]]:
        """The texts, then the pairs if there are any."""
        return [self.texts] if self.pairs is None else [self.texts, self.pairs]

    def _columns(self) -> dict[str, list]:
        return {name: v for name, v in vars(self).items() if isinstance(v, list)}

    def take(self, rows: Iterable[int]) -> "Examples":
        """The examples at `rows`, in that order."""
        rows = list(rows)
        columns: dict = {
            name: [column[row] for row in rows]
            for name, column in self._columns().items()
        }
        return dataclasses.replace(self, **columns)

    def __add__(self, other: "Examples") -> "Examples":
        columns: dict = {
            name: column + getattr(other, name)
            for name, column in self._columns().items()
        }
        return dataclasses.replace(self, **columns)
