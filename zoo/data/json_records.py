"""JSON and JSON Lines."""

import functools
import itertools
import json
from collections.abc import Iterator
from typing import Any

from zoo.data.files import check_document_size
from zoo.data.table import Row, Table, as_text, fold, peek, to_cell
from zoo.errors import UserError

_DECODER = json.JSONDecoder(strict=False)


def read_json(source: str, lines: Iterator[str]) -> Table:
    """The records in one JSON document, or in one document a line."""
    head, numbered = peek(enumerate(lines, 1), 20)
    filled = [line for _, line in head if line.strip()]
    if len(filled) > 1 and _is_document(filled[0]):
        values = ((n, _parse(source, line, n)) for n, line in numbered if line.strip())
        return _tabulate(source, values, "line")
    parts, size = [], 0
    for _, line in numbered:
        parts.append(line)
        check_document_size(source, size := size + len(line))
    document = _parse(source, "".join(parts), 1) if filled else []
    return _tabulate(source, enumerate(_find_records(document), 1), "record")


def _is_document(line: str) -> bool:
    try:
        _DECODER.decode(line)
    except (ValueError, RecursionError):
        return False
    return True


def _parse(source: str, text: str, first_line: int) -> Any:
    try:
        return _DECODER.decode(text.rstrip())
    except json.JSONDecodeError as error:
        raise UserError(
            f"{source}, line {first_line + error.lineno - 1}: not valid JSON "
            f"({error.msg}: column {error.colno}). Mend or remove it."
        ) from error
    except (ValueError, RecursionError) as error:
        raise UserError(
            f"{source}, line {first_line}: this JSON is too deeply nested or has too "
            "long a number. Write one flat object for each text."
        ) from error


def _find_records(document: Any) -> list[Any]:
    """The records of a list, of a wrapped list, or of pandas' layouts."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    if {"columns", "data"} <= lists.keys():
        names = list(map(str, lists["columns"]))
        return [dict(zip(names, row, strict=False)) for row in lists["data"]]
    wrapped = [v for v in lists.values() if v and isinstance(v[0], dict)]
    if len(wrapped) == 1:
        return wrapped[0]
    if len(lists) == len(document) and not wrapped:
        rows = itertools.zip_longest(*lists.values())
        return [dict(zip(lists, row, strict=True)) for row in rows]
    if not all(isinstance(value, dict) for value in document.values()):
        return [document]
    inner = dict.fromkeys(key for value in document.values() for key in value)
    if not all(key.isdecimal() for key in inner):
        return list(document.values())
    return [{name: cells.get(i) for name, cells in document.items()} for i in inner]


def _tabulate(source: str, values: Iterator[tuple[int, Any]], unit: str) -> Table:
    head, values = peek(values)
    if head and all(isinstance(value, list) for _, value in head):
        lists: Iterator[Row] = (
            (number, [as_text(to_cell(cell)) for cell in _flatten(value).values()])
            for number, value in values
        )
        return Table(source, lists, unit=unit)
    header: list[str] = []

    def rows() -> Iterator[Row]:
        known: set[str] = set()
        for number, value in values:
            record = _flatten(value)
            # A key may first appear late, as when only the last records are labelled.
            if not known.issuperset(record):
                header.extend(key for key in record if key not in known)
                known.update(record)
            yield number, [to_cell(record.get(key, "")) for key in header]

    return Table(source, rows(), header, unit)


def _flatten(value: Any) -> dict[str, Any]:
    """A record's fields, with `{"a": {"b": 1}}` as `a.b`; a bare value is a text."""
    if isinstance(value, list):
        return {str(index): item for index, item in enumerate(value)}
    if not isinstance(value, dict):
        return {"text": value}
    fields: dict[str, Any] = {}
    for key, item in value.items():
        if isinstance(item, dict):
            fields |= {f"{_name(key)}.{k}": v for k, v in _flatten(item).items()}
        else:
            fields[_name(key)] = item
    return fields


@functools.lru_cache(1024)
def _name(key: str) -> str:
    return fold(as_text(to_cell(key)))
