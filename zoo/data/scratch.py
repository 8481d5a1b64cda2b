"""Temporary storage for data that may not fit in memory."""

import contextlib
import io
import mmap
import tempfile
import threading
import weakref
from typing import IO

from zoo.errors import UserError

# Up to here the bytes stay in memory, so that small files never need a disk.
MAX_UNWRITTEN_BYTES = 16_000_000


class ScratchFile:
    """Bytes in a nameless temporary file, which goes when this object does."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(MAX_UNWRITTEN_BYTES)  # noqa: SIM115
        # A lock and a seek stand in for `os.pread`, which Windows lacks.
        self._lock = threading.Lock()
        weakref.finalize(self, _discard, self._file)

    def append(self, content: bytes) -> int:
        """Write `content` at the end, and return where it starts."""
        try:
            with self._lock:
                start = self._file.seek(0, io.SEEK_END)
                self._file.write(content)
                self._file.flush()
        except OSError as error:
            raise UserError(
                f"Cannot keep the texts in the temporary folder {tempfile.tempdir}: "
                f"{error.strerror}. Free some space, or set TMPDIR to a folder on a "
                "disk with room for twice the data."
            ) from error
        return start

    def read(self, start: int, size: int) -> bytes:
        """The `size` bytes from `start`."""
        with self._lock:
            self._file.seek(start)
            return self._file.read(size)

    def mapped(self) -> mmap.mmap:
        """All the bytes, which the system loads and drops as memory allows."""
        return mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ)


def _discard(file: IO[bytes]) -> None:
    # On a full disk, closing fails again to write what nobody will read.
    with contextlib.suppress(OSError):
        file.close()
