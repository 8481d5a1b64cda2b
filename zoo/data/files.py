"""Opening users' files, within the limits on their size."""

import contextlib
import functools
import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from zoo.data.table import LONE_SURROGATE
from zoo.errors import UserError

MAX_TEXT_CHARACTERS = 1_000_000
# For labelled files, whose texts are copied to the temporary folder.
MAX_FILE_BYTES = 50_000_000_000
# For workbooks and JSON documents, which are parsed in memory whole.
MAX_DOCUMENT_BYTES = 2_000_000_000

DELIMITED = {".csv", ".tsv", ".tab", ".psv"}
JSON = {".json", ".jsonl", ".ndjson"}
WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
PARQUET = {".parquet", ".pq"}
ARCHIVES = {".zip", ".tar", ".tgz", ".bz2", ".xz", ".7z", ".rar", ".zst"}
UNSUPPORTED = {".pdf", ".doc", ".docx", ".numbers", ".pkl", ".keras", ".jpg", ".png"}

STANDARD_INPUT = Path("-")


def describe(path: Path) -> str:
    """What messages call `path`."""
    return "standard input" if path == STANDARD_INPUT else str(path)


def format_suffix(path: Path) -> str:
    """The suffix that tells the format: `.csv` for `Data.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def check_size(source: str, size: int) -> None:
    """Refuse a file that is too large to train or evaluate on."""
    if size > MAX_FILE_BYTES:
        raise UserError(
            f"{source} is over the limit of {MAX_FILE_BYTES / 1e9:g} GB. "
            "Use a sample of its rows."
        )


def check_document_size(source: str, size: int) -> None:
    """Refuse a file that is too large to parse in one piece."""
    if size > MAX_DOCUMENT_BYTES:
        raise UserError(
            f"{source} is over the limit of {MAX_DOCUMENT_BYTES / 1e9:g} GB for its "
            "format. Save it as CSV, JSON Lines or Parquet."
        )


def too_long(place: str) -> UserError:
    """The error for a text that is past the limit."""
    return UserError(
        f"{place}: over the limit of {MAX_TEXT_CHARACTERS:,} characters. "
        "Shorten or split the text."
    )


def undecodable(place: str, encoding: str | None) -> UserError:
    """The error for bytes that are not text in `encoding`."""
    return UserError(
        f"{place}: not {encoding or 'UTF-8'} text. Save it as UTF-8, or name its "
        "encoding with --encoding (such as cp1252, latin-1, utf-16 or gb18030)."
    )


@contextlib.contextmanager
def open_bytes(path: Path) -> Iterator[Any]:
    """Open a file or standard input, unpacking `.gz`."""
    try:
        if path == STANDARD_INPUT:
            yield sys.stdin.buffer
            return
        packed = path.suffix.lower() == ".gz"
        with gzip.open(path) if packed else path.open("rb") as stream:
            yield stream
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UserError(f"{path} is not a whole gzip file. Copy it again.") from error
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error


@contextlib.contextmanager
def open_text(path: Path, encoding: str | None) -> Iterator[io.TextIOWrapper]:
    """Open text with its line ends kept and its bad bytes as lone surrogates."""
    with open_bytes(path) as stream:
        try:
            text = io.TextIOWrapper(stream, encoding or "utf-8", "surrogateescape", "")
        except LookupError as error:
            raise UserError(
                f"There is no encoding called {encoding!r}. "
                "Give --encoding a name such as cp1252, latin-1 or utf-16."
            ) from error
        try:
            yield text
        except UnicodeError as error:
            raise undecodable(describe(path), encoding) from error
        finally:
            if not text.closed:
                text.detach()  # Or standard input would be closed along with it.


def read_lines(
    path: Path, encoding: str | None, *, whole: bool, long_lines: bool = False
) -> Iterator[str]:
    """Yield lines with their ends, which are `\\n`, `\\r\\n` or `\\r`.

    Args:
        path: The file.
        encoding: Its encoding, if not UTF-8.
        whole: Whether the caller keeps every line, so that the file's size matters.
        long_lines: Whether one line may hold many texts.
    """
    source, size = describe(path), 0
    longest = MAX_DOCUMENT_BYTES if long_lines else MAX_TEXT_CHARACTERS + len("\r\n")
    with open_text(path, encoding) as text:
        lines = iter(functools.partial(text.readline, longest + 1), "")
        for number, line in enumerate(lines, 1):
            # UTF-16 with no mark is valid UTF-8, with a NUL for every other byte.
            wide = number == 1 and line.count("\0") > max(2, len(line) // 3)
            if wide or (not line.isascii() and LONE_SURROGATE.search(line)):
                raise undecodable(f"{source}, line {number}", encoding)
            size += len(line)
            if whole and size > MAX_FILE_BYTES:
                check_size(source, size)
            if len(line) > longest:
                raise too_long(f"{source}, line {number}")
            # On any line, as files that were joined end to end have a mark each.
            yield line.removeprefix("\ufeff")
