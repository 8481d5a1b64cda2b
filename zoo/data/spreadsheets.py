"""Excel and OpenDocument workbooks."""

import io
from pathlib import Path

import python_calamine

from zoo.console import notify
from zoo.data import files
from zoo.data.header import MAX_TITLE_ROWS, count_usual_names
from zoo.data.table import Row, Table, to_cell
from zoo.errors import UserError


def read_workbook(path: Path) -> Table:
    """The visible sheet with the most rows, among those with a usual header."""
    with files.open_bytes(path) as stream:
        content = stream.read(files.MAX_DOCUMENT_BYTES + 1)
    files.check_document_size(str(path), len(content))
    has_merges = files.format_suffix(path) != ".ods"  # calamine reads none there.
    try:
        book = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = {
            sheet.name: _read_rows(book, sheet.name, has_merges)
            for sheet in book.sheets_metadata
            if sheet.visible == python_calamine.SheetVisibleEnum.Visible
        }
    except python_calamine.CalamineError as error:
        raise UserError(
            f"{path} cannot be read as a workbook ({error}). "
            "Save the data alone, without a password, as .xlsx or .csv."
        ) from error
    filled = [name for name, rows in sheets.items() if rows]
    if not filled:
        return Table(str(path), iter([]))
    name = max(filled, key=lambda n: (_has_usual_header(sheets[n]), len(sheets[n])))
    if others := [repr(other) for other in filled if other != name]:
        notify(f"{path}: reading the sheet {name!r}, not {', '.join(others)}.")
    return Table(str(path), iter(sheets[name]), unit="row")


def _read_rows(
    book: python_calamine.CalamineWorkbook, name: str, has_merges: bool
) -> list[Row]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
    rows = sheet.to_python(skip_empty_area=False)
    # A label in a cell that is merged down a column belongs to each of those rows.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if has_merges else ():
        for row in rows[top + 1 : bottom + 1] if left == right else ():
            row[left : left + 1] = rows[top][left : left + 1]
    return [(number, list(map(to_cell, row))) for number, row in enumerate(rows, 1)]


def _has_usual_header(rows: list[Row]) -> bool:
    return any(count_usual_names(cells) > 1 for _, cells in rows[:MAX_TITLE_ROWS])
