"""Running a tensorflow-datasets builder, quietly and away from Google's servers."""

import contextlib
import io
import os
from pathlib import Path

import tensorflow_datasets as tfds

from zoo.errors import UserError


def cache_folder() -> Path:
    """`TFDS_DATA_DIR`, or else tensorflow-datasets' default."""
    folder = Path(tfds.core.constants.get_default_data_dir()).expanduser()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(
            f"Cannot keep data sets in {folder}: {error.strerror}. "
            "Set TFDS_DATA_DIR to a folder that you can write to."
        ) from error
    return folder


def prepare(builder: tfds.core.DatasetBuilder, progress: bool) -> None:
    """Write the builder's rows to the cache, unless they are there."""
    # TensorFlow would otherwise ask whether it runs on Google Compute Engine.
    os.environ.setdefault("NO_GCE_CHECK", "true")
    tfds.display_progress_bar(progress)
    config = tfds.download.DownloadConfig(try_download_gcs=False)
    # It reports on standard output, which is kept for results.
    with contextlib.redirect_stdout(io.StringIO()):
        builder.download_and_prepare(download_config=config)
