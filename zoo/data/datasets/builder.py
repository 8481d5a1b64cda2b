"""The one tensorflow-datasets builder for every split in the table."""

import csv
import hashlib
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import tensorflow_datasets as tfds
from pyarrow import parquet
from tensorflow_datasets.proto import tf_example_pb2

from zoo.console import stderr
from zoo.data.datasets.download import sha256
from zoo.data.datasets.files import open_files
from zoo.data.datasets.preparation import cache_folder, prepare
from zoo.data.datasets.table import DATASETS
from zoo.data.examples import Examples

_DAMAGE = (
    EOFError,
    LookupError,
    OSError,  # Also from gzip, and from a zip file with wrong offsets.
    RuntimeError,  # From a zip file that claims a password or an unknown method.
    ValueError,
    csv.Error,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
)


class BadCopyError(Exception):
    """The files do not hold the split."""


class _ParquetWriter:
    """Writes a shard as tensorflow-datasets 4.9.10 means to; its own drops rows."""

    file_format = tfds.core.FileFormat.PARQUET

    def write(self, path: str, examples: Iterable[tuple[int, bytes]]) -> None:
        records = pa.array((record for _, record in examples), pa.binary())
        parquet.write_table(pa.table({"data": records}), str(path))


class KerasTextZoo(tfds.core.GeneratorBasedBuilder, skip_registration=True):  # type: ignore[call-arg]
    """One split of one set, cached under a hash of the files it is read from."""

    VERSION = tfds.core.Version("1.0.0")
    url_infos = None  # The checksums are in the table.

    def __init__(self, name: str, split: str, paths: list[Path]) -> None:
        self.dataset = DATASETS[name]
        self.split = split
        self.paths = paths
        contents = "".join(path.name + sha256(path) for path in paths)
        digest = hashlib.sha256(contents.encode()).hexdigest()[:16]
        folder = cache_folder() / "zoo" / name / split / digest
        super().__init__(data_dir=folder, file_format="parquet")

    @classmethod
    def prepared(cls, name: str, split: str, paths: list[Path]) -> KerasTextZoo:
        builder = cls(name, split, paths)
        try:
            prepare(builder, progress=stderr.is_terminal)
        except OSError:
            # Of two processes preparing at once, the second cannot move its rows in.
            if not builder.data_path.exists():
                raise
        return cls(name, split, paths)

    @property
    def rows(self) -> int:
        return self.info.splits[self.split].num_examples

    def examples(self) -> Examples:
        """The rows in order, read without tf.data, which is several times slower."""
        texts, labels, pairs, facts = [], [], [], []
        shared: dict[tuple[str, ...], tuple[str, ...]] = {}
        for path in self.info.splits[self.split].filepaths:
            for record in parquet.ParquetFile(str(path)).read().column(0).to_pylist():
                row = tf_example_pb2.Example.FromString(record).features.feature
                texts.append(row["text"].bytes_list.value[0].decode())
                names = tuple(map(bytes.decode, row["labels"].bytes_list.value))
                labels.append(shared.setdefault(names, names))
                pairs.append(row["pair"].bytes_list.value[0].decode())
                facts.append(tuple(row["supporting_facts"].int64_list.value))
        return Examples(
            texts,
            labels,
            pairs if any(pairs) else None,
            facts if any(facts) else None,
            self.dataset.multi_label,
        )

    def _info(self) -> tfds.core.DatasetInfo:
        features = {
            "text": tfds.features.Text(),
            "labels": tfds.features.Tensor(shape=(None,), dtype=np.str_),
            "pair": tfds.features.Text(),
            "supporting_facts": tfds.features.Tensor(shape=(None,), dtype=np.int64),
        }
        return tfds.core.DatasetInfo(
            builder=self,
            features=tfds.features.FeaturesDict(features),
            disable_shuffling=True,
        )

    def _example_writer(self) -> _ParquetWriter:
        return _ParquetWriter()

    def _split_generators(self, dl_manager: Any) -> dict[str, Iterator]:
        return {self.split: self._generate_examples()}

    def _generate_examples(self) -> Iterator[tuple[int, dict]]:
        split = self.dataset.splits[self.split]
        count = 0
        try:
            for row in split.parse(open_files(self.paths, split.patterns)):
                yield count, row._asdict()
                count += 1
        except _DAMAGE as error:
            raise BadCopyError(
                f"it is damaged after row {count:,} ({error!r})"
            ) from error
        if not count:
            raise BadCopyError(f"it has no rows in {' or '.join(split.patterns)}")
