"""The JSON files that runs leave and read back."""

import json
from pathlib import Path
from typing import Any

from zoo.atomic import atomic_path
from zoo.errors import UserError

Record = dict[str, Any]
RESULT = "result.json"


def as_json(record: Any, indent: int | None = None) -> str:
    """Paths and the like become their names."""
    return json.dumps(record, indent=indent, default=str)


def write_record(path: Path, record: Record, indent: int | None = 2) -> None:
    """The file appears whole or not at all."""
    with atomic_path(path) as draft:
        draft.write_text(as_json(record, indent) + "\n", "utf-8")


def read_record(path: Path) -> Record:
    """What the file holds; nothing if there is none."""
    try:
        return json.loads(path.read_bytes()) if path.exists() else {}
    except ValueError as error:
        raise UserError(f"{path} is damaged ({error}). Delete it.") from error
