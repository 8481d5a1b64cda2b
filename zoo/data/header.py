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
MAX_NAME_WORDS = 4
MAX_COMPARED_COLUMNS = 100

NUMBER = re.compile(r"\s*[-+]?\d[\d.,]*\s*")
SENTENCE = re.compile(r"\w\w \w.*\w{3}[.!]\s*$|[。！，]")
DIGITS = re.compile(r"\d+")

TEXT_NAMES = re.compile(
    "(text|sentence|review|message|body|content|comment|description|document|tweet"
    "|utterance|query|question|title|subject|headline|summary|input|feedback)s?"
    r"|\w+ text|text pair"
)
LABEL_NAMES = re.compile(
    "(label|class|category|target|tag|intent|sentiment|topic|polarity)s?"
    r"|classes|categories|y|class index|\w+ label|label (text|name)"
)
ID_NAMES = re.compile(r"(.+ )?(id|idx|index|uuid|guid)|unnamed: \d+|#|no\.|row")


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
    if header and not _is_plainly_names(header, options):
        notify(
            f"{table.locate(head[start][0])} is taken for the header. If it is an "
            "example, put a row of column names above it."
        )
    rows = itertools.islice(rows, start + has_header, None)
    return dataclasses.replace(table, rows=rows, header=header)


def _asked_names(options: ReadOptions) -> set[str]:
    return {name_key(name) for name in options.columns if not name.isdecimal()}


def _is_plainly_names(header: list[str], options: ReadOptions) -> bool:
    """Whether a header could not be a short example whose label never comes again."""
    asked = not _asked_names(options).isdisjoint(map(name_key, header))
    return asked or any(count_usual_names([name]) for name in header)


def _find_start(
    rows: list[list[str]], options: ReadOptions, known_labels: Sequence[str]
) -> tuple[int, bool]:
    """How many rows of title there are, and whether a header follows them."""
    asked = _asked_names(options)
    known = set(map(fold, known_labels))
    for index, row in enumerate(rows[:MAX_TITLE_ROWS]):
        named = asked and asked <= set(map(name_key, row))
        if count_usual_names(row) > 1 or (named and _count_filled(row) > 1):
            return index, True

    start = 0
    if statistics.median_high(map(_count_filled, rows)) > 1:
        while start < MAX_TITLE_ROWS and _is_title(rows[start:], known):
            start += 1
    if _is_header(rows[start:], known):
        # Of two rows of names, the first groups the columns of the second.
        return start + _heads_numbers(rows[start + 1 :]), True
    if not asked.isdisjoint(map(name_key, rows[start])):
        return start, True
    # Where lone cells are common, they are rows with gaps and not a title.
    lone = sum(_count_filled(row) == 1 for row in rows[start:])
    return (0 if lone > len(rows) / 20 else start), False


def _is_title(rows: list[list[str]], known: set[str]) -> bool:
    """Whether the first of `rows` is a lone cell that belongs to no column."""
    if len(rows) < 2 or _count_filled(rows[0]) > 1 or _is_data(rows, known):
        return False
    # A usual name heads one column of texts, unless the real header follows it.
    heads_texts = len(rows[0]) == 1 and count_usual_names(rows[0])
    return not heads_texts or all(map(_could_be_name, rows[1]))


def _is_header(rows: list[list[str]], known: set[str]) -> bool:
    first = [cell for cell in rows[0] if cell.strip()]
    if len(first) == 1:
        return count_usual_names(first) > 0 and not _is_data(rows, known)
    # pandas names columns 0, 1, ... when they have no names.
    if first == list(map(str, range(len(first)))):
        return True
    # A survey's header is a long question beside a short name.
    named = any(LABEL_NAMES.fullmatch(name_key(cell)) for cell in first)
    return (named or all(map(_could_be_name, first))) and not _is_data(rows, known)


def _is_data(rows: list[list[str]], known: set[str]) -> bool:
    """Whether the first row has a known label, or a value like one below it."""
    for column, cell in enumerate(rows[0][:MAX_COMPARED_COLUMNS]):
        if not cell.strip() or len(cell) > 4 * MAX_NAME_CHARACTERS:
            continue
        below = (row[column] for row in rows[1:] if row[column:] and row != rows[0])
        if fold(cell) in known or shape(cell) in map(shape, below):
            return True
    return False


def shape(cell: str) -> str:
    """What ids, dates and numbers of one kind have in common."""
    return DIGITS.sub("0", fold(cell[: 5 * MAX_NAME_CHARACTERS]))


def _heads_numbers(rows: list[list[str]]) -> bool:
    """Whether the first row is all names, one of them above a column of numbers."""
    if len(rows) < 5 or not all(map(_could_be_name, rows[0])):
        return False
    return any(
        name.strip() and all(NUMBER.fullmatch(cell) for cell in cells)
        for name, *cells in zip(*rows, strict=False)
    )


def _count_filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _could_be_name(cell: str) -> bool:
    return (
        len(cell.strip()) <= MAX_NAME_CHARACTERS
        and len(cell.split()) <= MAX_NAME_WORDS
        and not NUMBER.fullmatch(cell)
        and not SENTENCE.search(cell)
    )


def is_total(cells: Sequence[object]) -> bool:
    """Whether a row is a spreadsheet's sums: the word "Total", then numbers."""
    filled = [cell for cell in map(str, cells) if cell.strip()]
    return (
        bool(filled)
        and fold(filled[0]).rstrip(":") in ("total", "grand total")
        and all(NUMBER.fullmatch(cell) for cell in filled[1:])
    )
