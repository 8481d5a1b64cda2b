"""A file that is not a sound model gets one message, and nothing in it is run."""

import json
import shutil
import zipfile

import keras
import pytest
import tensorflow as tf

import export
from zoo import model_info

every_artifact = pytest.mark.parametrize(
    "kind", ["keras_file", "saved_model", "tflite"]
)


@pytest.fixture
def assert_refused(command, tmp_path):
    """Asserts that each command that opens `path` stops with `mention`."""
    data, out = tmp_path / "data.csv", tmp_path / "out.tflite"
    data.write_text("text,label\nsoup,food\ngoal,sport\n")

    def check(path, mention):
        lines = {"predict": [data], "evaluate": [data], "export": ["--out", out]}
        for name, arguments in lines.items():
            result = command(name, path, *arguments)
            assert (result.status, result.out) == (2, "")
            assert mention in result.err and len(result.err.splitlines()) == 1

    return check


@every_artifact
@pytest.mark.parametrize("harm", ["cut", "overwritten"])
def test_damaged_weights(shelf, assert_refused, tmp_path, kind, harm):
    source = getattr(shelf, kind)("fasttext")
    copy = shutil.copytree if source.is_dir() else shutil.copy
    path = copy(source, tmp_path / source.name)
    file = next(path.glob("variables/*.data*")) if path.is_dir() else path
    data = file.read_bytes()
    middle = len(data) // 2
    rest = b"" if harm == "cut" else b"\x01" * 64 + data[middle + 64 :]
    file.write_bytes(data[:middle] + rest)
    assert_refused(path, f"{path} is damaged")


@every_artifact
def test_a_foreign_model(assert_refused, tmp_path, kind):
    module = tf.Module()
    module.double = tf.function(lambda x: 2 * x, input_signature=[tf.TensorSpec([1])])
    path = tmp_path / {"keras_file": "a.keras", "tflite": "a.tflite"}.get(kind, "a")
    if kind == "keras_file":
        keras.Sequential([keras.Input((1,)), keras.layers.Dense(2)]).save(path)
    elif kind == "saved_model":
        tf.saved_model.save(module, str(path))
    else:
        graphs = [module.double.get_concrete_function()]
        converter = tf.lite.TFLiteConverter.from_concrete_functions(graphs, module)
        path.write_bytes(converter.convert())
    assert_refused(path, "not a keras-text-zoo model")


@every_artifact
def test_a_newer_format(shelf, assert_refused, monkeypatch, kind):
    path = getattr(shelf, kind)("fasttext")
    monkeypatch.setattr(model_info, "FORMAT_VERSION", 0)
    monkeypatch.setattr(model_info, "KERAS_FORMAT_VERSION", 0)
    assert_refused(path, "Upgrade")


def test_an_export_is_not_exported_again(shelf, command, tmp_path):
    result = command("export", shelf.tflite("fasttext"), "--out", tmp_path / "a.tflite")
    assert result.status == 2 and "model.keras" in result.err


def test_a_tflite_without_a_checksum_opens(shelf, tmp_path):
    data = shelf.tflite("fasttext").read_bytes()
    (tmp_path / "a.tflite").write_bytes(data[: data.rindex(b"zoo crc")])
    assert export.load(tmp_path / "a.tflite").info == shelf.model("fasttext").info


def lambda_layer(mark):
    layer = keras.layers.Lambda(lambda x, path=str(mark): open(path, "w") and x)  # noqa: PTH123, SIM115
    return keras.saving.serialize_keras_object(layer)


def foreign_class(mark):
    (mark.parent / "planted.py").write_text(f"open({str(mark)!r}, 'w')\nclass A: ...")
    return {"module": "planted", "class_name": "A", "config": {}}


def foreign_function(mark):
    return foreign_class(mark) | {"class_name": "function", "config": "A"}


@pytest.mark.parametrize("part", [None, "output_layer"])
@pytest.mark.parametrize("payload", [lambda_layer, foreign_class, foreign_function])
def test_no_code_in_a_keras_file_runs(
    shelf, command, tmp_path, monkeypatch, part, payload
):
    monkeypatch.syspath_prepend(tmp_path)
    mark, path = tmp_path / "ran", tmp_path / "planted.keras"
    with (
        zipfile.ZipFile(shelf.keras_file("fasttext")) as source,
        zipfile.ZipFile(path, "w") as planted,
    ):
        config = json.loads(source.read("config.json"))
        (config["config"][part] if part else config).clear()
        (config["config"][part] if part else config).update(payload(mark))
        planted.writestr("config.json", json.dumps(config))
        for name in set(source.namelist()) - {"config.json"}:
            planted.writestr(name, source.read(name))
    result = command("predict", path, stdin="soup\n")
    assert result.status == 2 and "not a keras-text-zoo model" in result.err
    assert not mark.exists()
