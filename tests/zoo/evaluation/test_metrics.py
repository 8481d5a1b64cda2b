"""Metrics against scikit-learn."""

import numpy as np
import pytest
from sklearn import metrics as reference

from zoo.evaluation.metrics import measure
from zoo.model_info import ModelInfo

NAMES = ["a", "b", "c", "d"]


def info_of(thresholds=None):
    return ModelInfo("any", NAMES, bool(thresholds), thresholds, None, ["text"], 1024)


def assert_matches(found, truth, given, names):
    assert found["accuracy"] == pytest.approx(reference.accuracy_score(truth, given))
    for average in ("macro", "micro"):
        expected = reference.f1_score(truth, given, average=average)
        assert found[f"{average}_f1"] == pytest.approx(expected)
    columns = reference.precision_recall_fscore_support(
        truth, given, average=None, zero_division=0
    )
    assert list(found["per_label"]) == names
    keys = ("precision", "recall", "f1", "examples")
    for key, column in zip(keys, columns, strict=True):
        assert [row[key] for row in found["per_label"].values()] == pytest.approx(
            column
        )


@pytest.mark.parametrize("occurring", ["abcd", "abc", "abcz"])
def test_single_label_scores(occurring):
    generator = np.random.default_rng(0)
    # The model never gives d, and does not know z.
    probabilities = np.pad(generator.dirichlet([1] * 3, 200), [(0, 0), (0, 1)])
    truth = generator.choice(list(occurring), 200).tolist()
    found = measure(info_of(), probabilities, [(label,) for label in truth])
    given = [NAMES[i] for i in probabilities.argmax(axis=1)]
    assert_matches(found, truth, given, list(occurring))
    assert found["examples"] == 200


def test_multi_label_scores_use_each_labels_threshold():
    generator, thresholds = np.random.default_rng(0), [0.2, 0.5, 0.7, 0.9]
    probabilities = generator.random((200, 4)).astype("float32")
    truth = generator.random((200, 4)) < probabilities**2
    labels = [tuple(np.array(NAMES)[row].tolist()) for row in truth]
    found = measure(info_of(thresholds), probabilities, labels)
    assert_matches(found, truth, probabilities >= thresholds, NAMES)


def test_calibration_error_weighs_15_bins_by_their_counts():
    # 0.61 and 0.66 share a bin, 0.68 is in the next, and 1 is in the last.
    scores = np.array([0.61, 0.66, 0.68, 1.0])
    probabilities = np.c_[scores, 1 - scores, np.zeros((4, 2))]
    found = measure(info_of(), probabilities, [("a",), ("b",), ("a",), ("b",)])
    assert found["calibration_error"] == pytest.approx((2 * 0.135 + 0.32 + 1) / 4)
