"""What a user can say about a file that cannot be told from the file itself."""

import dataclasses
from collections.abc import Sequence


@dataclasses.dataclass(frozen=True)
class ReadOptions:
    """How to read a source. A column is given by name, or by number from 1.

    Attributes:
        text: The text columns, which are joined with a space.
        text_pair: The column of second inputs.
        label: The label column.
        multi_label: Whether a label cell holds any number of labels.
        label_separator: What stands between the labels in such a cell.
        encoding: The encoding of a text file that is not UTF-8.
    """

    text: Sequence[str] = ()
    text_pair: str | None = None
    label: str | None = None
    multi_label: bool = False
    label_separator: str = ","
    encoding: str | None = None

    def __post_init__(self) -> None:
        # A lone name is a sequence too, but of letters.
        if isinstance(self.text, str | int):
            object.__setattr__(self, "text", (self.text,))

    @property
    def columns(self) -> list[str]:
        """Every column that was asked for."""
        asked = (*self.text, self.text_pair, self.label)
        return [str(column) for column in asked if column is not None]
