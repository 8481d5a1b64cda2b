"""Files of one text a line, plain or with fastText's `__label__` words."""

import re
from collections.abc import Iterator

from zoo.data.files import MAX_TEXT_CHARACTERS
from zoo.data.table import Row, Table
from zoo.errors import UserError

# At the start of a word. A pattern that opens with plain text is found much faster.
FASTTEXT_LABEL = re.compile(r"__label__(?<!\S__label__)(\S+)\s*")


def is_fasttext(head: list[str]) -> bool:
    """Whether these first lines of a file are in fastText's format."""
    filled = [line for line in head if line.strip()]
    return 2 * sum("__label__" in line for line in filled) >= max(len(filled), 1)


def read_fasttext(source: str, lines: Iterator[str], *, labelled: bool) -> Table:
    """Labelled lines; as in fastText, a label may stand anywhere on its line."""

    def rows() -> Iterator[Row]:
        for number, line in enumerate(lines, 1):
            parts = FASTTEXT_LABEL.split(line)  # Text and labels, in turn.
            # Some files put a comma after each label.
            labels = tuple([label.rstrip(",") for label in parts[1::2]])
            if labels or not labelled:
                yield number, ["".join(parts[::2]).strip(), labels]
            elif line.strip():
                raise UserError(
                    f"{source}, line {number}: there is no label. "
                    "Start the line with __label__NAME, or remove it."
                )

    return Table(source, rows(), ["text", "label"], fixed=True)


def read_plain_lines(source: str, lines: Iterator[str]) -> Table:
    """One text a line, counted as `wc -l` does: a lone `\\r` ends no line."""

    def whole_lines() -> Iterator[str]:
        pending = ""
        for line in lines:
            pending += line
            if not line.endswith("\r") or len(pending) > MAX_TEXT_CHARACTERS:
                yield pending.removesuffix("\n").removesuffix("\r")
                pending = ""
        if pending:
            yield pending

    texts = (FASTTEXT_LABEL.sub("", line) for line in whole_lines())
    rows: Iterator[Row] = ((number, [text]) for number, text in enumerate(texts, 1))
    return Table(source, rows, ["text"], fixed=True)
