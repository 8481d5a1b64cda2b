"""Finding which columns hold the text and the label."""

import dataclasses
import functools
import re
import textwrap
from collections.abc import Sequence

from zoo.data.header import ID_NAMES, LABEL_NAMES, TEXT_NAMES, name_key
from zoo.data.options import ReadOptions
from zoo.data.table import Row, Table, fold, read_flag
from zoo.errors import UserError

# Two words, or two letters of a script from Thai on, as those may have no spaces.
WORDS = re.compile(r"[^\W\d_]\S{0,30}\s.{0,30}[^\W\d_]|[\u0e00-\ud7ff]{2}")
LETTER = re.compile(r"[^\W\d_]")
MAX_LISTED_COLUMNS = 30
MAX_COLUMNS = 16_384  # As in Excel.


@dataclasses.dataclass(eq=False)
class Column:
    """A column, with the filled cells of a sample of its rows."""

    index: int
    name: str
    values: list[str]

    def __str__(self) -> str:
        return repr(self.name) if self.name else f"column {self.index + 1}"

    @functools.cached_property
    def key(self) -> str:
        return name_key(self.name)

    @functools.cached_property
    def variety(self) -> float:
        """The share of values that are distinct: near 1 for texts and ids."""
        return len(set(self.values)) / max(len(self.values), 1)

    @functools.cached_property
    def volume(self) -> int:
        """The characters in distinct values: most in the main text."""
        return sum(map(len, set(self.values)))

    def mostly_has(self, pattern: re.Pattern[str]) -> bool:
        return 2 * sum(1 for v in self.values if pattern.search(v)) > len(self.values)

    def mostly_holds(self, labels: set[str], separator: str) -> bool:
        firsts = (v.split(separator)[0] if separator else v for v in self.values)
        hits = sum(
            fold(value[:200]) in labels or fold(first[:200]) in labels
            for value, first in zip(self.values, firsts, strict=True)
        )
        return 2 * hits > len(self.values)

    @property
    def is_flag(self) -> bool:
        return None not in map(read_flag, self.values)

    @property
    def is_id(self) -> bool:
        named = ID_NAMES.fullmatch(self.key) and self.variety > 0.9
        counts = len(self.values) > 2 and all(
            value.isdecimal() and len(value) < 19 for value in self.values
        )
        return bool(named) or (counts and self.variety == 1)


@dataclasses.dataclass(frozen=True)
class Columns:
    """The columns to read, out of `width`. Several `labels` are 0/1 columns."""

    text: list[Column]
    pair: Column | None
    labels: list[Column]
    width: int

    @functools.cached_property
    def reach(self) -> int:
        """How many cells a row needs for all of these columns to be in it."""
        return 1 + max(c.index for c in (*self.text, self.pair, *self.labels) if c)

    def __str__(self) -> str:
        parts = [f"text from {' + '.join(map(str, self.text))}"]
        parts += [f"text pair from {self.pair}"] if self.pair else []
        labels = ", ".join(map(str, self.labels))
        parts += [f"label from {labels}"] if labels else []
        return ", ".join(parts)


def find_columns(
    table: Table,
    sample: list[Row],
    options: ReadOptions,
    known_labels: Sequence[str],
    *,
    labelled: bool,
) -> Columns:
    """The columns that `options` name, and the rest where there is no doubt."""
    if table.fixed:
        options = ReadOptions(label="label")
    columns = _profile(table, sample)
    text, pair, label = _look_up_options(table, columns, options, labelled)
    free = [
        c for c in columns if c not in (*text, pair, label) and (c.values or c.name)
    ]
    known, separator = set(map(fold, known_labels)), options.label_separator
    holders = {c for c in free if known and c.mostly_holds(known, separator)}
    if not text:
        text = (
            columns
            if len(columns) == 1 and not free
            else _text_candidates(free, holders)
        )
        if not text or (len(text) > 1 and table.header is not None):
            raise _refuse(
                table, columns, "cannot tell which column is the text. Give --text."
            )
    if label or not labelled:
        return Columns(text, pair, [label] if label and labelled else [], len(columns))

    free = [column for column in free if column not in text and column.values]
    flags = [column for column in free if column.name and column.is_flag]
    listed = any(LABEL_NAMES.fullmatch(c.key) and not c.is_flag for c in free)
    if options.multi_label and len(flags) > 1 and not listed:
        return Columns(text, pair, flags, len(columns))
    labels = _label_candidates(free, holders)
    if len(labels) != 1:
        problem = "cannot tell which column is the" if labels else "found no"
        several = ", or --multi-label to use every 0/1 column" if flags[1:] else ""
        raise _refuse(table, columns, f"{problem} label. Give --label{several}.")
    return Columns(text, pair, labels, len(columns))


def _look_up_options(
    table: Table, columns: list[Column], options: ReadOptions, labelled: bool
) -> tuple[list[Column], Column | None, Column | None]:
    """The text, pair and label columns, as far as `options` name them."""
    text = [_look_up(table, columns, "--text", name) for name in options.text]
    pair = label = None
    if options.text_pair is not None:
        pair = _look_up(table, columns, "--text-pair", options.text_pair)
    elif {"text", "text pair"} <= {column.key for column in columns} and not text:
        pair = _look_up(table, columns, "--text-pair", "text_pair")
    # A file to predict on may lack the label column that the training file had.
    if options.label is not None and (labelled or _matching(columns, options.label)):
        label = _look_up(table, columns, "--label", options.label)
    if label and label in (*text, pair):
        raise _refuse(table, columns, f"{label} cannot be both text and label.")
    return text, pair, label


def _profile(table: Table, sample: list[Row]) -> list[Column]:
    names = list(table.header or [])
    if table.header is None:
        widths = sorted(len(cells) for _, cells in sample if cells) or [1]
        # Separators in unquoted text only ever add cells, so wide rows say little.
        names = [""] * widths[len(widths) // 4]
    if len(names) > MAX_COLUMNS:
        raise UserError(
            f"{table.source} has over {MAX_COLUMNS:,} columns. Keep only those of "
            "the text and the labels."
        )
    columns = []
    for index, name in enumerate(names):
        cells = (row[index] for _, row in sample if index < len(row))
        values = (c.strip() if isinstance(c, str) else ",".join(c) for c in cells)
        columns.append(Column(index, name, [value for value in values if value]))
    # Unnamed columns at the end that are all but empty are not columns.
    while columns[1:] and not columns[-1].name:
        if len(columns[-1].values) > len(sample) / 20:
            break
        columns.pop()
    return columns


def _matching(columns: list[Column], name: str) -> list[Column]:
    name = str(name).strip()
    return (
        [column for column in columns if column.name == name]
        or [column for column in columns if column.key == name_key(name)]
        or [column for column in columns if str(column.index + 1) == name]
    )


def _look_up(table: Table, columns: list[Column], option: str, name: str) -> Column:
    found = _matching(columns, name)
    if len(found) != 1:
        problem = "several columns are called" if found else "there is no column"
        raise _refuse(
            table, columns, f"{problem} {name!r}. Give {option} a name or a number."
        )
    return found[0]


def _text_candidates(free: list[Column], label_holders: set[Column]) -> list[Column]:
    if exact := [column for column in free if column.key == "text"]:
        return exact
    if len(free) == 1 and not LABEL_NAMES.fullmatch(free[0].key):
        return free
    possible = [
        column
        for column in free
        if column not in label_holders
        and not column.is_id
        and not LABEL_NAMES.fullmatch(column.key)
    ]
    named = [column for column in possible if TEXT_NAMES.fullmatch(column.key)]
    prose = [column for column in possible if column.mostly_has(WORDS)]
    lettered = [column for column in possible if column.mostly_has(LETTER)]
    if not (named or lettered):
        return []
    main = max(prose + named or lettered, key=lambda column: column.volume)
    # Labels can have several words too, but they repeat more than texts do.
    texts = [c for c in prose if c is main or c.variety > 0.7 * main.variety] or [main]
    return [main] if [c for c in named if c is main or c in texts] == [main] else texts


def _label_candidates(free: list[Column], label_holders: set[Column]) -> list[Column]:
    exact = [column for column in free if column.key in ("label", "labels")]
    named = [column for column in free if LABEL_NAMES.fullmatch(column.key)]
    holders = [column for column in free if column in label_holders]
    possible = [column for column in free if not column.is_id]
    repeating = [column for column in possible if column.variety <= 0.5]
    varying = [column for column in repeating if len(set(column.values)) > 1]
    # A few rows cannot repeat much; many rows that never do are not labels.
    plausible = [c for c in possible if c.variety < 0.95 or len(c.values) < 50]
    preferred = exact or named
    return (
        [column for column in preferred if column in label_holders]
        or (holders if len(holders) == 1 else [])
        or preferred
        or varying
        or plausible
    )


def _refuse(table: Table, columns: list[Column], problem: str) -> UserError:
    lines = [f"{table.source}: {problem} The columns are:"]
    for column in columns[:MAX_LISTED_COLUMNS]:
        first = column.values[0][:200] if column.values else ""
        example = textwrap.shorten(first, 60, placeholder="...")
        lines.append(f"  {column.index + 1}. {column.name or '(no name)'}: {example!r}")
    if len(columns) > MAX_LISTED_COLUMNS:
        lines.append(f"  and {len(columns) - MAX_LISTED_COLUMNS} more")
    return UserError("\n".join(lines))
