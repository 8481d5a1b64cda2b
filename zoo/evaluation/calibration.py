"""Fitting scores to validation data: temperature, thresholds and abstention."""

from typing import NamedTuple

import numpy as np
from scipy import optimize, special

TARGET_PRECISION = 0.95
# A label with fewer validation positives takes the shared threshold.
_FEWEST_FOR_OWN_THRESHOLD = 30
_SCALES = (0.02, 50.0)


class Scaling(NamedTuple):
    """`logits * scale + shift`, and the mean cross-entropy that results."""

    scale: float
    shift: np.ndarray
    loss: float


def fit_scaling(
    logits: np.ndarray, truth: np.ndarray, multi_label: bool, label_weights: np.ndarray
) -> Scaling:
    """The scaling of `[texts, labels]` logits that best predicts boolean `truth`.

    Training with `label_weights` adds up to their logarithm to the logits; the shift
    takes back as much of that as the data shows. Targets are softened as in Platt
    scaling, so a small set with no mistakes does not lead to certainty.
    """
    texts, classes = truth.shape
    bias = np.log(label_weights).astype("float32")
    if multi_label:
        shifts = np.stack([-bias, np.ones_like(bias)])
        hits, misses = truth.sum(), (~truth).sum()
        targets = np.where(truth, (hits + 1) / (hits + 2), 1 / (misses + 2))
    else:
        shifts = -bias[None]
        doubt = 1 / (texts + 2)
        targets = np.where(truth, 1 - doubt, doubt / (classes - 1))
    targets = targets.astype("float32")

    def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        scale, *amounts = parameters.astype("float32")
        scaled = logits * scale + amounts @ shifts
        if multi_label:
            total = (np.logaddexp(0, scaled) - targets * scaled).sum(dtype="float64")
            errors = special.expit(scaled) - targets
        else:
            scaled = special.log_softmax(scaled, axis=1)
            total = -(targets * scaled).sum(dtype="float64")
            errors = np.exp(scaled) - targets
        # Not `vdot`: BLAS's threads would go on spinning against TensorFlow's.
        gradient = np.r_[(errors * logits).sum(), shifts @ errors.sum(axis=0)]
        return total / texts, gradient.astype("float64") / texts

    start = [1.0, 1.0, 0.0][: 1 + len(shifts)]
    bounds = [_SCALES, (0, 2), (-20, 20)][: len(start)]
    best = optimize.minimize(
        loss_and_gradient, start, jac=True, bounds=bounds, tol=1e-5
    )
    return Scaling(float(best.x[0]), best.x[1:] @ shifts, float(best.fun))


def ranked(scores: np.ndarray, correct: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each distinct score, falling, with the number taken and right from it up."""
    order = np.argsort(-scores, kind="stable")
    scores = scores[order]
    last = np.flatnonzero(np.diff(scores, append=-np.inf))
    return scores[last], last + 1, np.cumsum(correct[order])[last]


def _best_f1_threshold(scores: np.ndarray, truth: np.ndarray) -> float:
    if not truth.any():
        return 0.5
    levels, taken, right = ranked(scores, truth)
    best = int(np.argmax(right / (taken + truth.sum())))
    return float(levels[best : best + 2].mean())


def fit_thresholds(probabilities: np.ndarray, truth: np.ndarray) -> list[float]:
    """Each label's threshold of best F1; rare labels share that of best micro-F1."""
    shared = _best_f1_threshold(probabilities.ravel(), truth.ravel())
    return [
        _best_f1_threshold(scores, present)
        if present.sum() >= _FEWEST_FOR_OWN_THRESHOLD
        else shared
        for scores, present in zip(probabilities.T, truth.T, strict=True)
    ]


def fit_min_score(scores: np.ndarray, correct: np.ndarray) -> float | None:
    """The lowest score from which answers reach `TARGET_PRECISION`, if any does."""
    levels, taken, right = ranked(scores, correct)
    reaching = levels[right >= TARGET_PRECISION * taken]
    return float(reaching[-1]) if len(reaching) else None
