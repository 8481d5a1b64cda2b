"""Writing a file or folder so that it appears whole or not at all."""

import contextlib
import ctypes
import errno
import os
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from zoo.errors import UserError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_SET_ASIDE = ".zoo-replaced"
# From Linux's headers.
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


@contextlib.contextmanager
def _lock(folder: Path) -> Iterator[bool]:
    """Whether this call got the folder's lock, which dies with its process."""
    with contextlib.ExitStack() as stack:
        is_held = False
        if sys.platform != "win32":
            import fcntl

            with contextlib.suppress(OSError):
                descriptor = os.open(folder, os.O_RDONLY)
                stack.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                is_held = True
        yield is_held


def _discard(scratch: Path, destination: Path) -> None:
    """Remove a scratch folder, first undoing a swap that stopped halfway."""
    if (scratch / _SET_ASIDE).exists() and not destination.exists():
        (scratch / _SET_ASIDE).rename(destination)
    shutil.rmtree(scratch, ignore_errors=True)


@contextlib.contextmanager
def _scratch_folder(destination: Path) -> Iterator[Path]:
    """A folder beside `destination`. Those that killed writers left are removed."""
    prefix = f".zoo-{zlib.crc32(os.fsencode(destination.name)):08x}-"
    for leftover in list(destination.parent.glob(f"{prefix}*")):
        with _lock(leftover) as is_abandoned:
            if is_abandoned:
                _discard(leftover, destination)
    scratch = Path(tempfile.mkdtemp(prefix=prefix, dir=destination.parent))
    with _lock(scratch):
        try:
            yield scratch
        finally:
            _discard(scratch, destination)


def _sync(path: Path) -> None:
    """Wait for the disk, which may only now say that it is full."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        # Other errors are from systems that cannot sync this way.
        if error.errno in (*_NO_ROOM, errno.EIO):
            raise


def _exchange(first: Path, second: Path) -> bool:
    """Swap two paths in one step, if the system can."""
    if sys.platform != "linux":
        return False
    rename = getattr(ctypes.CDLL(None), "renameat2", None)
    old, new = os.fsencode(first), os.fsencode(second)
    return bool(rename and not rename(_AT_FDCWD, old, _AT_FDCWD, new, _RENAME_EXCHANGE))


def _move(draft: Path, destination: Path) -> None:
    is_folder = draft.is_dir()
    for path in (*draft.rglob("*"), draft) if is_folder else (draft,):
        _sync(path)
    if destination.exists() and destination.is_dir() == is_folder:
        with contextlib.suppress(PermissionError):  # Some file systems have no modes.
            shutil.copymode(destination, draft)
        # A rename cannot replace a folder that has contents.
        if is_folder and _exchange(draft, destination):
            return
        if is_folder:
            destination.rename(draft.with_name(_SET_ASIDE))
    draft.replace(destination)


@contextlib.contextmanager
def atomic_path(destination: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path of the same name, moved to `destination` on success.

    What is replaced passes on its permissions.
    """
    given, target = Path(destination), Path(destination).resolve()
    if given.exists() and not (given.is_file() or given.is_dir()):
        raise UserError(f"{given} is a device or a pipe. Give the name of a file.")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with _scratch_folder(target) as scratch:
            yield scratch / target.name
            _move(scratch / target.name, target)
            _sync(target.parent)
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        raise OSError(
            error.errno,
            f"{os.strerror(error.errno)}: {given} was not written, and any earlier one "
            "is as it was. Free some space, or write elsewhere.",
        ) from error
