"""A model's size and latency as a phone would have it."""

import tempfile
from pathlib import Path

from export.runners import TFLiteRunner
from export.tflite import convert
from zoo.data.examples import Examples
from zoo.models.classifier import TextClassifier
from zoo.training.search import Footprint, seconds_a_text


def measure_footprint(model: TextClassifier, examples: Examples) -> Footprint:
    """From an int8 `.tflite`, on one thread."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.tflite")
        size = path.write_bytes(convert(model, "int8"))
        return Footprint(size, seconds_a_text(TFLiteRunner(path).predict, examples))
