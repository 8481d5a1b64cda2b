"""JSON and JSON Lines."""

import functools
import json
from collections.abc import Iterable, Iterator
from typing import Any

from zoo.console import notify
from zoo.data.files import check_document_size
from zoo.data.table import Row, Table, as_text, fold, peek, to_cell
from zoo.errors import UserError

# Objects keyed by words or ids would otherwise add columns without end.
MAX_FIELDS = 1000
MAX_PREFIX_CHARACTERS = 200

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
    except ValueError, RecursionError:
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
        raise _too_deep(f"{source}, line {first_line}") from error


def _too_deep(place: str) -> UserError:
    return UserError(
        f"{place}: this JSON is too deeply nested or has too long a number. "
        "Write one flat object for each text."
    )


def _find_records(document: Any) -> list[Any]:
    """The records of a list, of a wrapped list, or of pandas' layouts."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    if "columns" in lists and _are_all(lists.get("data", [None]), list):
        names = list(map(str, lists["columns"]))
        return [dict(zip(names, row, strict=False)) for row in lists["data"]]
    wrapped = [v for v in lists.values() if v and isinstance(v[0], dict)]
    if len(wrapped) == 1:
        return wrapped[0]
    if len(lists) == len(document) and not wrapped:
        return _transpose({name: dict(enumerate(v)) for name, v in lists.items()})
    if not _are_all(document.values(), dict):
        return [document]
    if all(key.isdecimal() for value in document.values() for key in value):
        return _transpose(document)
    return list(document.values())


def _are_all(values: Iterable[Any], kind: type) -> bool:
    return all(isinstance(value, kind) for value in values)


def _transpose(columns: dict[str, dict]) -> list[dict]:
    records: dict[Any, dict] = {}
    for name, cells in columns.items():
        for row, cell in cells.items():
            records.setdefault(row, {})[name] = cell
    return list(records.values())


def _tabulate(source: str, values: Iterator[tuple[int, Any]], unit: str) -> Table:
    def records() -> Iterator[tuple[int, dict[str, Any]]]:
        for number, value in numbered:
            try:
                yield number, _flatten(value)
            except RecursionError as error:
                raise _too_deep(f"{source}, {unit} {number}") from error

    head, numbered = peek(values)
    if head and _are_all((value for _, value in head), list):
        lists = ((n, list(map(as_text, cells.values()))) for n, cells in records())
        return Table(source, lists, unit=unit)
    header: list[str] = []
    return Table(source, _align(source, records(), header), header, unit)


def _align(
    source: str, records: Iterator[tuple[int, dict[str, Any]]], header: list[str]
) -> Iterator[Row]:
    """Put each field in its column, adding to `header` those that are new."""
    columns: dict[str, int] = {}
    announced = False
    for number, record in records:
        cells, has_room = [""] * len(header), len(header) < MAX_FIELDS
        for key, cell in record.items():
            if key in columns:
                cells[columns[key]] = cell
            elif has_room:
                # As when only the last records are labelled.
                columns[key] = len(header)
                header.append(key)
                cells.append(cell)
            elif not announced:
                notify(f"{source}: reading only the first {len(header):,} fields.")
                announced = True
        yield number, cells


def _flatten(value: Any, prefix: str = "") -> dict[str, Any]:
    """A record's cells, with `{"a": {"b": 1}}` as `a.b`; a bare value is a text."""
    if isinstance(value, list):
        return {str(index): to_cell(item) for index, item in enumerate(value)}
    if not isinstance(value, dict):
        return {"text": to_cell(value)}
    fields: dict[str, Any] = {}
    for key, item in value.items():
        name = prefix + _name(key)
        if isinstance(item, dict):
            fields |= _flatten(item, f"{name[:MAX_PREFIX_CHARACTERS]}.")
        else:
            fields[name] = to_cell(item)
    return fields


@functools.lru_cache(MAX_FIELDS)
def _name(key: str) -> str:
    return fold(as_text(to_cell(key)))
