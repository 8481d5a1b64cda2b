"""Temperature, thresholds and the score below which a model abstains."""

import functools

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.metrics import f1_score

from zoo.evaluation.calibration import fit_min_score, fit_scaling, fit_thresholds
from zoo.layers.calibration import Calibration


@pytest.mark.parametrize("multi_label", [False, True])
@pytest.mark.parametrize("weights", [(1, 1, 1), (1, 5, 30)])
def test_scaling_undoes_overconfidence_and_class_weights(multi_label, weights):
    generator = np.random.default_rng(0)
    honest = generator.normal(0, 2, (5000, 3))
    if multi_label:
        truth = generator.random(honest.shape) < expit(honest)
    else:
        truth = generator.multinomial(1, softmax(honest, axis=1)).astype(bool)
    logits = (3 * (honest + np.log(weights))).astype("float32")
    scaling = fit_scaling(logits, truth, multi_label, np.array(weights))
    squash = expit if multi_label else functools.partial(softmax, axis=1)
    assert np.abs(squash(scaling.apply(logits)) - squash(honest)).mean() < 0.015


def test_a_curve_is_found_and_the_layer_applies_it():
    generator = np.random.default_rng(0)
    logits = generator.normal(-3, 3, (6000, 8)).astype("float32")
    bent = logits - 0.7 * np.logaddexp(0, logits + 1)
    honest = expit(1.5 * (bent - 0.3 * bent.max(axis=1, keepdims=True)) + 1)
    truth = generator.random(honest.shape) < honest
    scaling = fit_scaling(logits, truth, True, np.ones(8))
    layer = Calibration(8, True, 2, [], [])
    layer.set_weights(
        [np.array(scaling.scale), scaling.shift, np.array(0), scaling.curve]
    )
    assert np.abs(expit(layer.scaled(logits)) - honest).mean() < 0.005


def test_a_few_right_answers_do_not_lead_to_certainty():
    truth = np.eye(2, dtype=bool)[[0, 1] * 5]
    logits = truth.astype("float32")
    scaling = fit_scaling(logits, truth, False, np.ones(2))
    assert 0.8 < softmax(logits * scaling.scale, axis=1).max() < 0.95


def test_common_labels_get_their_best_threshold_and_rare_ones_share():
    generator = np.random.default_rng(0)
    scores = generator.random((400, 4)).round(2)
    truth = scores + generator.normal(0, 0.1, scores.shape) > [0.2, 0.7, 9, 9]
    truth[:3, 2] = True
    thresholds = fit_thresholds(scores, truth)

    def assert_best(scores, truth, threshold):
        best = max(f1_score(truth, scores >= level) for level in np.unique(scores))
        assert f1_score(truth, scores >= threshold) == pytest.approx(best)

    for label in (0, 1):
        assert_best(scores[:, label], truth[:, label], thresholds[label])
    assert thresholds[2] == thresholds[3]
    assert_best(scores.ravel(), truth.ravel(), thresholds[2])


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([(0.9, True)] * 19 + [(0.8, False), (0.7, False)], 0.8),
        ([(0.9, False)] + [(0.6, True)] * 19 + [(0.5, False)], 0.6),
        ([(0.9, True), (0.8, True), (0.8, False)], 0.9),
        ([(0.9, False), (0.8, True)], None),
    ],
)
def test_min_score_is_the_lowest_with_95_percent_precision(rows, expected):
    assert fit_min_score(*map(np.array, zip(*rows, strict=True))) == expected
