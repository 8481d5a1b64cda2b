"""`zoo.train`."""

import json
import random

import keras
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import zoo
from tests import samples
from zoo.models.classifier import TextClassifier
from zoo.models.registry import ARCHITECTURES

TEXTS, LABELS = samples.topics(150)
QUICK = {"epochs": 2, "refit": False}


class Snapshots(keras.callbacks.Callback):
    """Keeps each epoch's logs and weights, and can press Ctrl-C as an epoch begins."""

    def __init__(self, interrupted_epoch=None):
        super().__init__()
        self.interrupted_epoch, self.logs, self.weights = interrupted_epoch, [], []

    def on_epoch_begin(self, epoch, logs=None):
        if epoch == self.interrupted_epoch:
            self.spoil()
            raise KeyboardInterrupt

    def on_epoch_end(self, epoch, logs=None):
        self.logs.append(dict(logs))
        self.weights.append(weights_of(self.model))

    def spoil(self):
        for weight in self.model.trainable_weights:
            weight.assign(weight * 0)

    @property
    def best(self):
        return int(np.argmin([logs["val_loss"] for logs in self.logs]))


def weights_of(model):
    return np.concatenate([w.numpy().ravel() for w in model.trainable_weights])


def noisy(labels, share=0.3):
    generator = random.Random(0)
    return [
        generator.choice(labels) if generator.random() < share else x for x in labels
    ]


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_the_same_seed_gives_the_same_model(shelf, architecture):
    again = shelf.train(architecture, samples.topics(400))
    assert_allclose(weights_of(again), weights_of(shelf.model(architecture)), atol=1e-6)


def test_another_seed_gives_another_model(shelf):
    other = shelf.train("fasttext", samples.topics(400), seed=1)
    difference = other.predict(TEXTS) - shelf.model("fasttext").predict(TEXTS)
    assert np.abs(difference).max() > 1e-4


def test_stops_early_and_restores_the_best_weights(shelf):
    seen = Snapshots()
    settings = {"epochs": 40, "patience": 2, "monitor": "loss", "refit": False}
    model = shelf.train(
        "fasttext", (TEXTS, noisy(LABELS)), callbacks=[seen], **settings
    )
    assert set(seen.logs[0]) >= {"loss", "val_loss", "val_accuracy"}
    assert len(seen.logs) == seen.best + 3 < 40
    assert_array_equal(weights_of(model), seen.weights[seen.best])


def test_the_last_epoch_can_be_kept_over_a_better_one(shelf):
    seen = Snapshots()
    settings = {"epochs": 12, "patience": 2, "monitor": "last", "refit": False}
    model = shelf.train(
        "fasttext", (TEXTS, noisy(LABELS)), callbacks=[seen], **settings
    )
    assert seen.best + 3 < len(seen.logs) == 12
    assert_array_equal(weights_of(model), seen.weights[-1])


def test_a_users_early_stopping_has_the_last_word(shelf):
    seen = Snapshots()
    first_epoch = keras.callbacks.EarlyStopping(
        "loss", patience=2, mode="max", restore_best_weights=True
    )
    model = shelf.train(
        "fasttext", (TEXTS, LABELS), callbacks=[seen, first_epoch], refit=False
    )
    assert seen.best > 0
    assert_array_equal(weights_of(model), seen.weights[0])


def test_stops_at_an_accuracy_that_cannot_be_beaten(shelf):
    seen = Snapshots()
    settings = {"epochs": 40, "patience": 40, "monitor": "accuracy", "refit": False}
    shelf.train("fasttext", samples.topics(400), callbacks=[seen], **settings)
    *earlier, last = (logs["val_accuracy"] for logs in seen.logs)
    assert max(earlier, default=0) < last == 1


def test_a_refit_equals_training_on_everything_for_the_best_epochs(shelf):
    held = samples.topics(30, seed=1)
    everything = (TEXTS + held[0], LABELS + held[1])
    # One batch an epoch, so that the order of the examples does not matter.
    settings = {"batch_size": 180, "optimizer": "adam", "schedule": "constant"}
    seen = Snapshots()
    refitted = shelf.train(
        "fasttext", everything, refit=True, epochs=3, callbacks=[seen], **settings
    )
    direct = shelf.train(
        "fasttext", everything, validation_split=0, epochs=seen.best + 1, **settings
    )
    assert_allclose(weights_of(refitted), weights_of(direct), atol=1e-3)


def test_ctrl_c_keeps_the_best_epoch(shelf, capsys):
    seen = Snapshots(interrupted_epoch=2)
    model = shelf.train("fasttext", (TEXTS, LABELS), callbacks=[seen], refit=True)
    assert_array_equal(weights_of(model), seen.weights[seen.best])
    assert "Interrupted" in capsys.readouterr().err


def test_ctrl_c_during_the_refit_keeps_the_validated_model(shelf, monkeypatch):
    seen, ctrl_c, fit = Snapshots(), Snapshots(interrupted_epoch=0), TextClassifier.fit

    def interrupt_the_second(*arguments, callbacks, **options):
        added = [ctrl_c] if seen.logs else []
        return fit(*arguments, callbacks=[*callbacks, *added], **options)

    monkeypatch.setattr(TextClassifier, "fit", interrupt_the_second)
    try:
        model = shelf.train(
            "fasttext", (TEXTS, LABELS), callbacks=[seen], epochs=2, refit=True
        )
    except KeyboardInterrupt:
        pytest.fail("The trained model was lost.")
    assert ctrl_c.model is model
    assert_array_equal(weights_of(model), seen.weights[seen.best])


def test_ctrl_c_before_any_epoch_writes_no_model(shelf, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        shelf.train("fasttext", (TEXTS, LABELS), callbacks=[Snapshots(0)], out=tmp_path)
    assert not (tmp_path / "model.keras").exists()


def test_a_spent_time_limit_ends_the_first_epoch(shelf):
    seen = Snapshots()
    model = shelf.train("fasttext", (TEXTS, LABELS), callbacks=[seen], time_limit=1e-6)
    assert_array_equal([weights_of(model)], seen.weights)


def test_a_diverging_loss_names_the_learning_rate(shelf):
    with pytest.raises(zoo.UserError, match="diverged.*learning_rate"):
        shelf.train("fasttext", (TEXTS, LABELS), optimizer="sgd", learning_rate=1e20)


def test_defaults_learn_classes_of_one_and_two_examples():
    rare = {"refund my order": "lone", "reset password": "two", "lost password": "two"}
    data = (TEXTS + list(rare), LABELS + list(rare.values()))
    model = zoo.train(data, verbose=False)
    best = model.predict(list(rare)).argmax(axis=1)
    assert [model.labels[i] for i in best] == list(rare.values())


def test_defaults_learn_from_two_examples():
    model = zoo.train((["good", "bad"], ["yes", "no"]), verbose=False)
    assert model.labels == ["no", "yes"]
    assert model.predict(["bad", "good"]).argmax(axis=1).tolist() == [0, 1]


def skewed(count, seed):
    """One text in a hundred is rare. "soup" marks as many common texts as rare."""
    generator = random.Random(seed)
    kinds = [("pizza", "rare"), ("soup", "rare"), ("soup", "common")]
    rows = (kinds + [("goal", "common")] * 197) * (count // 200)
    words = samples.FILLERS[:12]
    texts = [" ".join([word, *generator.choices(words, k=5)]) for word, _ in rows]
    return texts, [label for _, label in rows]


@pytest.mark.parametrize("class_weight", [None, "balanced", {"rare": 20}], ids=str)
def test_99_to_1_is_learned_and_calibrated(class_weight):
    model = zoo.train(
        skewed(12_000, 0),
        class_weight=class_weight,
        validation_split=0.25,
        verbose=False,
    )
    texts, _ = skewed(10_000, 1)
    rare = model.predict(texts)[:, model.labels.index("rare")]
    marks = np.array([text.split()[0] for text in texts])
    assert rare.mean() == pytest.approx(0.01, abs=0.003)
    assert np.mean(rare[marks == "pizza"] > 0.5) > 0.9
    assert rare[marks == "soup"].mean() == pytest.approx(0.5, abs=0.2)
    assert model.predict(["", "zzqx vvkj"]).max() < 0.7


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_every_architecture_stays_calibrated_under_99_to_1_weights(shelf, architecture):
    settings = {"epochs": 3, "batch_size": 200, "validation_split": 0.3}
    data, (texts, _) = skewed(6000, 0), skewed(2000, 1)
    model = shelf.train(architecture, data, class_weight="balanced", **settings)
    rare = model.predict(texts)[:, model.labels.index("rare")]
    marks = np.array([text.split()[0] for text in texts])
    assert rare.mean() == pytest.approx(0.01, abs=0.005)
    assert rare[marks == "pizza"].mean() > 0.4


def test_ambiguous_texts_get_their_true_odds():
    odds, generator = {"aa": 0.15, "bb": 0.3, "cc": 0.5, "dd": 0.8}, random.Random(0)
    marks = generator.choices(list(odds), k=8000)
    texts = [
        " ".join([m, *generator.choices(samples.FILLERS[:30], k=5)]) for m in marks
    ]
    labels = ["yes" if generator.random() < odds[mark] else "no" for mark in marks]
    scores = zoo.train((texts, labels), verbose=False).predict(texts)[:, 1]
    means = [scores[np.array(marks) == mark].mean() for mark in odds]
    assert_allclose(means, list(odds.values()), atol=0.05)


def test_a_tag_is_found_by_its_name_without_being_shown_it():
    texts = [f"{word} ban" for word in samples.FILLERS[:40]]
    tags = [["home-made"] if row % 2 else ["tin_opener"] for row in range(40)]
    model = zoo.train(
        (texts, tags), multi_label=True, validation_split=0, verbose=False
    )
    assert model.predict(["home made", "tin opener"]).argmax(axis=1).tolist() == [0, 1]


def test_class_weights_scale_the_loss(shelf):
    def first_loss(class_weight):
        seen = Snapshots()
        settings = {"learning_rate": 1e-9, "epochs": 1, "validation_split": 0}
        data = (TEXTS, LABELS)
        shelf.train(
            "fasttext", data, class_weight=class_weight, callbacks=[seen], **settings
        )
        return seen.logs[0]["loss"]

    # fastText starts indifferent, and a third of the texts count four times.
    assert first_loss({"food": 4}) == pytest.approx(2 * np.log(3), abs=1e-3)


def test_the_stored_min_score_gives_95_percent_precision(shelf):
    texts, labels = samples.topics(300, seed=3)
    # Without its keyword a text can only be guessed at.
    texts[:90] = [samples.sentence(random.Random(i), []) for i in range(90)]
    model = shelf.train(
        "fasttext", (TEXTS, LABELS), validation=(texts, labels), refit=False
    )
    scores = model.predict(texts)
    right = np.array(model.labels)[scores.argmax(axis=1)] == labels
    kept = scores.max(axis=1) >= model.info.min_score - 1e-6
    assert right.mean() < 0.95 <= right[kept].mean()
    assert kept.mean() > 0.5


def test_a_run_leaves_its_model_scores_and_curves(shelf, tmp_path):
    test = samples.topics(30, seed=1)
    model = shelf.train("fasttext", (TEXTS, LABELS), out=tmp_path, test=test, **QUICK)
    metrics = json.loads((tmp_path / "metrics.json").read_text("utf-8"))
    right = np.array(model.labels)[model.predict(test[0]).argmax(axis=1)] == test[1]
    assert metrics["test"]["accuracy"] == pytest.approx(right.mean())
    assert metrics["validation"]["examples"] == 30
    assert metrics["settings"]["epochs"] == len(metrics["history"]["loss"]) == 2
    assert list((tmp_path / "logs").rglob("*tfevents*"))

    saved = (tmp_path / "model.keras").read_bytes()
    with pytest.raises(zoo.UserError, match="overwrite"):
        shelf.train("fasttext", (TEXTS, LABELS), out=tmp_path)
    assert (tmp_path / "model.keras").read_bytes() == saved


def test_cut_texts_are_counted(shelf, capsys):
    data = (["soup " * 20, "é" * 33, "x" * 64, *TEXTS], ["food"] * 3 + LABELS)
    shelf.train("fasttext", data, max_bytes=64, **QUICK)
    assert "64 bytes (the model's max_bytes): 2." in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"model": "lstm"}, "Choose from fasttext"),
        ({"embeding_dim": 8}, "Did you mean embedding_dim"),
        ({"widths": 3}, "no setting 'widths'"),
        ({"epochs": 0}, "epochs"),
        ({"batch_size": "many"}, "batch_size"),
        ({"learning_rate": float("nan")}, "learning_rate"),
        ({"validation_split": 1}, "validation_split"),
        ({"optimizer": "lion"}, "adagrad"),
        ({"seed": -1}, "seed"),
        ({"rules": "klingon"}, "default"),
        ({"character_ngrams": (5, 3)}, "character_ngrams"),
        ({"class_weight": {"fod": 2}}, "fod"),
        ({"loss": "hierarchical", "multi_label": True}, "multi-label"),
        ({"model": "textcnn", "character_ngrams": (3, 5)}, "Only fasttext"),
        ({"test": (TEXTS, LABELS)}, "out"),
    ],
)
def test_bad_settings_are_refused_by_name(arguments, message):
    with pytest.raises(zoo.UserError, match=message):
        zoo.train((TEXTS, LABELS), **arguments)


def test_one_label_is_refused():
    with pytest.raises(zoo.UserError, match="two"):
        zoo.train((["a", "b"], ["same", "same"]))
