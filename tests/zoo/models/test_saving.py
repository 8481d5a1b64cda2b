"""`model.keras` needs only `import zoo`, wherever it is opened."""

import json
import zipfile

import keras
import pytest
from numpy.testing import assert_allclose

import zoo
from tests import samples
from tests.processes import ASCII_LOCALE, run_script
from tests.samples import HARD_TEXTS, inputs_for
from tests.shelf import MODELS, takes
from zoo.layers.configurable import ConfigurableLayer

RELOAD = """
import {}, {}

def scores(path, x, again):
    model = keras.models.load_model(path)
    if again:
        model.save(job["scratch"])
        model = keras.models.load_model(job["scratch"])
    return [model.info.to_json().decode(), model.predict(x)]

result = dict()
for name, arguments in job["models"].items():
    try:
        result[name] = scores(*arguments)
    except Exception as error:
        result[name] = repr(error)[:2000]
if "data" in job:
    model = zoo.train(tuple(job["data"]), "textcnn", epochs=1, verbose=False)
    result["trained labels"] = model.labels
"""
NAMES = [f"{architecture} {task}" for architecture, task in MODELS]
PLAIN_NAMES = [name for name in NAMES if not takes(name.split()[0], "preset")]
EXTRAS = ["line separator", "checkpoint"]


@pytest.fixture(scope="module")
def saved(shelf, tmp_path_factory):
    """Each model and its file, by name."""
    folder = tmp_path_factory.mktemp("saved")
    models = {
        name: (shelf.model(*key), shelf.keras_file(*key))
        for name, key in zip(NAMES, MODELS, strict=True)
    }
    texts, labels = samples.topics(60)
    data = ([f"sumō\u2028soup {text}" for text in texts], labels)
    checkpoint = folder / "checkpoint.keras"
    model = shelf.train(
        "fasttext",
        data,
        rules=zoo.Rules(spaces=r"[\t\n]"),
        epochs=1,
        validation_split=0,
        calibrate=False,
        callbacks=[keras.callbacks.ModelCheckpoint(checkpoint)],
    )
    assert "sumō\u2028soup" in model.vectorizer.get_vocabulary()
    model.save(folder / "model.keras")
    paths = (folder / "model.keras", checkpoint)
    return models | {name: (model, p) for name, p in zip(EXTRAS, paths, strict=True)}


def reload_all(saved, names, imports, saved_again, blocked=(), **job):
    job["models"] = {
        name: [str(path), inputs_for(model, HARD_TEXTS), name in saved_again]
        for name, (model, path) in saved.items()
        if name in names
    }
    job["scratch"] = str(saved["checkpoint"][1].with_name("again.keras"))
    return run_script(RELOAD.format(*imports), job, blocked, ASCII_LOCALE)


@pytest.fixture(scope="module")
def zoo_first(saved):
    names, blocked = PLAIN_NAMES + EXTRAS, ["keras_hub", "tensorflow_text"]
    data = samples.topics(30)
    return reload_all(saved, names, ["zoo", "keras"], names, blocked, data=data)


@pytest.fixture(scope="module")
def keras_first(saved):
    return reload_all(saved, NAMES, ["keras", "zoo"], set(NAMES) - set(PLAIN_NAMES))


def assert_same_model(result, model):
    assert isinstance(result, list), result
    assert result[0] == model.info.to_json().decode()
    assert_allclose(result[1], model.predict(inputs_for(model, HARD_TEXTS)), atol=1e-6)


@pytest.mark.parametrize("name", PLAIN_NAMES + EXTRAS)
def test_survives_two_saves_in_an_ascii_locale_without_keras_hub(
    saved, zoo_first, name
):
    assert_same_model(zoo_first[name], saved[name][0])


@pytest.mark.parametrize("name", NAMES)
def test_loads_when_keras_was_imported_first(saved, keras_first, name):
    assert_same_model(keras_first[name], saved[name][0])


def test_textcnn_trains_without_keras_hub_or_tensorflow_text(zoo_first):
    assert zoo_first["trained labels"] == samples.LABELS


def test_thresholds_are_saved(shelf):
    loaded = keras.models.load_model(shelf.keras_file("fasttext", "tags"))
    assert loaded.info == shelf.model("fasttext", "tags").info


def test_a_later_format_asks_for_an_upgrade(shelf, tmp_path, command):
    path = tmp_path / "later.keras"
    with (
        zipfile.ZipFile(shelf.keras_file("fasttext")) as source,
        zipfile.ZipFile(path, "w") as later,
    ):
        config = json.loads(source.read("config.json"))
        config["config"]["format_version"] += 1
        later.writestr("config.json", json.dumps(config))
        for name in set(source.namelist()) - {"config.json"}:
            later.writestr(name, source.read(name))
    result = command("predict", path, stdin="soup\n")
    assert result.status == 2
    assert "Upgrade" in result.err


def test_a_new_layer_needs_no_constructor():
    class Plain(ConfigurableLayer):
        pass

    saved = keras.saving.serialize_keras_object(Plain(name="plain"))
    loaded = keras.saving.deserialize_keras_object(saved)
    assert (type(loaded), loaded.name) == (Plain, "plain")


def test_keras_itself_refuses_a_file_with_one_changed_weight(shelf, tmp_path):
    source = shelf.keras_file("fasttext")
    table = max(keras.models.load_model(source).get_weights(), key=lambda x: x.size)
    data = bytearray(source.read_bytes())
    data[data.index(table.tobytes()) + table.nbytes // 2] ^= 1
    (path := tmp_path / "model.keras").write_bytes(data)
    with pytest.raises(ValueError, match="fails its checksum"):
        keras.models.load_model(path)
