"""CSV and TSV: splitting lines into cells, without losing rows to a stray quote."""

import collections
import csv
from collections.abc import Iterator

from zoo.console import notify
from zoo.data.dialects import EXCEL_SEPARATOR_LINE, Dialect, find_dialect
from zoo.data.files import MAX_TEXT_CHARACTERS
from zoo.data.header import shape
from zoo.data.table import Row, Table, peek
from zoo.errors import UserError

# Going back over lines without bound would take quadratic time.
MAX_READINGS_OF_A_LINE = 20


def read_delimited(source: str, lines: Iterator[str]) -> Table:
    """The table in `lines`, whichever usual separator and quote it has."""
    head, lines = peek(lines)
    dialect = find_dialect(head)
    rows = _split_rows(source, _Lines(lines), dialect)
    if head and EXCEL_SEPARATOR_LINE.fullmatch(head[0]):
        next(rows)
    return Table(source, rows, separator=dialect.separator)


class _Lines:
    """Lines that can be put back; `taken` has those of the record being read."""

    def __init__(self, lines: Iterator[str]) -> None:
        self.taken: list[str] = []
        self.reread = 0
        self._lines = lines
        self._returned: list[str] = []

    def __iter__(self) -> Iterator[str]:
        taken, returned, lines = self.taken, self._returned, self._lines
        while line := returned.pop() if returned else next(lines, ""):
            taken.append(line)
            yield line

    def keep_first(self) -> None:
        self.reread += len(self.taken) - 1
        self._returned.extend(reversed(self.taken[1:]))
        del self.taken[1:]


def _split_rows(source: str, lines: _Lines, dialect: Dialect) -> Iterator[Row]:
    """Read by the rules of CSV, going back over a row that a stray quote upset."""
    reader, taken, width = dialect.reader(iter(lines)), lines.taken, dialect.width
    previous: list[str] = []
    number, announced = 1, False
    while True:
        try:
            cells = next(reader)
            misquoted = len(cells) != width and _fits_unquoted(taken, dialect)
        except StopIteration:
            return
        except csv.Error:
            misquoted = True
        if len(taken) > 1 and not misquoted:
            misquoted = _hides_rows(cells, taken, dialect, previous)
            if misquoted and not announced:
                span = f"{source}, lines {number} to {number + len(taken) - 1}"
                _announce_stray_quotes(span, dialect)
                announced = True
        if misquoted:
            place = f"{source}, line {number}"
            if lines.reread > MAX_READINGS_OF_A_LINE * (number + len(taken)):
                raise _unclosed(place)
            cells = _split_first_line(place, taken, dialect)
            lines.keep_first()
            reader = dialect.reader(iter(lines))
        # With one column, an empty line is how an empty cell is written.
        if cells or width == 1:
            yield number, cells
            previous = cells
        number += len(taken)
        taken.clear()


def _fits_unquoted(lines: list[str], dialect: Dialect) -> bool:
    """Whether the lines of a record of the wrong width each have the right one."""
    if dialect.width == 1 and len(lines) > 1:
        return False
    widths = {len(dialect.split_loosely(line)) for line in lines if line.strip()}
    return widths == {dialect.width}


def _hides_rows(
    cells: list[str], lines: list[str], dialect: Dialect, previous: list[str]
) -> bool:
    """Whether a valid cell of several lines looks like rows between stray quotes."""
    # A doubled quote, or a second quoted cell, is no accident.
    quotes = sum(line.count(dialect.quote) for line in lines)
    if dialect.width == 1 or (dialect.quotes_with_care and quotes > 2):
        return False
    rows = [dialect.split_loosely(line) for line in lines if line.strip()]
    widths = set(map(len, rows))
    if dialect.quotes_with_care:
        return widths == {dialect.width} and _echo(cells, rows, dialect, previous)
    if widths == {dialect.width} and dialect.separator == "\t":
        return True
    return min(widths) >= dialect.width and _echo(cells, rows, dialect, previous)


def _echo(
    cells: list[str], rows: list[list[str]], dialect: Dialect, previous: list[str]
) -> bool:
    """Whether most of `rows`, the lines of `cells`, have other rows' labels or ids.

    Prose has commas of its own, so the number of cells does not tell.
    """
    quoted = next(i for i, cell in enumerate(cells) if "\n" in cell or "\r" in cell)
    # What stands outside the quotes is part of a row either way, and shows nothing.
    inside = [list(enumerate(row)) for row in rows]
    inside[0], inside[-1] = inside[0][quoted:], inside[-1][:quoted]
    inside = [[c for c in row if c[0] != quoted and c[1].strip()] for row in inside]
    repeats = collections.Counter(cell for row in inside for cell in row)
    nearby = {*enumerate(previous), *enumerate(cells)}
    shapes = set() if dialect.quotes_with_care else {(i, shape(c)) for i, c in nearby}
    echoes = sum(
        any(
            cell in dialect.cells
            or cell in nearby
            or (cell[0], shape(cell[1])) in shapes
            or (repeats[cell] > 1 and not dialect.quotes_with_care)
            for cell in row
        )
        for row in inside
    )
    return 2 * echoes > len(rows) - 1


def _announce_stray_quotes(span: str, dialect: Dialect) -> None:
    """Say that valid CSV is read as rows; stop if the file speaks for both readings."""
    doubt = f"{span} could be one quoted cell, or rows between two stray quotes."
    cure = "If they are one cell, quote every cell or save the data as JSON Lines."
    if dialect.quotes_with_care:
        raise UserError(f"{doubt} If they are rows, remove the two quotes. {cure}")
    notify(f"{doubt} They, and any like them, are read as rows. {cure}")


def _split_first_line(place: str, lines: list[str], dialect: Dialect) -> list[str]:
    """The first line as a row of its own, if the lines after it are rows too."""
    rows = [dialect.split_loosely(line) for line in lines if line.strip()]
    whole = sum(len(row) >= dialect.width for row in rows)
    # With one column every line passes for a row, so only the length tells.
    overlong = dialect.width == 1 and sum(map(len, lines)) > MAX_TEXT_CHARACTERS
    if overlong or (len(rows) > 1 and whole < 0.8 * len(rows)):
        raise _unclosed(place)
    return rows[0]


def _unclosed(place: str) -> UserError:
    return UserError(
        f"{place}: a quoted cell is not closed properly, or is over the limit of "
        f"{MAX_TEXT_CHARACTERS:,} characters. Close it, and write each quote "
        "inside it twice."
    )
