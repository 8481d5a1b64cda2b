"""Finding the separator and the quote of a CSV or TSV file."""

import collections
import csv
import dataclasses
import itertools
import re
from collections.abc import Iterator
from typing import Any

from zoo.data.files import MAX_TEXT_CHARACTERS
from zoo.data.header import MAX_TITLE_ROWS, count_usual_names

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
        quotes_with_care: Whether the head has quoted cells and no quote out of place,
            as when a program wrote it.
    """

    separator: str
    quote: str = '"'
    width: int = 1
    regularity: float = 0
    usual_names: int = 0
    cells: frozenset[tuple[int, str]] = frozenset()
    quotes_with_care: bool = False

    def reader(self, lines: Iterator[str]) -> Any:
        """A `csv.reader`, for which a quote out of place raises `csv.Error`."""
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
        if line.count(quote) * len(line) > 10_000_000:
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
        quotes_with_care=_quotes_with_care(head, dialect),
    )


def _quotes_with_care(head: list[str], dialect: Dialect) -> bool:
    quote, reader = dialect.quote, dialect.reader(iter(head))
    start, quoted = 0, False
    try:
        for cells in reader:
            lines, start = head[start : reader.line_num], reader.line_num
            written = "".join(lines)
            if quote in "".join(cells) and quote * 2 not in written:
                return False
            # One pair around lines that could be rows may be two stray quotes.
            could_be_rows = lines[1:] and all(dialect.separator in x for x in lines)
            quoted |= written.count(quote) > (2 if could_be_rows else 0)
    except csv.Error:
        # The head may end in the middle of a cell.
        return quoted and reader.line_num == len(head)
    return quoted


def _find_quote(head: list[str], separator: str) -> str:
    """The apostrophe if it encloses cells, some of them out of need; else `"`."""
    edge = re.escape(separator)

    def enclosed(quote: str, text: list[str]) -> list[str]:
        inner = f"(?:[^{quote}]++|{quote * 2})*+"
        cell = rf"(?:^|{edge}){quote}({inner}){quote}(?={edge}|$)"
        lines = (line.rstrip() for line in text if quote in line)
        return [found for line in lines for found in re.findall(cell, line)]

    # Apostrophes inside a double-quoted cell, which may span lines, enclose nothing.
    double = rf'(?:^|(?<={edge}))"(?:[^"]++|"")*+"(?={edge}|\r?$)'
    outside = re.sub(double, "", "".join(head[:200]), flags=re.MULTILINE)
    single = enclosed("'", re.split(r"\r\n?|\n", outside))
    needed = any(separator in cell or "''" in cell for cell in single)
    usual = needed or len(single) >= len(head[:200])
    return "'" if usual and len(single) > len(enclosed('"', head[:200])) else '"'
