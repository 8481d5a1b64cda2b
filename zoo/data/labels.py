"""Turning label cells into labels, with one spelling for each."""

import ast
import collections
import contextlib
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from zoo.console import notify
from zoo.data.options import ReadOptions
from zoo.data.table import fold, to_cell
from zoo.errors import UserError

LabelCell = str | tuple[str, ...]
MAX_LISTED_MERGES = 10
# What `ast.literal_eval` is documented to raise.
NOT_A_LITERAL = (ValueError, TypeError, SyntaxError, MemoryError, RecursionError)


def parse_labels(
    source: str,
    counts: Mapping[LabelCell, int],
    options: ReadOptions,
    known_labels: Sequence[str],
) -> dict[LabelCell, tuple[str, ...]]:
    """The labels in each distinct cell, given its uses; equal ones are one object."""
    if not options.multi_label:
        _refuse_joined_labels(source, counts, options.label_separator, known_labels)
    separator = options.label_separator if options.multi_label else ""
    parts = {cell: _split(cell, separator) for cell in counts}
    uses: collections.Counter[str] = collections.Counter()
    for cell, count in counts.items():
        uses.update(dict.fromkeys(parts[cell], count))
    spelling = _choose_spellings(source, uses, known_labels)
    labels, shared = {}, dict[tuple[str, ...], tuple[str, ...]]()
    for cell in counts:
        spelled = tuple(dict.fromkeys(spelling[part] for part in parts[cell]))
        labels[cell] = shared.setdefault(spelled, spelled)
    return labels


def _split(cell: LabelCell, separator: str) -> list[str]:
    if isinstance(cell, str) and cell.strip().startswith(("['", '["', "[]")):
        # This is how pandas writes a list into a CSV file.
        with contextlib.suppress(*NOT_A_LITERAL):
            cell = to_cell(ast.literal_eval(cell.strip()))
    if isinstance(cell, str) and separator:
        listed = cell.startswith("[") and cell.endswith("]") and cell[1].isdecimal()
        cell = tuple((cell[1:-1] if listed else cell).split(separator))
    parts = [cell] if isinstance(cell, str) else cell
    return [part.strip() for part in parts if fold(part)]


def _refuse_joined_labels(
    source: str, cells: Iterable[LabelCell], separator: str, known: Sequence[str]
) -> None:
    """Stop `a,b` from becoming a class of its own beside `a` and `b`."""
    if not separator:
        return
    texts = [cell for cell in cells if isinstance(cell, str)]
    alone, whole = set(map(fold, [*texts, *known])), set(map(fold, known))
    joined = [text for text in texts if separator in text and fold(text) not in whole]
    lists = [t for t in joined if set(map(fold, t.split(separator))) <= alone]
    if lists:
        raise UserError(
            f"{source}: the label {lists[0]!r} looks like several labels. Give "
            "--multi-label to split it, or --label-separator '' to keep it whole."
        )


def _choose_spellings(
    source: str, uses: collections.Counter[str], known_labels: Sequence[str]
) -> dict[str, str]:
    """Map each spelling to the model's, or else to the commonest of its kind."""
    chosen = {fold(label): label for label in known_labels}
    # pandas writes 1 as 1.0 in a column that has gaps.
    chosen = {f"{k}.0": k for k in known_labels if k.lstrip("-").isdecimal()} | chosen
    spelling = {}
    # Ties go to lower case, so that the order of the rows does not matter.
    for label in sorted(uses, key=lambda label: (uses[label], label), reverse=True):
        tidy = unicodedata.normalize("NFC", " ".join(label.split()))
        spelling[label] = chosen.setdefault(fold(label), tidy)
    spelling.update({label: label for label in known_labels})
    merges = [f"{old!r} as {new!r}" for old, new in spelling.items() if old != new]
    if merges:
        more = len(merges) - MAX_LISTED_MERGES
        listed = ", ".join(merges[:MAX_LISTED_MERGES])
        rest = f" and {more} more" if more > 0 else ""
        notify(f"{source}: merged label spellings, reading {listed}{rest}.")
    return spelling
