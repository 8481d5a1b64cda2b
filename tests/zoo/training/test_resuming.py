"""A run that is cut short loses no finished epoch, and harms no earlier run."""

import json
import resource
import signal
import subprocess
import sys

import keras
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import zoo
from tests import samples
from zoo.data.examples import Examples
from zoo.models.registry import ARCHITECTURES
from zoo.text.word_vectors import WordVectors
from zoo.training.checkpoints import Checkpoint
from zoo.training.request import fingerprint
from zoo.training.teaching import Teacher

DATA = samples.topics(200)
PROBES = samples.topics(230)[0][-30:]
FASTTEXT = {"epochs": 3, "patience": 3, "min_gain": 0, "verbose": False}


class KilledError(BaseException):
    """Like `kill -9`, nothing catches it."""


@pytest.fixture
def saves(monkeypatch):
    """Counts checkpoints, and raises `error` once `fatal` of them are written."""
    save = Checkpoint.save

    class Saves:
        count, fatal, error = 0, None, KilledError

    def counted(*arguments):
        save(*arguments)
        Saves.count += 1
        if Saves.count == Saves.fatal:
            raise Saves.error

    monkeypatch.setattr(Checkpoint, "save", counted)
    return Saves


def checkpoints(out):
    return list(out.glob("resume-*"))


def history(out):
    return json.loads((out / "metrics.json").read_text())["history"]


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_resumed_run_ends_as_an_unbroken_one(shelf, saves, tmp_path, architecture):
    data, unbroken = samples.topics(400), shelf.model(architecture)
    saves.fatal = 2
    with pytest.raises(KilledError):
        shelf.train(architecture, data, out=tmp_path)
    resumed = shelf.train(architecture, data, out=tmp_path, resume=True)
    assert_allclose(resumed.predict(PROBES), unbroken.predict(PROBES), atol=1e-5)
    assert_allclose(history(tmp_path)["loss"], unbroken.history.history["loss"], 1e-4)
    assert not checkpoints(tmp_path)


@pytest.mark.parametrize("fatal", [3, 4, 6])
def test_no_epoch_is_run_twice_even_in_the_refit(saves, tmp_path, fatal):
    unbroken = zoo.train(DATA, out=tmp_path / "unbroken", **FASTTEXT)
    assert saves.count == 6
    saves.count, saves.fatal = 0, fatal
    with pytest.raises(KilledError):
        zoo.train(DATA, out=tmp_path, **FASTTEXT)
    resumed = zoo.train(DATA, out=tmp_path, resume=True, **FASTTEXT)
    assert saves.count == 6
    assert_allclose(resumed.predict(PROBES), unbroken.predict(PROBES), atol=1e-6)


def test_the_best_epoch_survives_worse_ones(saves, tmp_path):
    shuffled = DATA[0], list(np.random.default_rng(0).permutation(DATA[1]))
    settings = FASTTEXT | {"epochs": 6, "patience": 6, "min_gain": 0.5, "refit": False}
    unbroken = zoo.train(shuffled, **settings)
    saves.fatal = 4
    with pytest.raises(KilledError):
        zoo.train(shuffled, out=tmp_path, **settings)
    resumed = zoo.train(shuffled, out=tmp_path, resume=True, **settings)
    assert json.loads((tmp_path / "metrics.json").read_text())["best_epoch"] == 1
    assert_allclose(resumed.get_weights()[0], unbroken.get_weights()[0], atol=1e-6)


def test_ctrl_c_leaves_a_model_and_can_be_resumed(saves, tmp_path):
    saves.fatal, saves.error = 1, KeyboardInterrupt
    zoo.train(DATA, out=tmp_path, **FASTTEXT)
    assert len(history(tmp_path)["loss"]) == 1
    zoo.train(DATA, out=tmp_path, resume=True, **FASTTEXT)
    assert len(history(tmp_path)["loss"]) == 3


def test_auto_does_not_train_a_finished_rung_again(saves, tmp_path):
    settings = {"preset": str(tmp_path), "verbose": False}  # Not a checkpoint.
    zoo.train(DATA, "auto", out=tmp_path / "unbroken", **settings)
    whole, saves.count = saves.count, 0
    saves.fatal = whole - 1
    with pytest.raises(KilledError):
        zoo.train(DATA, "auto", out=tmp_path / "run", **settings)
    zoo.train(DATA, "auto", out=tmp_path / "run", resume=True, **settings)
    assert saves.count == whole


def test_resuming_needs_the_same_run_and_a_sound_checkpoint(saves, tmp_path):
    saves.fatal = 1
    with pytest.raises(KilledError):
        zoo.train(DATA, out=tmp_path, **FASTTEXT)
    for data, changes in [(DATA, {"seed": 1}), (samples.topics(199), {})]:
        with pytest.raises(zoo.UserError, match="other data or settings"):
            zoo.train(data, out=tmp_path, resume=True, **FASTTEXT | changes)
    (file,) = checkpoints(tmp_path)
    file.write_bytes(file.read_bytes()[:-100])
    with pytest.raises(zoo.UserError, match="damaged"):
        zoo.train(DATA, out=tmp_path, resume=True, **FASTTEXT)
    zoo.train(DATA, out=tmp_path, **FASTTEXT)
    assert len(history(tmp_path)["loss"]) == 3


def test_resume_may_always_be_given(saves, tmp_path):
    first = zoo.train(DATA, out=tmp_path, resume=True, **FASTTEXT)
    saves.count = 0
    again = zoo.train(DATA, out=tmp_path, resume=True, **FASTTEXT)
    assert saves.count == 0
    assert_allclose(again.predict(PROBES), first.predict(PROBES), atol=1e-6)
    assert again.history.history == first.history.history
    others = {"seed": 1, "time_limit": 600, "multi_label": True, "test": DATA}
    for name, value in others.items():
        with pytest.raises(zoo.UserError, match="already holds a trained model"):
            zoo.train(DATA, out=tmp_path, resume=True, **FASTTEXT, **{name: value})


def test_ctrl_c_before_the_first_checkpoint_can_be_resumed(monkeypatch, tmp_path):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "save", interrupt)
        zoo.train(DATA, out=tmp_path, **FASTTEXT)
    zoo.train(DATA, out=tmp_path, resume=True, **FASTTEXT)
    assert len(history(tmp_path)["loss"]) == 3


def test_the_time_already_spent_counts(saves, tmp_path):
    saves.fatal = 1
    with pytest.raises(KilledError):
        zoo.train(DATA, out=tmp_path, **FASTTEXT)
    zoo.train(DATA, out=tmp_path, resume=True, time_limit=1e-3, **FASTTEXT)
    assert len(history(tmp_path)["loss"]) == 1


def test_a_fingerprint_follows_the_contents_of_files_and_teachers(shelf, tmp_path):
    path, digests = tmp_path / "vectors.txt", []
    for line in ("word 1 2", "word 2 1"):
        path.write_text(line)
        table = WordVectors(["word"], np.array([line.split()[1:]], "float32"))
        for settings in ({"vectors": path}, {"vectors": table}, {"preset": tmp_path}):
            digests.append(fingerprint(settings))
    examples = Examples(DATA[0])
    for unlabelled in (Examples(["one"]), Examples(["two"])):
        teacher = Teacher(shelf.model("fasttext"), unlabelled)
        digests.append(fingerprint({"teacher": teacher.summary(examples)}))
    assert len(set(digests)) == len(digests)


def test_what_callbacks_do_to_an_epoch_is_resumed_too(saves, tmp_path):
    class HalveThenStop(keras.callbacks.Callback):
        def on_epoch_end(self, epoch, logs=None):
            self.model.optimizer.learning_rate *= 0.5
            self.model.stop_training |= epoch == 1

    settings = FASTTEXT | {"callbacks": [HalveThenStop()]}
    unbroken = zoo.train(DATA, **settings)
    for fatal in (1, 2):
        saves.count, saves.fatal, out = 0, fatal, tmp_path / str(fatal)
        with pytest.raises(KilledError):
            zoo.train(DATA, out=out, **settings)
        resumed = zoo.train(DATA, out=out, resume=True, **settings)
        assert_allclose(history(out)["loss"], unbroken.history.history["loss"], 1e-5)
        assert_allclose(resumed.predict(PROBES), unbroken.predict(PROBES), atol=1e-6)


def test_a_users_own_checkpoints_are_left_alone(tmp_path):
    theirs = keras.callbacks.ModelCheckpoint(tmp_path / "checkpoint" / "{epoch}.keras")
    zoo.train(DATA, out=tmp_path, callbacks=[theirs], **FASTTEXT)
    assert len(list((tmp_path / "checkpoint").iterdir())) == 3


def test_kill_9_and_resume_from_the_command_line(command, tmp_path):
    data, out = tmp_path / "data.csv", tmp_path / "run"
    pd.DataFrame({"text": DATA[0], "label": DATA[1]}).to_csv(data, index=False)
    arguments = ["train", data, "--out", out, "--epochs", "40", "--set", "patience=40"]
    arguments += ["--set", "refit=false"]
    with subprocess.Popen(
        [sys.executable, "-m", "zoo", *arguments], stderr=subprocess.PIPE, text=True
    ) as process:
        next(line for line in process.stderr if line.startswith("Epoch 2 "))
        process.kill()
    assert process.returncode == -signal.SIGKILL
    resumed = command(*arguments, "--resume")
    assert resumed.status == 0
    assert "Resuming after epoch" in resumed.err
    assert "Epoch 2 " not in resumed.err
    assert len(history(out)["loss"]) == 40


@pytest.mark.parametrize("room", [10, 20_000], ids=["no log", "no checkpoint"])
def test_a_full_disk_leaves_the_earlier_run_whole(tmp_path, capsys, room):
    expected = zoo.train(DATA, out=tmp_path, **FASTTEXT).predict(PROBES)
    metrics = (tmp_path / "metrics.json").read_bytes()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        with pytest.raises(zoo.UserError, match="disk full"):
            zoo.train(DATA, out=tmp_path, overwrite=True, seed=1, **FASTTEXT)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (tmp_path / "metrics.json").read_bytes() == metrics
    kept = keras.models.load_model(tmp_path / "model.keras")
    assert_allclose(kept.predict(PROBES), expected, atol=1e-6)
