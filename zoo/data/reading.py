"""Reading examples from whatever a user has them in."""

import dataclasses
import itertools
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from zoo.console import notify
from zoo.data.columns import Columns, find_columns
from zoo.data.examples import Examples
from zoo.data.files import MAX_TEXT_CHARACTERS, too_long
from zoo.data.formats import open_table
from zoo.data.header import is_total, split_header
from zoo.data.labels import LabelCell, parse_labels
from zoo.data.options import ReadOptions
from zoo.data.table import HEAD_ROWS, Row, Table, as_text, peek, read_flag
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
    rows = _collect_rows(table)
    if not rows:
        raise UserError(f"{table.source} has no examples. Add rows of text and label.")
    # From all over the file, which may be sorted by label.
    sample = rows[:: len(rows) // HEAD_ROWS + 1]
    columns = _choose_columns(table, sample, options, known_labels, labelled=True)
    examples = _extract_texts(table, rows, columns)
    cells = _extract_labels(rows, columns)
    labels = parse_labels(table.source, cells, options, known_labels)
    multi_label = options.multi_label or max(map(len, labels)) > 1
    examples = dataclasses.replace(examples, labels=labels, multi_label=multi_label)
    return _drop_incomplete(table, rows, examples)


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
    while chunk := list(itertools.islice(rows, size)):
        yield _extract_texts(table, chunk, columns)


def _ready_made(source: Any) -> Examples | None:
    if isinstance(source, str) and source.startswith("tfds:"):
        from zoo.data.datasets import load_dataset  # Slow to import.

        name, _, split = source.removeprefix("tfds:").partition(":")
        return load_dataset(name, split=split or "train")
    return source if isinstance(source, Examples) else None


def _collect_rows(table: Table) -> list[Row]:
    """The rows that are meant as examples."""
    # Files that were joined end to end repeat their header.
    repeated = None if table.fixed else table.header
    rows = [row for row in table.rows if any(row[1]) and row[1] != repeated]
    if rows and not table.fixed and is_total(rows[-1][1]):
        notify(f"{table.locate(rows.pop()[0])}: skipped a row of totals.")
    return rows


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


def _extract_texts(table: Table, rows: list[Row], columns: Columns) -> Examples:
    """The texts of `rows`, which are first brought to the table's width."""
    for row in rows:
        if len(row[1]) != columns.width:
            _fit_to_width(table, row, columns)

    def read(indices: list[int]) -> list[str]:
        parts = [[as_text(cells[index]) for _, cells in rows] for index in indices]
        texts = parts[0]
        for part in parts[1:]:
            both = zip(texts, part, strict=True)
            texts = [f"{a} {b}" if a and b else a or b for a, b in both]
        longest = max(texts, key=len)
        if len(longest) > MAX_TEXT_CHARACTERS:
            raise too_long(table.locate(rows[texts.index(longest)][0]))
        return texts

    pairs = read([columns.pair.index]) if columns.pair else None
    return Examples(read([column.index for column in columns.text]), pairs=pairs)


def _extract_labels(rows: list[Row], columns: Columns) -> list[LabelCell]:
    if len(columns.labels) == 1:
        return [cells[columns.labels[0].index] for _, cells in rows]
    return [
        tuple(c.name for c in columns.labels if read_flag(as_text(cells[c.index])))
        for _, cells in rows
    ]


def _fit_to_width(table: Table, row: Row, columns: Columns) -> None:
    """Pad a short row; mend a last column of text that a separator cut up."""
    place, cells = row
    while len(cells) > columns.width and not as_text(cells[-1]).strip():
        cells.pop()
    cells += [""] * (columns.width - len(cells))
    if len(cells) == columns.width or table.separator is None:
        return
    last = columns.width - 1
    if any(c and c.index == last for c in (*columns.text, columns.pair)):
        cells[last:] = [f"{table.separator} ".join(map(str.strip, cells[last:]))]
        return
    raise UserError(
        f"{table.locate(place)}: {len(cells)} cells where there should be "
        f"{columns.width}. Put double quotes around text that holds "
        f"{table.separator!r}, or name the extra column in the header."
    )


def _drop_incomplete(table: Table, rows: list[Row], examples: Examples) -> Examples:
    assert examples.labels is not None
    pairs = examples.pairs or itertools.repeat("")
    skipped: dict[str, list[int | str]] = {"text": [], "label": []}
    kept = []
    for index, (text, pair, labels) in enumerate(
        zip(examples.texts, pairs, examples.labels, strict=False)
    ):
        if not (text.strip() or pair.strip()):
            skipped["text"].append(rows[index][0])
        elif not (labels or examples.multi_label):
            skipped["label"].append(rows[index][0])
        else:
            kept.append(index)
    if not kept or not any(examples.labels):
        raise UserError(
            f"{table.source} has no row with both a text and a label. "
            "Fill them in, or choose other columns with --text and --label."
        )
    for missing, places in skipped.items():
        if places:
            notify(
                f"{table.source}: skipped {len(places):,} of {len(rows):,} rows with "
                f"no {missing} (first: {table.unit} {places[0]})."
            )
    return examples if len(kept) == len(rows) else examples.take(kept)
