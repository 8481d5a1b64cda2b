"""Parquet files."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow
import pyarrow.parquet

from zoo.data import files
from zoo.data.table import HEAD_ROWS, Row, Table, peek, to_cell
from zoo.errors import UserError

# The last two are from text that is not UTF-8, and dates that Python cannot hold.
DAMAGE = (pyarrow.ArrowException, OSError, UnicodeError, OverflowError)


def read_parquet(path: Path, *, whole: bool) -> Table:
    """The file's rows, read a batch at a time."""
    header: list[str] = []

    def rows() -> Iterator[Row]:
        with files.open_bytes(path) as stream:
            try:
                # Or a whole row group, which may be the whole file, is read at once.
                file = pyarrow.parquet.ParquetFile(
                    stream, buffer_size=2**20, pre_buffer=False
                )
                header.extend(file.schema_arrow.names)
                if whole:
                    groups = map(file.metadata.row_group, range(file.num_row_groups))
                    files.check_size(str(path), sum(g.total_byte_size for g in groups))
                records = (
                    list(record)
                    for batch in file.iter_batches(HEAD_ROWS, use_threads=False)
                    for record in zip(*map(_to_cells, batch.columns), strict=True)
                )
                yield from enumerate(records, 1)
            except DAMAGE as error:
                raise UserError(
                    f"{path} is not a whole Parquet file. Copy or write it again."
                ) from error

    _, started = peek(rows(), 1)
    return Table(str(path), started, header, "row")


def _to_cells(column: pyarrow.Array) -> list:
    values = column.to_pylist()
    if column.type in (pyarrow.string(), pyarrow.large_string()):
        return [value or "" for value in values]
    return list(map(to_cell, values))
