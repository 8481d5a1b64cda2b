"""A checksum at the end of a `.tflite`, where runtimes ignore it.

LiteRT checks only a file's structure: with damaged weights it gives wrong answers.
"""

import zlib

_MARK = b"zoo crc-32: "
_TRAILER_BYTES = len(_MARK) + 4


def with_checksum(data: bytes) -> bytes:
    """`data`, a mark and the checksum."""
    return data + _MARK + zlib.crc32(data).to_bytes(4, "little")


def fails_checksum(file: bytes) -> bool:
    """Whether `file` has a checksum, and has changed since that was made."""
    has_one = file[-_TRAILER_BYTES:].startswith(_MARK)
    return has_one and file != with_checksum(file[:-_TRAILER_BYTES])
