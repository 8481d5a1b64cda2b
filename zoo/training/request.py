"""What a run was asked for, so that only the same run resumes it."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from zoo.data.examples import Examples
from zoo.text.word_vectors import WordVectors

_SETTINGS_THAT_NAME_FILES = ("vectors", "preset")


class Request(NamedTuple):
    """An unfinished run may go on with another `time_limit`, so that stands apart."""

    fingerprint: str
    time_limit: float | None = None


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _contents(source: Any) -> Any:
    """What stands for a file, a folder or word vectors; anything else, for itself."""
    if isinstance(source, WordVectors):
        return source.words, hashlib.sha256(source.vectors.tobytes()).hexdigest()
    if not (isinstance(source, str | os.PathLike) and (path := Path(source)).exists()):
        return source
    paths = sorted(path.iterdir()) if path.is_dir() else [path]
    return [_file_digest(each) for each in paths if each.is_file()]


def fingerprint(settings: Mapping[str, Any], *splits: Examples | None) -> str:
    """Changes with any setting, any file that one names, and any example."""
    files = {name: _contents(settings.get(name)) for name in _SETTINGS_THAT_NAME_FILES}
    digest = hashlib.sha256(ascii(sorted({**settings, **files}.items())).encode())
    for split in splits:
        digest.update(ascii(split.multi_label if split else None).encode())
        for row in zip(*split.columns().values(), strict=True) if split else ():
            digest.update(ascii(row).encode())
    return digest.hexdigest()
