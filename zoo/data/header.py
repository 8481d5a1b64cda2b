"""Telling a header from the title above it and from the data below it."""

import dataclasses
import itertools
import re
import statistics
from collections.abc import Sequence

from zoo.console import notify
from zoo.data.options import ReadOptions
from zoo.data.table import Table, fold, peek

MAX_TITLE_ROWS = 20
MAX_NAME_CHARACTERS = 50

TEXT_NAMES = re.compile(
    "(text|sentence|review|message|body|content|comment|description|document|tweet"
    "|utterance|query|question|title|subject|headline|summary|input|feedback)s?"
    r"|\w+ text|text pair"
)
LABEL_NAMES = re.compile(
    "(label|class|category|target|tag|intent|sentiment|topic|polarity)s?"
    r"|classes|categories|y|class index|\w+ label|label (text|name)"
)
ID_NAMES = re.compile(r"(.+ )?(id|idx|index|uuid|guid)|unnamed: \d+|#|no\.?|row")


def name_key(name: str) -> str:
    """A column's name, without the differences that nobody means."""
    return fold(name.replace("_", " "))


def count_usual_names(cells: Sequence[str]) -> int:
    """How many cells are names that columns often have, if all could be names."""
    if any(len(cell.strip()) > MAX_NAME_CHARACTERS for cell in cells):
        return 0
    keys = [name_key(cell) for cell in cells]
    patterns = (TEXT_NAMES, LABEL_NAMES, ID_NAMES)
    # A short sentence can end in "id", but a name has few words.
    return sum(
        any(p.fullmatch(key) for p in patterns) for key in keys if key.count(" ") < 2
    )


def split_header(
    table: Table, options: ReadOptions, known_labels: Sequence[str]
) -> Table:
    """`table` from its first row of data, with its header if it has one."""
    if table.header is not None:
        return table
    head, rows = peek(table.rows)
    filled = [i for i, (_, cells) in enumerate(head) if "".join(cells).strip()]
    if not filled:
        return dataclasses.replace(table, rows=rows)
    titles, has_header = _find_start(
        [head[i][1] for i in filled], options, known_labels
    )
    if titles:
        last = head[filled[titles - 1]][0]
        notify(f"{table.source}: skipped the title, up to {table.unit} {last}.")
    start = filled[titles] if titles or has_header else 0
    header = [cell.strip() for cell in head[start][1]] if has_header else None
    rows = itertools.islice(rows, start + has_header, None)
    return dataclasses.replace(table, rows=rows, header=header)


def _find_start(
    rows: list[list[str]], options: ReadOptions, known_labels: Sequence[str]
) -> tuple[int, bool]:
    """How many rows of title there are, and whether a header follows them."""
    asked = {name_key(name) for name in options.columns if not name.isdecimal()}
    usual_width = statistics.median_high(map(_count_filled, rows))
    top = rows[:MAX_TITLE_ROWS]
    for index, row in enumerate(top):
        if asked and asked <= set(map(name_key, row)) and _count_filled(row) > 1:
            return index, True
        if count_usual_names(row) > 1:
            return index, True

    known = set(map(fold, known_labels))

    def is_data(index: int) -> bool:
        """Whether the row has a value that is a label or comes again below."""
        return any(
            fold(cell) in known
            or any(fold(cell) == fold(row[column]) for row in below if row[column:])
            for below in [rows[index + 1 :]]
            for column, cell in enumerate(rows[index])
            if cell.strip()
        )

    start = 0
    while (
        start < len(top) - 1
        and _count_filled(rows[start]) < min(2, usual_width)
        and not (count_usual_names(rows[start]) and _is_one_column(rows, start))
        and not is_data(start)
    ):
        start += 1
    first = rows[start]
    if asked and asked <= set(map(name_key, first)):
        return start, True
    if _count_filled(first) == 1:
        return start, count_usual_names(first) > 0 and not is_data(start)
    # pandas names columns 0, 1, ... when they have no names.
    numbered = [cell for cell in first if cell] == list(
        map(str, range(_count_filled(first)))
    )
    return start, numbered or (all(map(_could_be_name, first)) and not is_data(start))


def _is_one_column(rows: list[list[str]], start: int) -> bool:
    """Whether a lone name heads texts that commas cut up, and not a header."""
    return len(rows[start]) == 1 and not all(map(_could_be_name, rows[start + 1]))


def _count_filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _could_be_name(cell: str) -> bool:
    is_number = re.fullmatch(r"[-+]?[\d.,]+", cell.strip())
    return len(cell.strip()) <= MAX_NAME_CHARACTERS and not is_number
