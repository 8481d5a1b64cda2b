"""The papers' data sets, and any text set of tensorflow-datasets, by name."""

from zoo.data.datasets.loading import is_partial, load_dataset
from zoo.data.datasets.table import DATASETS

__all__ = ["DATASETS", "is_partial", "load_dataset"]
