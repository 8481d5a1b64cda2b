"""Writing a file or folder so that it appears whole or not at all."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def atomic_path(destination: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path of the same name, moved to `destination` on success."""
    destination = Path(destination).resolve()
    destination.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=destination.parent, prefix=".zoo-") as scratch:
        draft = Path(scratch, destination.name)
        yield draft
        if draft.is_dir() and destination.is_dir():
            # A rename cannot replace a folder that has contents.
            destination.rename(Path(scratch, f"{destination.name}.replaced"))
        draft.replace(destination)
