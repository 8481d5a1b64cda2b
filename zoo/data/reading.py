"""Reading examples from whatever a user has them in."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from zoo.console import notify
from zoo.data.columns import Columns, find_columns
from zoo.data.examples import Examples
from zoo.data.extraction import extract_examples, extract_texts
from zoo.data.formats import open_table
from zoo.data.header import is_total, split_header
from zoo.data.options import ReadOptions
from zoo.data.spool import Spool
from zoo.data.table import HEAD_ROWS, Row, Table, in_chunks, peek
from zoo.errors import UserError

__all__ = ["SAMPLE_PATH", "ReadOptions", "read_examples", "stream_texts"]

SAMPLE_PATH = Path(__file__).with_name("support_messages.csv")
CHUNK_ROWS = 4096
DEFAULT_OPTIONS = ReadOptions()


def read_examples(
    source: Any,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    known_labels: Sequence[str] = (),
) -> Examples:
    """Read labelled examples, skipping and reporting rows with no text or label.

    Large texts are left in a temporary file, as `StoredTexts`.

    Args:
        source: A path, `"-"` for standard input, `"tfds:NAME[:SPLIT]"`, a
            DataFrame, a `(texts, labels)` tuple, or `Examples`.
        options: The columns and the encoding, where they are not evident.
        known_labels: A trained model's labels. They help to find the label column,
            and spellings that differ only by case or spaces are read as them.

    Raises:
        UserError: If the source cannot be read, or could be read in several ways.
    """
    if (ready := _ready_made(source)) is not None:
        return ready
    table = open_table(source, options, known_labels, labelled=True)
    table = split_header(table, options, known_labels)
    spool = Spool(_example_rows(table))
    if not spool.count:
        raise UserError(f"{table.source} has no examples. Add rows of text and label.")
    columns = _choose_columns(table, spool.sample, options, known_labels, labelled=True)
    return extract_examples(table, spool, columns, options, known_labels)


def stream_texts(
    source: Any,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    known_labels: Sequence[str] = (),
) -> Iterator[Examples]:
    """Yield one text for each record, in order, in chunks and without labels.

    Takes what `read_examples` does, and also a list of texts. Standard input and
    an unlabelled `.txt` file are one text a line.
    """
    if (ready := _ready_made(source)) is not None:
        for start in range(0, len(ready), CHUNK_ROWS):
            yield ready.take(range(start, min(start + CHUNK_ROWS, len(ready))))
        return
    table = open_table(source, options, known_labels, labelled=False)
    table = split_header(table, options, known_labels)
    # Someone who is typing expects an answer to each line.
    typed = isinstance(source, str) and source == "-" and sys.stdin.isatty()
    size = 1 if typed else CHUNK_ROWS
    sample, rows = peek(table.rows, min(size, HEAD_ROWS))
    if not sample:
        return
    columns = _choose_columns(table, sample, options, known_labels, labelled=False)
    for chunk in in_chunks(rows, size):
        yield extract_texts(table, chunk, columns)


def _ready_made(source: Any) -> Examples | None:
    if isinstance(source, str) and source.startswith("tfds:"):
        from zoo.data.datasets import load_dataset  # Slow to import.

        name, _, split = source.removeprefix("tfds:").partition(":")
        return load_dataset(name, split=split or "train")
    return source if isinstance(source, Examples) else None


def _example_rows(table: Table) -> Iterator[list[Row]]:
    """Chunks of the rows that are meant as examples."""
    # Files that were joined end to end repeat their header.
    repeated = None if table.fixed else table.header
    rows = (row for row in table.rows if any(row[1]) and row[1] != repeated)
    chunks = in_chunks(rows, HEAD_ROWS)
    last = next(chunks, [])
    for chunk in chunks:
        yield last
        last = chunk
    if last and not table.fixed and is_total(last[-1][1]):
        notify(f"{table.locate(last.pop()[0])}: skipped a row of totals.")
    if last:
        yield last


def _choose_columns(
    table: Table,
    sample: list[Row],
    options: ReadOptions,
    known_labels: Sequence[str],
    *,
    labelled: bool,
) -> Columns:
    columns = find_columns(table, sample, options, known_labels, labelled=labelled)
    if not table.fixed:
        notify(f"{table.source}: {columns}.")
    return columns
