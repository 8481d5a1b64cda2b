"""Files that a release wrote must open, and score the same, in every later one."""

import json
import re
import zipfile
from pathlib import Path

import keras
import numpy as np
import pytest
from numpy.testing import assert_allclose

import export
from zoo.model_info import KERAS_FORMAT_VERSION
from zoo.models.registry import ARCHITECTURES

HERE = Path(__file__).parent
FORMATS = {
    path.parent: json.loads(path.read_bytes())
    for path in sorted(HERE.glob("format-*/expected.json"))
}
every_file = pytest.mark.parametrize(
    "path",
    [folder / name for folder in FORMATS for name in FORMATS[folder]["files"]],
    ids=lambda path: path.relative_to(HERE).as_posix(),
)


@every_file
def test_opens_and_gives_its_scores(path):
    released = FORMATS[path.parent]
    expected = released["files"][path.name]
    if path.suffix == ".keras":
        model = keras.models.load_model(path, safe_mode=True)
    else:
        model = export.load(path)
    assert json.loads(model.info.to_json()).items() >= expected["info"].items()
    scores = model.predict({x: released["inputs"][x] for x in model.info.inputs})
    assert_allclose(scores, expected["probabilities"], atol=2e-5)
    labels = np.array(model.info.labels)
    given = [labels[row].tolist() for row in model.info.decide(scores)]
    # Empty and unknown texts tie, and rounding may break a tie either way.
    runner_up, best = np.sort(scores)[:, -2:].T
    clear = np.flatnonzero(best - runner_up > 1e-3)
    assert len(clear) >= 3
    assert [given[row] for row in clear] == [expected["labels"][row] for row in clear]


@every_file
def test_holds_no_path_of_the_machine_that_made_it(path):
    parts = [path.read_bytes()]
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            parts = [archive.read(name) for name in archive.namelist()]
    for part in parts:
        assert not re.findall(rb"/(?:home|root|tmp|work|Users)/|site-packages", part)


def test_each_architecture_has_a_file_unless_it_is_newer_than_the_format():
    released = FORMATS[HERE / f"format-{KERAS_FORMAT_VERSION}"]
    files = (file for each in FORMATS.values() for file in each["files"].values())
    with_files = {file["info"]["architecture"] for file in files}
    assert set(released["architectures"]) <= with_files <= set(ARCHITECTURES)
