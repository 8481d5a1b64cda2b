"""Data frames, and texts and labels in lists, arrays or Series."""

from collections.abc import Iterator, Mapping
from typing import Any

from zoo.data.table import Row, Table, read_flag, to_cell
from zoo.errors import UserError


def read_frame(frame: Any) -> Table:
    """The rows of a pandas DataFrame."""
    records = frame.itertuples(index=False, name=None)
    rows: Iterator[Row] = enumerate((list(map(to_cell, row)) for row in records), 1)
    return Table("the DataFrame", rows, list(map(str, frame.columns)), "row")


def read_sequences(texts: Any, labels: Any = None) -> Table:
    """Texts, or a dict of `text` and `text_pair`, with their labels if any."""
    given = dict(texts) if isinstance(texts, Mapping) else {"text": texts}
    if "text" not in given or not given.keys() <= {"text", "text_pair"}:
        raise UserError(
            f"The texts have the keys {list(given)}. Use 'text' and 'text_pair'."
        )
    if labels is not None:
        given["label"] = labels
    columns = {name: _to_cells(name, values) for name, values in given.items()}
    if len(set(map(len, columns.values()))) > 1:
        counts = ", ".join(f"{len(cells)} {name}s" for name, cells in columns.items())
        raise UserError(f"There are {counts}. Give the same number of each.")
    if labels is not None:
        columns["label"] = _decode_indicators(columns["label"])
    rows: Iterator[Row] = enumerate(map(list, zip(*columns.values(), strict=True)), 1)
    return Table("the data", rows, list(columns), "row", fixed=True)


def _to_cells(name: str, values: Any) -> list[Any]:
    if isinstance(values, str | bytes) or not hasattr(values, "__iter__"):
        raise UserError(f"The {name}s are one {type(values).__name__}. Give a list.")
    if hasattr(values, "columns"):  # Iterating a DataFrame gives its column names.
        values = values.to_numpy()
    return [to_cell(value) for value in values]


def _decode_indicators(cells: list[Any]) -> list[Any]:
    """Read a one-hot or multi-hot matrix as the numbers of its set columns."""
    is_matrix = (
        all(
            isinstance(cell, tuple) and None not in map(read_flag, cell)
            for cell in cells
        )
        and len(set(map(len, cells))) == 1
        and len(cells[0]) > 1
    )
    if not is_matrix:
        return cells
    return [
        tuple(str(i) for i, bit in enumerate(row) if read_flag(bit)) for row in cells
    ]
