"""An export appears whole and checked, or not at all."""

import contextlib
import shutil

import keras
import numpy as np
import pytest

import export
import zoo
from export.parity import ParityError
from export.runners import TFLiteRunner
from tests import samples


def contents(folder):
    return {p: p.is_file() and p.read_bytes() for p in folder.rglob("*")}


@pytest.mark.parametrize("has_earlier", [False, True])
@pytest.mark.parametrize("kind", ["tflite", "saved_model"])
def test_a_failed_check_changes_nothing(
    shelf, tmp_path, monkeypatch, kind, has_earlier
):
    model, path = shelf.model("fasttext"), tmp_path / "out"
    if has_earlier:
        earlier = getattr(shelf, kind)("fasttext", "tags")
        (shutil.copytree if earlier.is_dir() else shutil.copy)(earlier, path)
    before, predict = contents(tmp_path), type(model).predict
    monkeypatch.setattr(type(model), "predict", lambda *a: predict(*a) + 1e-3)
    with pytest.raises(ParityError, match="nothing was written"):
        getattr(export, f"to_{kind}")(model, path)
    assert contents(tmp_path) == before


@contextlib.contextmanager
def files_limited_to(size):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("kind", ["tflite", "saved_model"])
def test_a_full_disk_changes_nothing(shelf, tmp_path, kind):
    model, earlier = shelf.model("fasttext"), getattr(shelf, kind)("fasttext", "tags")
    path = (shutil.copytree if earlier.is_dir() else shutil.copy)(
        earlier, tmp_path / "out"
    )
    before = contents(tmp_path)
    with pytest.raises(OSError, match="was not written"), files_limited_to(50_000):
        getattr(export, f"to_{kind}")(model, path)
    assert contents(tmp_path) == before


def test_a_saved_model_replaces_an_earlier_one(shelf, tmp_path):
    path = shutil.copytree(shelf.saved_model("fasttext", "tags"), tmp_path / "out")
    export.to_saved_model(shelf.model("fasttext"), path)
    assert export.load(path).info == shelf.model("fasttext").info
    assert list(tmp_path.iterdir()) == [path]


def test_a_saved_model_never_replaces_other_files(shelf, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(zoo.UserError, match="not a SavedModel"):
        export.to_saved_model(shelf.model("fasttext"), tmp_path)
    assert contents(tmp_path) == {tmp_path / "notes.txt": b"mine"}


def test_an_unknown_quantization_is_refused(shelf, tmp_path):
    with pytest.raises(zoo.UserError, match="int8"):
        export.to_tflite(shelf.model("fasttext"), tmp_path / "a.tflite", "int4")


@pytest.mark.parametrize("writer", ["to_tflite", "to_saved_model"])
def test_other_keras_models_are_refused(tmp_path, writer):
    model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(2)])
    with pytest.raises(zoo.UserError, match="zoo.train"):
        getattr(export, writer)(model, tmp_path / "out")
    assert contents(tmp_path) == {}


def test_workers_share_out_a_long_list_in_order(shelf):
    path, texts = shelf.tflite("textcnn"), samples.topics(301)[0]
    alone, shared = (TFLiteRunner(path, workers=n).predict(texts) for n in (1, 3))
    assert np.array_equal(shared, alone)
