"""Taking the texts and labels out of rows, once the columns are chosen."""

import collections
import itertools
from collections.abc import Sequence

import numpy as np

from zoo.console import notify
from zoo.data.columns import Columns
from zoo.data.examples import Examples
from zoo.data.files import MAX_TEXT_CHARACTERS, too_long
from zoo.data.labels import LabelCell, parse_labels
from zoo.data.options import ReadOptions
from zoo.data.spool import Spool
from zoo.data.stored_texts import TextWriter
from zoo.data.table import Row, Table, as_text, read_flag
from zoo.errors import UserError


def extract_examples(
    table: Table,
    spool: Spool,
    columns: Columns,
    options: ReadOptions,
    known_labels: Sequence[str],
) -> Examples:
    """The rows that have a text and a label; the others are counted and reported."""
    writers = [TextWriter() for _ in range(2 if columns.pair else 1)]
    cells: list[LabelCell] = []
    # One object for each distinct label cell, and the first row that has it.
    firsts: dict[LabelCell, tuple[LabelCell, int | str]] = {}
    first_blank = None
    for rows in spool:
        chunk = extract_texts(table, rows, columns)
        filled = _have_text(chunk)
        if not all(filled):
            first_blank = first_blank or rows[filled.index(False)][0]
            chunk = chunk.take(np.flatnonzero(filled))
            rows = list(itertools.compress(rows, filled))
        for writer, texts in zip(writers, chunk.text_columns(), strict=True):
            writer.extend(texts)
        for cell, (place, _) in zip(_label_cells(rows, columns), rows, strict=True):
            cells.append(firsts.setdefault(cell, (cell, place))[0])

    counts = collections.Counter(cells)
    parsed = parse_labels(table.source, counts, options, known_labels)
    if not any(parsed.values()):
        raise UserError(
            f"{table.source} has no row with both a text and a label. "
            "Fill them in, or choose other columns with --text and --label."
        )
    labels = [parsed[cell] for cell in cells]
    examples = Examples(
        writers[0].finish(),
        labels,
        pairs=writers[1].finish() if columns.pair else None,
        multi_label=options.multi_label or max(map(len, parsed.values())) > 1,
    )

    def report(skipped: int, missing: str, first: int | str) -> None:
        notify(
            f"{table.source}: skipped {skipped:,} of {spool.count:,} rows with "
            f"no {missing} (first: {table.unit} {first})."
        )

    if first_blank:
        report(spool.count - len(cells), "text", first_blank)
    empty = [cell for cell in counts if not parsed[cell]]
    if examples.multi_label or not empty:
        return examples
    report(sum(counts[cell] for cell in empty), "label", firsts[empty[0]][1])
    return examples.take(np.flatnonzero(list(map(bool, labels))))


def _have_text(examples: Examples) -> list[bool]:
    if examples.pairs is None:
        return [bool(text.strip()) for text in examples.texts]
    both = zip(examples.texts, examples.pairs, strict=True)
    return [bool(text.strip() or pair.strip()) for text, pair in both]


def extract_texts(table: Table, rows: list[Row], columns: Columns) -> Examples:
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


def _label_cells(rows: list[Row], columns: Columns) -> list[LabelCell]:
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
    cells += [""] * (columns.reach - len(cells))
    if len(cells) <= columns.width or table.separator is None:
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
