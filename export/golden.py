"""Texts with the scores that an export gives them, for an app's own tests."""

import json
import os
from pathlib import Path

from export.parity import probe_inputs
from export.runners import load
from export.tflite import Quantization
from zoo.atomic import atomic_path
from zoo.models.classifier import TextClassifier

# How far another runtime may stray on the same file. An int8 kernel also rounds its
# inputs, and each runtime's kernels do that a little differently.
_TOLERANCES = {"none": 1e-4, "float16": 1e-4, "int8": 0.05}


def write_golden(
    model: TextClassifier,
    artifact: str | os.PathLike[str],
    path: str | os.PathLike[str],
    quantize: Quantization = "none",
) -> Path:
    """Write JSON cases for `artifact`, an export of `model` made with `quantize`.

    The texts are made up from the model's vocabulary; none is a training text.
    """
    exported = load(artifact)
    columns = probe_inputs(model)
    cases = [
        {**{name: column[row] for name, column in columns.items()}, "scores": scores}
        for row, scores in enumerate(exported.predict(columns).tolist())
    ]
    golden = {
        "labels": exported.info.labels,
        "tolerance": _TOLERANCES[quantize],
        "cases": cases,
    }
    with atomic_path(path) as draft:
        # Escaped to ASCII, so that no editor normalises a text.
        draft.write_text(json.dumps(golden, indent=1) + "\n", "ascii")
    return Path(path)
