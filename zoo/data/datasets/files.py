"""Finding a split's files, whether they lie loose, gzipped or in an archive."""

import gzip
import os
import tarfile
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath
from typing import IO, cast

from zoo.errors import UserError

Files = Iterator[tuple[PurePath, IO[bytes]]]

_TAR_SUFFIXES = (".tar.gz", ".tgz")


def local_folder(folder: str) -> Path | None:
    """Where `ZOO_DATA` holds a copy of a set, if it does."""
    if not os.environ.get("ZOO_DATA"):
        return None
    root = Path(os.environ["ZOO_DATA"]).expanduser()
    if not root.is_dir():
        raise UserError(f"ZOO_DATA is {root}, which is no folder. Mend or unset it.")
    copies = (root / folder, root / f"{folder}_subset")
    return next((copy for copy in copies if any(copy.glob("*"))), None)


def find_files(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    """The loose files that match, or else the archives that may hold some."""
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    loose = [path for path in paths if matches(path, patterns)]
    return loose or [path for path in paths if is_archive(path)]


def is_archive(path: PurePath) -> bool:
    return path.name.endswith((*_TAR_SUFFIXES, ".zip"))


def matches(path: PurePath, patterns: tuple[str, ...]) -> bool:
    """Whether the path ends as one of the globs does, give or take `.gz`."""
    # Archives made on macOS shadow each file with a "._" one.
    return not path.name.startswith(".") and any(map(_without_gz(path).match, patterns))


def open_files(paths: Iterable[Path], patterns: tuple[str, ...]) -> Files:
    """Each loose file and each matching archive member, open until the next."""
    for path in paths:
        if path.name.endswith(_TAR_SUFFIXES):
            yield from _tar_members(path, patterns)
        elif path.suffix == ".zip":
            yield from _zip_members(path, patterns)
        else:
            with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
                yield _without_gz(path), cast(IO[bytes], file)


def _without_gz(path: PurePath) -> PurePath:
    return path.with_suffix("") if path.suffix == ".gz" else path


def _tar_members(path: Path, patterns: tuple[str, ...]) -> Files:
    with gzip.open(path) as stream, tarfile.open(fileobj=stream, mode="r:") as archive:
        for member in archive:
            name = PurePath(member.name)
            if member.isfile() and matches(name, patterns):
                yield name, cast(IO[bytes], archive.extractfile(member))
        stream.read()  # gzip checks its CRC only at the very end.


def _zip_members(path: Path, patterns: tuple[str, ...]) -> Files:
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            name = PurePath(member.filename)
            if not member.is_dir() and matches(name, patterns):
                with archive.open(member) as file:
                    yield name, file
