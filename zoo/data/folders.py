"""A folder for each class, with a file for each text."""

from collections.abc import Iterator
from pathlib import Path

from zoo.console import notify
from zoo.data import files
from zoo.data.table import LONE_SURROGATE, Row, Table
from zoo.errors import UserError

SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx"}
TABLES = files.DELIMITED | files.JSON | files.WORKBOOKS | files.PARQUET
NOT_ONE_TEXT = TABLES | files.ARCHIVES | files.UNSUPPORTED
NOTES = {"readme", "license", "licence"}
# A collection gathered from many places has the odd bad byte. More than this is
# another encoding.
MAX_DAMAGED_SHARE = 0.01


def lone_data_file(folder: Path) -> Path | None:
    """The only file that could hold the examples, in a folder with no classes."""
    classes, loose = _list_entries(folder)
    found = [
        path
        for path in loose
        if files.format_suffix(path) in {*TABLES, ".txt", ""}
        and path.stem.lower() not in NOTES
    ]
    return found[0] if len(found) == 1 and not classes else None


def read_folder(folder: Path, encoding: str | None, *, labelled: bool) -> Table:
    """The files under `folder`, in order of name, labelled by their folders."""
    paths = _list_texts(folder, labelled)
    for path in paths:
        if files.format_suffix(path) in NOT_ONE_TEXT:
            raise UserError(
                f"{path} is not a plain text, as each file in {folder} must be. "
                "Move it away, or give the path of one data file."
            )
    if labelled:
        files.check_size(str(folder), sum(path.stat().st_size for path in paths))
    rows = _read_texts(folder, paths, encoding)
    return Table(str(folder), rows, ["text", "label"], "file", fixed=True)


def _read_texts(folder: Path, paths: list[Path], encoding: str | None) -> Iterator[Row]:
    damaged = []
    for path in paths:
        with files.open_text(path, encoding) as stream:
            text = stream.read(files.MAX_TEXT_CHARACTERS + 1).removeprefix("\ufeff")
        if len(text) > files.MAX_TEXT_CHARACTERS:
            raise files.too_long(str(path))
        if bad := LONE_SURROGATE.search(text):
            line = text.count("\n", 0, bad.start()) + 1
            damaged.append(f"{path}, line {line}")
            if len(damaged) > MAX_DAMAGED_SHARE * len(paths):
                raise files.undecodable(damaged[0], encoding)
            text = LONE_SURROGATE.sub("\ufffd", text)
        yield str(path.relative_to(folder)), [text, path.parent.name]
    if damaged:
        notify(
            f"{folder}: {len(damaged)} of {len(paths):,} files had bytes that are not "
            f"{encoding or 'UTF-8'}, read as U+FFFD (first: {damaged[0]}). "
            "--encoding names another encoding."
        )


def _list_texts(folder: Path, labelled: bool) -> list[Path]:
    classes, loose = _list_entries(folder)
    if not classes and not labelled:
        return loose
    if not classes:
        holds = ", ".join(path.name for path in loose[:5]) or "nothing"
        raise UserError(
            f"{folder} has no folder for each class; it holds {holds}. "
            "Give the path of one data file, or sort the texts into folders."
        )
    contents = {path: _list_entries(path) for path in classes}
    nested = [path for path, (inner, _) in contents.items() if inner]
    if len(classes) == 1 and nested:
        return _list_texts(classes[0], labelled)  # As an archive unpacks.
    if nested:
        raise UserError(
            f"{nested[0]} holds folders, so it is not a class. Give the folder whose "
            f"own folders are the classes, such as {nested[0]}."
        )
    if loose:
        notify(f"{folder}: skipped {len(loose)} file(s) outside the class folders.")
    return [path for _, texts in contents.values() for path in texts]


def _list_entries(folder: Path) -> tuple[list[Path], list[Path]]:
    """The folders and the files that a person put in `folder`."""
    try:
        entries = sorted(
            path
            for path in folder.iterdir()
            if not path.name.startswith(".") and path.name.lower() not in SYSTEM_FILES
        )
    except OSError as error:
        raise UserError(f"Cannot read {folder}: {error.strerror}.") from error
    return [p for p in entries if p.is_dir()], [p for p in entries if p.is_file()]
