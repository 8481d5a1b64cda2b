"""The rows and cells that every format is turned into before columns are chosen."""

import dataclasses
import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any

# Enough rows to tell a file's layout by.
HEAD_ROWS = 2000

# Left by programs that cut a text in the middle of an emoji, and by Python's
# "surrogateescape" handler in place of a bad byte. UTF-8 cannot hold one.
LONE_SURROGATE = re.compile("[\ud800-\udfff]")

FLAGS = dict.fromkeys(("1", "1.0", "true"), True)
FLAGS |= dict.fromkeys(("0", "0.0", "false"), False)

# A row's place (a line or row number, or a file name) and its cells. A cell is a
# string or, where the format has lists, a tuple of strings.
Row = tuple[int | str, list[Any]]


@dataclasses.dataclass(frozen=True)
class Table:
    """Rows that can be read once.

    Attributes:
        source: What messages call the table.
        rows: The rows, which may differ in length.
        header: The column names, if known. It grows if later rows bring new names.
        unit: What a row's place counts.
        separator: What a line was split on, if the rows were lines.
        fixed: Whether the format, not its author, chose the columns.
    """

    source: str
    rows: Iterator[Row]
    header: list[str] | None = None
    unit: str = "line"
    separator: str | None = None
    fixed: bool = False

    def locate(self, place: int | str) -> str:
        """How a message names the row at `place`."""
        return f"{self.source}, {self.unit} {place}"


def peek[T](items: Iterable[T], count: int = HEAD_ROWS) -> tuple[list[T], Iterator[T]]:
    """The first `count` items, and an iterator that still yields all of them."""
    items = iter(items)
    head = list(itertools.islice(items, count))
    return head, itertools.chain(head, items)


def in_chunks[T](items: Iterable[T], size: int) -> Iterator[list[T]]:
    """Lists of `size` items, the last perhaps shorter."""
    items = iter(items)
    while chunk := list(itertools.islice(items, size)):
        yield chunk


def to_cell(value: Any) -> str | tuple[str, ...]:
    """A typed value as its author would write it: 1, never 1.0."""
    if isinstance(value, str):
        return str(value) if value.isascii() else LONE_SURROGATE.sub("\ufffd", value)
    if type(value) is int:  # The usual label, spared the tests below.
        return str(value)
    if hasattr(value, "numpy"):
        value = value.numpy()
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple | set | frozenset):
        return tuple(as_text(to_cell(item)) for item in value)
    if isinstance(value, bytes):
        # Bytes that are not text, such as an image column, are seldom read at all.
        return value.decode(errors="backslashreplace")
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    # None, NaN and pandas' two other missing values, told without importing pandas.
    return "" if str(value) in ("None", "nan", "<NA>", "NaT") else str(value)


def read_flag(cell: str) -> bool | None:
    """Whether a cell of a 0/1 column is set, or None if it holds something else."""
    return FLAGS.get(cell.strip().lower())


def as_text(cell: str | tuple[str, ...]) -> str:
    """A cell as one string; a list of words or sentences is joined."""
    return cell if isinstance(cell, str) else " ".join(cell)


def fold(spelling: str) -> str:
    """What spellings that differ only by case, width or spaces have in common."""
    visible = spelling.replace("\u200b", "").replace("\ufeff", "")
    return " ".join(unicodedata.normalize("NFKC", visible).split()).casefold()
