"""Folds, resuming and the choice between candidates, over a stand-in trainer."""

import functools
import json
from types import SimpleNamespace

import numpy as np
import pytest

from recipes.harness import trial
from recipes.harness.job import Job, Request
from recipes.harness.protocols import cross_validation, deal_folds, fixed_split
from recipes.harness.recipe import Recipe, Variant
from recipes.papers import joulin
from tests import samples
from zoo.data.examples import Examples
from zoo.errors import UserError
from zoo.model_info import ModelInfo

INFO = ModelInfo(
    architecture="fasttext",
    labels=samples.LABELS,
    multi_label=False,
    thresholds=None,
    min_score=None,
    inputs=["text"],
    max_bytes=1024,
)


def always(label, count):
    return np.tile(np.equal(samples.LABELS, label).astype(float), (count, 1))


@pytest.fixture
def trainer(offline, monkeypatch):
    """Its models always say food; only at a rate of 2 is that right on validation."""
    log = SimpleNamespace(calls=[], kept=[], interrupt_at=None)

    def fit(train, architecture, settings, validation, log_dir):
        log.calls.append(SimpleNamespace(train=train, validation=validation))
        truth = "food" if settings.get("learning_rate") == 2 else "sport"
        return SimpleNamespace(
            model=SimpleNamespace(
                info=INFO, predict=lambda x: always("food", len(x["text"]))
            ),
            settings=SimpleNamespace(flat=lambda: dict(settings)),
            validation=Examples(["text"], [(truth,)]),
            validation_probabilities=always("food", 1),
            best_epoch=1,
            seconds=1.0,
            interrupted=len(log.calls) == log.interrupt_at,
        )

    monkeypatch.setattr(trial, "fit_classifier", fit)
    monkeypatch.setattr(trial, "write_run", lambda run, *_: log.kept.append(run))
    return log


@pytest.fixture
def job(tmp_path):
    def make(protocol=cross_validation, dataset="mr", **changes):
        recipe = Recipe(joulin.PAPER, {"only": Variant(dataset, 88.8)}, protocol)
        return Job(
            recipe, Request("name", "only", 0, False, changes, None), tmp_path / "run"
        )

    return make


def test_folds_cover_every_row_once_and_follow_the_seed():
    folds = deal_folds(103, 10, seed=0)
    assert sorted(np.concatenate(folds)) == list(range(103))
    assert {len(fold) for fold in folds} == {10, 11}
    assert folds[0].tolist() == deal_folds(103, 10, seed=0)[0].tolist()
    assert folds[0].tolist() != deal_folds(103, 10, seed=1)[0].tolist()


def test_each_fold_keeps_its_rows_predictions_and_score(trainer, job):
    run = job()
    result, examples = run.run(False), run.load("train")
    assert len(trainer.calls) == 10 and len(trainer.kept) == 1
    for number, call in enumerate(trainer.calls, 1):
        fold = json.loads((run.out / f"trials/fold-{number}.json").read_text())
        test = examples.take(fold["test_rows"])
        assert sorted(test.texts + call.train.texts) == sorted(examples.texts)
        assert fold["predictions"] == ["food"] * 6
        assert fold["scores"]["accuracy"] == test.labels.count(("food",)) / 6
    assert result["scores"]["accuracy"] == pytest.approx(1 / 3)
    assert "88.8" in run.summary(result)


def test_an_interrupted_fold_is_the_first_to_run_again(trainer, job):
    trainer.interrupt_at = 4
    with pytest.raises(KeyboardInterrupt):
        job().run(False)
    assert not (job().out / "result.json").exists()
    result = job().run(False)
    assert len(trainer.calls) == 4 + 7 and result["seconds"] == 10
    assert trainer.calls[3].train == trainer.calls[4].train


def test_other_settings_never_reuse_folds(trainer, job):
    job().run(False)
    with pytest.raises(UserError, match="--overwrite"):
        job(epochs=2).run(False)
    assert job(epochs=2).run(True)["settings"]["epochs"] == 2
    assert len(trainer.calls) == 20


def test_other_data_never_reuses_folds(trainer, job):
    job().run(False)
    again = job()
    again.load("train").texts[0] += " changed"
    again.run(False)
    assert len(trainer.calls) == 20


def test_the_rate_is_chosen_on_validation_and_its_model_is_kept(trainer, job):
    protocol = functools.partial(fixed_split, learning_rates=(1, 2, 3))
    run = job(protocol, "sst2")
    assert run.run(False)["settings"]["learning_rate"] == 2
    assert trainer.kept[-1].settings.flat()["learning_rate"] == 2
    assert trainer.calls[0].train == run.load("phrases")
    assert trainer.calls[0].validation == run.load("validation")


def test_a_split_that_is_scored_is_hidden_from_the_trainer(trainer, job):
    job(functools.partial(fixed_split, scored_on="validation"), "glue/cola").run(False)
    assert trainer.calls[0].validation is None


def test_a_run_on_partial_data_is_not_set_beside_the_paper(trainer, job, monkeypatch):
    monkeypatch.setattr("recipes.harness.job.is_partial", lambda name: True)
    run = job(fixed_split, "ag_news")
    line = run.summary(run.run(False))
    assert "partial" in line and "88.8" not in line


def test_matthews_and_one_labels_f1():
    examples = Examples([""] * 4, [("food",)] * 2 + [("sport",)] * 2)
    answers = np.r_[always("food", 3), always("sport", 1)]
    scores = trial.score(["matthews", "f1_food"], INFO, answers, examples)
    assert scores == pytest.approx({"matthews": 2 / 12**0.5, "f1_food": 0.8})
