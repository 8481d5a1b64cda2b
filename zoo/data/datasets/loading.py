"""Choosing between a local copy and a download, and checking what it holds."""

from pathlib import Path, PurePath

from zoo.console import notify
from zoo.data.datasets.builder import BadCopyError, KerasTextZoo
from zoo.data.datasets.catalogue import check_split, load_from_catalogue
from zoo.data.datasets.download import DownloadError, fetch
from zoo.data.datasets.files import find_files, is_archive, local_folder, matches
from zoo.data.datasets.preparation import cache_folder
from zoo.data.datasets.table import DATASETS
from zoo.data.examples import Examples
from zoo.errors import UserError


def load_dataset(name: str, split: str = "train") -> Examples:
    """A split of a named set, from `ZOO_DATA` if it is there, or else downloaded.

    Args:
        name: A key of `DATASETS`, or a name in tensorflow-datasets' catalogue.
        split: `train`, `validation` or `test`, as the set has them; SST also
            has `phrases`.
    """
    if name not in DATASETS:
        try:
            return load_from_catalogue(name, split)
        except DownloadError as error:
            raise UserError(
                f"Could not download {name}: {error}\nTry again, or put a copy "
                f"prepared by tensorflow-datasets in {cache_folder()}."
            ) from error
    dataset = DATASETS[name]
    check_split(name, split, list(dataset.splits))
    if folder := local_folder(dataset.folder):
        return _load_local(name, split, folder)
    try:
        if dataset.downloads:
            return _load_download(name, split)
        return _check_whole(name, split, load_from_catalogue(name, split))
    except (DownloadError, BadCopyError) as error:
        urls = [f"{each.url} (as {each.name})" for each in dataset.downloads]
        files = " and ".join(urls or dataset.splits[split].patterns)
        raise UserError(
            f"Could not download {name}: {error}.\nTry again, or set ZOO_DATA to a "
            f"folder and put a copy of {files} in $ZOO_DATA/{dataset.folder}."
        ) from error


def is_partial(name: str) -> bool:
    """Whether the copy in use lacks rows, so that no paper's score compares.

    Only a copy under `ZOO_DATA` can; nothing is downloaded to answer.
    """
    if name not in DATASETS or not (folder := local_folder(DATASETS[name].folder)):
        return False
    try:
        return any(
            _prepare_local(name, split, folder).rows < details.rows
            for split, details in DATASETS[name].splits.items()
            if split != "phrases"  # They are cut from train, and slow to prepare.
        )
    except BadCopyError:
        return True


def _prepare_local(name: str, split: str, folder: Path) -> KerasTextZoo:
    paths = find_files(folder, DATASETS[name].splits[split].patterns)
    return KerasTextZoo.prepared(name, split, paths)


def _load_local(name: str, split: str, folder: Path) -> Examples:
    expected = DATASETS[name].splits[split].rows
    try:
        examples = _prepare_local(name, split, folder).examples()
        if len(examples) >= expected:
            return _check_whole(name, split, examples)
    except BadCopyError as error:
        raise UserError(
            f"Could not read the {split} split of {name} from {folder}: {error}. "
            "Put a whole copy there, or unset ZOO_DATA to download one."
        ) from error
    notify(
        f"The copy of {name} in {folder} is partial: {len(examples):,} of "
        f"{expected:,} {split} rows. Scores on it do not compare with published ones."
    )
    return examples


def _load_download(name: str, split: str) -> Examples:
    dataset = DATASETS[name]
    patterns = dataset.splits[split].patterns
    folder = cache_folder() / "zoo" / "downloads" / dataset.folder
    paths = []
    for download in dataset.downloads:
        file = PurePath(download.name)
        if is_archive(file) or matches(file, patterns):
            paths.append(folder / file)
            fetch(download, folder / file)
    builder = None
    try:
        builder = KerasTextZoo.prepared(name, split, paths)
        return _check_whole(name, split, builder.examples())
    except BadCopyError:
        for path in paths:
            path.unlink(missing_ok=True)
        if builder:
            builder.data_dir_root.rmtree()
        raise


def _check_whole(name: str, split: str, examples: Examples) -> Examples:
    expected = DATASETS[name].splits[split].rows
    if len(examples) != expected:
        raise BadCopyError(f"it has {len(examples):,} {split} rows, not {expected:,}")
    return examples
