"""Fetching one file, whole or not at all.

tensorflow-datasets' download manager keeps whatever a server sends for a file
that has no recorded checksum, an error page included.
"""

import dataclasses
import hashlib
import re
from pathlib import Path

import requests
from rich import progress

from zoo.atomic import atomic_path
from zoo.console import stderr

_TIMEOUT_SECONDS = 60
_CHUNK_BYTES = 1 << 16
_HTML = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype|!--|html|head|body|\?xml)", re.I)


class DownloadError(Exception):
    """A file could not be fetched, or what came is not that file."""


@dataclasses.dataclass(frozen=True)
class Download:
    url: str
    name: str
    sha256: str | None = None


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fetch(download: Download, destination: Path) -> None:
    """Download to `destination`, unless it is there already."""
    if destination.exists():
        return
    with atomic_path(destination) as draft:
        try:
            _save_reply(download, draft)
        except requests.exceptions.ChunkedEncodingError as error:
            raise DownloadError("the reply stopped half-way") from error
        except requests.RequestException as error:
            raise DownloadError(str(error)) from error
        with draft.open("rb") as file:
            if _HTML.match(file.read(_CHUNK_BYTES)):
                raise DownloadError("the reply is a web page")
        if download.sha256 and sha256(draft) != download.sha256:
            raise DownloadError(f"{download.name} has the wrong checksum")


def _save_reply(download: Download, path: Path) -> None:
    bar = progress.Progress(
        progress.TextColumn("Downloading {task.description}"),
        progress.BarColumn(),
        progress.DownloadColumn(),
        progress.TimeRemainingColumn(),
        console=stderr,
    )
    with requests.get(
        download.url,
        # Otherwise a server may label a .gz file as encoded, and it is unzipped.
        headers={"Accept-Encoding": "identity"},
        stream=True,
        timeout=_TIMEOUT_SECONDS,
    ) as reply:
        reply.raise_for_status()
        size = int(reply.headers.get("Content-Length", 0))
        with bar, path.open("wb") as file:
            task = bar.add_task(download.name, total=size or None)
            for chunk in reply.iter_content(_CHUNK_BYTES):
                bar.advance(task, file.write(chunk))
