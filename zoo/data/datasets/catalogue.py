"""Reading a set that tensorflow-datasets' own builders make."""

import difflib
import re

import numpy as np
import tensorflow_datasets as tfds

from zoo.console import notify
from zoo.data.datasets.download import DownloadError
from zoo.data.datasets.preparation import cache_folder, prepare
from zoo.data.datasets.table import DATASETS
from zoo.data.examples import Examples
from zoo.errors import UserError

_IDENTIFIER = re.compile(r"(.*_)?(u?id|idx)", re.I)
_BATCH_ROWS = 4096


def check_split(name: str, split: str, splits: list[str]) -> None:
    if split not in splits:
        raise UserError(f"{name} has no split {split!r}. It has {', '.join(splits)}.")


def load_from_catalogue(name: str, split: str) -> Examples:
    """A split's labelled rows, downloaded first if need be."""
    builder = _find_builder(name)
    text_keys, label_key = _choose_features(name, builder.info)
    try:
        prepare(builder, progress=True)
    except Exception as error:  # Each builder fails in ways of its own.
        raise DownloadError(str(error).strip()) from error
    check_split(name, split, list(builder.info.splits))

    features = builder.info.features
    # GLUE's builders shuffle the rows, but number them.
    numbered = "idx" in features and features["idx"].shape == ()
    columns = _read_columns(
        builder, split, [*text_keys, label_key, *["idx"] * numbered]
    )
    multi_label = isinstance(features[label_key], tfds.features.Sequence)
    classes = [ids if multi_label else [ids] for ids in columns[label_key]]
    names = features[label_key].names
    texts, *pairs = ([text.decode() for text in columns[key]] for key in text_keys)
    examples = Examples(
        texts,
        [tuple(names[each] for each in ids) for ids in classes],
        pairs[0] if pairs else None,
        multi_label=multi_label,
    )
    order = np.argsort(columns["idx"]).tolist() if numbered else range(len(examples))
    labelled = [row for row in order if -1 not in classes[row]]
    if not labelled:
        raise UserError(f"The {split} split of {name} has no labels. Choose another.")
    if unlabelled := len(examples) - len(labelled):
        notify(f"{name}: left out {unlabelled:,} unlabelled rows of {split}.")
    return examples.take(labelled)


def _find_builder(name: str) -> tfds.core.DatasetBuilder:
    try:
        if tfds.core.naming.parse_builder_name_kwargs(name)[0].namespace:
            raise ValueError("Community sets would fetch and run others' code.")
        return tfds.builder(name, data_dir=cache_folder())
    except (ValueError, AssertionError, TypeError) as error:
        close = difflib.get_close_matches(name, DATASETS, n=1)
        cure = f"Did you mean {close[0]}?" if close else "See docs/datasets.md."
        raise UserError(
            f"{name!r} names no data set here or in tensorflow-datasets. {cure}"
        ) from error


def _choose_features(name: str, info: tfds.core.DatasetInfo) -> tuple[list[str], str]:
    """The keys of the one or two texts, and the key of the label."""
    is_dict = isinstance(info.features, tfds.features.FeaturesDict)
    features = dict(info.features.items()) if is_dict else {}
    texts = [
        key
        for key, feature in features.items()
        if isinstance(feature, tfds.features.Text) and not _IDENTIFIER.fullmatch(key)
    ]
    labels = [key for key, feature in features.items() if _is_label(feature)]
    supervised = info.supervised_keys or ()
    texts = [key for key in texts if key in supervised] or texts
    labels = [key for key in labels if key in (*supervised, "label")] or labels
    if len(texts) not in (1, 2) or len(labels) != 1:
        raise UserError(
            f"{name} needs one or two text features and one class label; it has "
            f"{', '.join(features) or 'none'}. Write the ones you want to a CSV file."
        )
    # By name, since a prepared set does not keep the order of its features.
    return sorted(texts, key=lambda key: (key == "hypothesis", key)), labels[0]


def _is_label(feature: tfds.features.FeatureConnector) -> bool:
    if isinstance(feature, tfds.features.Sequence):
        feature = feature.feature
    return isinstance(feature, tfds.features.ClassLabel)


def _read_columns(
    builder: tfds.core.DatasetBuilder, split: str, keys: list[str]
) -> dict[str, list]:
    dataset = builder.as_dataset(
        split,
        decoders=tfds.decode.PartialDecoding(set(keys)),
        read_config=tfds.ReadConfig(try_autocache=False),
    )
    columns: dict[str, list] = {key: [] for key in keys}
    for batch in dataset.ragged_batch(_BATCH_ROWS):
        for key, values in batch.items():
            is_ragged = hasattr(values, "to_list")
            columns[key] += values.to_list() if is_ragged else values.numpy().tolist()
    return columns
