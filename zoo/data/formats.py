"""Choosing the reader for a source."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from zoo.console import notify
from zoo.data import files
from zoo.data.delimited import read_delimited
from zoo.data.dialects import find_dialect
from zoo.data.folders import lone_data_file, read_folder
from zoo.data.in_memory import read_frame, read_sequences
from zoo.data.json_records import read_json
from zoo.data.lines import is_fasttext, read_fasttext, read_plain_lines
from zoo.data.options import ReadOptions
from zoo.data.spreadsheets import read_workbook
from zoo.data.table import Table, fold, peek
from zoo.errors import UserError


def open_table(
    source: Any, options: ReadOptions, known_labels: Sequence[str], *, labelled: bool
) -> Table:
    """The rows of `source`. Only a `labelled` one is limited in size."""
    if isinstance(source, str | os.PathLike):
        return _open_path(Path(source).expanduser(), options, known_labels, labelled)
    if hasattr(source, "itertuples"):
        return read_frame(source)
    is_pair = isinstance(source, tuple) and len(source) == 2
    if is_pair and not isinstance(source[0], str):
        return read_sequences(*source)
    if not labelled:
        return read_sequences(source)
    raise UserError(
        f"Cannot read examples from a {type(source).__name__}. "
        "Give a path, a DataFrame or a (texts, labels) tuple."
    )


def _open_path(
    path: Path, options: ReadOptions, known_labels: Sequence[str], labelled: bool
) -> Table:
    suffix = files.format_suffix(path)
    if path != files.STANDARD_INPUT:
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on long names)
            raise UserError(f"There is no file or folder {path}. Check the path.")
        if path.is_dir():
            return _open_folder(path, options, known_labels, labelled)
        if suffix in files.WORKBOOKS:
            files.check_document_size(str(path), path.stat().st_size)
        if labelled:
            files.check_size(str(path), path.stat().st_size)
    if suffix in files.ARCHIVES:
        raise UserError(f"{path} is an archive. Unpack it and give what is inside.")
    if suffix in files.UNSUPPORTED or suffix == ".xml":
        raise UserError(
            f"{path}: {suffix} files are not read. Save the data as CSV, xlsx, "
            "JSON Lines or Parquet."
        )
    if suffix in files.WORKBOOKS:
        return read_workbook(path)
    if suffix in files.PARQUET:
        from zoo.data.parquet import read_parquet  # pyarrow is slow to import.

        return read_parquet(path, whole=labelled)
    return _open_text(path, options, known_labels, labelled)


def _open_folder(
    path: Path, options: ReadOptions, known_labels: Sequence[str], labelled: bool
) -> Table:
    if labelled and (only := lone_data_file(path)):
        notify(f"{path}: reading its one data file, {only.name}.")
        return _open_path(only, options, known_labels, labelled)
    return read_folder(path, options.encoding, labelled=labelled)


def _open_text(
    path: Path, options: ReadOptions, known_labels: Sequence[str], labelled: bool
) -> Table:
    source, suffix = files.describe(path), files.format_suffix(path)
    lines = files.read_lines(
        path, options.encoding, whole=labelled, long_lines=suffix in files.JSON
    )
    if suffix in files.JSON:
        return read_json(source, lines)
    is_table = labelled or suffix in files.DELIMITED or bool(options.columns)
    if path == files.STANDARD_INPUT and not is_table:
        return read_plain_lines(source, lines)
    head, lines = peek(lines)
    if is_fasttext(head):
        return read_fasttext(source, lines, labelled=labelled)
    opening = "".join("".join(head[:3])[:100].split())
    if opening.startswith(('{"', '[{"')) and (is_table or suffix != ".txt"):
        return read_json(source, lines)
    if is_table or _has_columns(head, suffix, known_labels):
        return read_delimited(source, lines)
    return read_plain_lines(source, lines)


def _has_columns(head: list[str], suffix: str, known_labels: Sequence[str]) -> bool:
    """Whether a file that could be one text a line is plainly a table."""
    dialect = find_dialect(head)
    if dialect.regularity < 0.9:
        return False
    if dialect.usual_names > 1 or (dialect.separator == "\t" and suffix != ".txt"):
        return True
    known = set(map(fold, known_labels))
    rows = [dialect.split_loosely(line) for line in head if line.strip()]
    return 2 * sum(not known.isdisjoint(map(fold, row)) for row in rows) > len(rows)
