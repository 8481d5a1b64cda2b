import json

import keras
import pytest

import zoo
from tests import samples
from zoo.training.search import Footprint

DATA = samples.topics(200)


@pytest.fixture
def preset(shelf):
    return shelf.builder_settings("bert")["preset"]


def test_the_command_shows_what_it_tried_and_keeps_a_good_model(
    command, preset, tmp_path
):
    data = tmp_path / "data.tsv"
    rows = (f"{text}\t{label}\n" for text, label in zip(*DATA, strict=True))
    data.write_text("text\tlabel\n" + "".join(rows), "utf-8")
    out = tmp_path / "run"
    result = command("train", data, "--model", "auto", "--preset", preset, "--out", out)
    assert result.status == 0, result.err
    assert result.err.count(" MB") >= 3
    assert result.err.count("kept") == 1
    assert (
        json.loads((out / "metrics.json").read_text())["validation"]["accuracy"] > 0.9
    )


def test_a_model_past_the_size_limit_is_never_kept(tmp_path):
    def footprint(model, examples):
        return Footprint(100 if model.info.architecture == "textcnn" else 10**7, 0.0)

    missing = tmp_path / "no-checkpoint"
    missing.mkdir()
    model = zoo.train(DATA, "auto", max_size="1MB", preset=missing, footprint=footprint)
    assert model.info.architecture == "textcnn"


def test_when_nothing_fits_it_says_so(preset):
    with pytest.raises(zoo.UserError, match="No model fits in 1,000 bytes"):
        zoo.train(DATA, "auto", max_size=1000, preset=preset, time_limit=0.001)


def test_ctrl_c_keeps_the_best_so_far(preset):
    starts = []

    def interrupt_the_second(logs):
        starts.append(logs)
        if len(starts) == 2:
            raise KeyboardInterrupt

    stop = keras.callbacks.LambdaCallback(on_train_begin=interrupt_the_second)
    model = zoo.train(DATA, "auto", preset=preset, callbacks=[stop])
    assert len(starts) == 2
    assert model.labels[model.predict(["ban pizza"]).argmax()] == "food"


@pytest.mark.parametrize("setting", [{"epochs": 2}, {"validation_split": 0}])
def test_settings_that_defeat_the_search_are_refused(setting):
    with pytest.raises(zoo.UserError, match="auto"):
        zoo.train(DATA, "auto", **setting)
