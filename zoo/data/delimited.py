"""CSV and TSV: finding the separator, and splitting lines without losing rows."""

import collections
import csv
import dataclasses
import itertools
import re
from collections.abc import Iterator

from zoo.data.files import MAX_TEXT_CHARACTERS
from zoo.data.header import MAX_TITLE_ROWS, count_usual_names
from zoo.data.table import Row, Table, peek
from zoo.errors import UserError

# Least likely to occur in prose first, which settles ties.
SEPARATORS = "\t|;,"
# For files of one column: the ASCII unit separator, which prose does not have.
NO_SEPARATOR = "\x1f"
EXCEL_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)


@dataclasses.dataclass(frozen=True)
class Dialect:
    """A way to split lines, and how well it fits the head of a file.

    Attributes:
        separator: What stands between cells.
        quote: What encloses a cell that holds a separator or a line break.
        width: The usual number of cells in a row.
        regularity: The share of rows that have that many, or 0 for one column.
        usual_names: How many cells of the header are usual names for columns.
        cells: The column and value of each cell in the head.
    """

    separator: str
    quote: str = '"'
    width: int = 1
    regularity: float = 0
    usual_names: int = 0
    cells: frozenset[tuple[int, str]] = frozenset()

    def reader(self, lines: Iterator[str]) -> Iterator[list[str]]:
        """Rows by the rules of CSV; a quote out of place raises `csv.Error`."""
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            skipinitialspace=True,
            strict=True,
        )

    def split_loosely(self, line: str) -> list[str]:
        """The cells of one line, where a quote that encloses no cell is text."""
        line = line.rstrip("\r\n")
        plain = line.split(self.separator)
        if self.quote not in line:
            return plain
        quote, separator = self.quote, re.escape(self.separator)
        # The bound keeps a line full of opening quotes from taking quadratic time.
        if line.count(quote) > 1000:
            return plain
        enclosed = rf" *{quote}(.*?)(?<!\\){quote} *(?={separator})"
        cells = [
            bare or inner.replace(quote * 2, quote).replace("\\" + quote, quote)
            for inner, bare in re.findall(
                rf"(?:{enclosed}|([^{separator}]*)){separator}", line + self.separator
            )
        ]
        return plain if len(plain) == self.width != len(cells) else cells


def find_dialect(head: list[str]) -> Dialect:
    """The dialect under which `head` has a usual header, or else even rows."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_CHARACTERS))
    declared = EXCEL_SEPARATOR_LINE.fullmatch(head[0]) if head else None
    text = "".join(head)
    present = [separator for separator in SEPARATORS if separator in text] or [","]
    fits = [_fit(head, s) for s in (declared[1] if declared else present)]
    # Prose can hold one usual name between commas, but hardly two.
    best = max(
        fits,
        key=lambda fit: (
            fit.usual_names > 1,
            round(fit.regularity, 1),
            fit.usual_names,
        ),
    )
    return best if best.width > 1 else Dialect(NO_SEPARATOR)


def _fit(head: list[str], separator: str) -> Dialect:
    dialect = Dialect(separator, _find_quote(head, separator))
    rows, failed, reader = [], 0, dialect.reader(iter(head))
    while True:
        try:
            rows.append(next(reader))
        except csv.Error:
            failed += 1
        except StopIteration:
            break
    cells = frozenset(cell for row in rows for cell in enumerate(row) if cell[1])
    # A quote that is left open hides the lines after it from the reader.
    if failed and len(rows) < 3:
        rows, failed = [dialect.split_loosely(line) for line in head], 0
    rows = [row for row in rows if "".join(row).strip()]
    widths = collections.Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return dialect
    header = max(rows[:MAX_TITLE_ROWS], key=count_usual_names)
    names = count_usual_names(header) if len(header) > 1 else 0
    # A separator that many rows lack, title and footer aside, is only punctuation.
    body = list(itertools.dropwhile(lambda row: len(row) == 1, rows))
    lacking = sum(len(row) == 1 for row in body[:-1])
    if names < 2 and (lacking > len(body) / 10 or 2 * len(body) <= len(rows)):
        return dialect
    width = len(header) if names > 1 else widths.most_common(1)[0][0]
    return dataclasses.replace(
        dialect,
        width=width,
        regularity=widths[width] / (len(rows) + failed),
        usual_names=names,
        cells=cells,
    )


def _find_quote(head: list[str], separator: str) -> str:
    """The apostrophe if it encloses cells, some of them out of need; else `"`."""
    edge = re.escape(separator)

    def enclosed(quote: str, text: list[str]) -> list[str]:
        cell = rf"(?:^|{edge}){quote}((?:[^{quote}]|{quote * 2})*){quote}(?={edge}|$)"
        lines = (line.rstrip() for line in text if quote in line)
        return [found for line in lines for found in re.findall(cell, line)]

    # Apostrophes inside a double-quoted cell, which may span lines, enclose nothing.
    double = rf'(?:^|(?<={edge}))"(?:[^"]|"")*"(?={edge}|\r?$)'
    outside = re.sub(double, "", "".join(head[:200]), flags=re.MULTILINE)
    single = enclosed("'", re.split(r"\r\n?|\n", outside))
    needed = any(separator in cell or "''" in cell for cell in single)
    usual = needed or len(single) >= len(head[:200])
    return "'" if usual and len(single) > len(enclosed('"', head[:200])) else '"'


def read_delimited(source: str, lines: Iterator[str]) -> Table:
    """The table in `lines`, whichever usual separator and quote it has."""
    head, lines = peek(lines)
    dialect = find_dialect(head)
    rows = _split_rows(source, lines, dialect)
    if head and EXCEL_SEPARATOR_LINE.fullmatch(head[0]):
        next(rows)
    return Table(source, rows, separator=dialect.separator)


def _split_rows(source: str, lines: Iterator[str], dialect: Dialect) -> Iterator[Row]:
    """Read by the rules of CSV, going back over a row that a stray quote upset."""
    taken: list[str] = []
    returned: list[str] = []

    def feed() -> Iterator[str]:
        while line := returned.pop() if returned else next(lines, ""):
            taken.append(line)
            yield line

    reader, number = dialect.reader(feed()), 1
    previous: list[str] = []
    while True:
        try:
            cells: list[str] | None = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = None
        if cells is None or _is_misquoted(cells, taken, dialect, previous):
            cells = _split_first_line(f"{source}, line {number}", taken, dialect)
            returned.extend(reversed(taken[1:]))
            del taken[1:]
            reader = dialect.reader(feed())
        # With one column, an empty line is how an empty cell is written.
        if cells or dialect.width == 1:
            yield number, cells
            previous = cells
        number += len(taken)
        taken.clear()


def _is_misquoted(
    cells: list[str], lines: list[str], dialect: Dialect, previous: list[str]
) -> bool:
    """Whether two stray quotes happened to pair up, joining cells or rows."""
    if len(lines) == 1:
        return len(cells) not in (0, dialect.width) and (
            len(dialect.split_loosely(lines[0])) == dialect.width
        )
    rows = [dialect.split_loosely(line) for line in lines if line.strip()]
    if dialect.width == 1 or any(len(row) != dialect.width for row in rows):
        return False
    if dialect.separator == "\t":
        return True
    # Prose has commas of its own, so there it takes labels that other rows have.
    nearby = collections.Counter(c for row in (previous, *rows) for c in enumerate(row))
    familiar = [
        any(
            c in dialect.cells or (c[1].strip() and nearby[c] > 1)
            for c in enumerate(row)
        )
        for row in rows
    ]
    return familiar[0] and any(familiar[1:]) and 2 * sum(familiar) > len(rows)


def _split_first_line(place: str, lines: list[str], dialect: Dialect) -> list[str]:
    """The first line as a row of its own, if the lines after it are rows too."""
    rows = [dialect.split_loosely(line) for line in lines if line.strip()]
    whole = sum(len(row) >= dialect.width for row in rows)
    # With one column every line passes for a row, so only the length tells.
    overlong = dialect.width == 1 and sum(map(len, lines)) > MAX_TEXT_CHARACTERS
    if overlong or (len(rows) > 1 and whole < 0.8 * len(rows)):
        raise UserError(
            f"{place}: a quoted cell is not closed properly, or is over the limit of "
            f"{MAX_TEXT_CHARACTERS:,} characters. Close it, and write each quote "
            "inside it twice."
        )
    return rows[0]
