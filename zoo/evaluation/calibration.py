"""Fitting scores to validation data: temperature, thresholds and abstention."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

TARGET_PRECISION = 0.95
# A label with fewer validation positives takes the shared threshold.
_FEWEST_FOR_OWN_THRESHOLD = 30
# Each one's start and bounds. All but the first two are for multi-label tasks.
_PARAMETERS = (
    (1.0, (0.02, 50.0)),  # Scale.
    (1.0, (0.0, 2.0)),  # The share of the label weights' bias to take back.
    (0.0, (-20.0, 20.0)),  # Shift.
    (0.2, (0.0, 0.9)),  # Bend.
    (-2.0, (-10.0, 5.0)),  # Knee.
    (0.0, (0.0, 0.6)),  # Rivalry.
)


class Scaling(NamedTuple):
    """The weights of a `Calibration`, and the mean cross-entropy that results."""

    scale: float
    shift: np.ndarray
    curve: np.ndarray
    loss: float

    def apply(self, logits: np.ndarray) -> np.ndarray:
        """The calibrated logits."""
        curved = _curved(logits, self.curve)[0] if len(self.curve) else logits
        return curved * self.scale + self.shift


def _softplus(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Its value and its slope; several times as fast as `logaddexp` and `expit`."""
    value = np.maximum(x, 0) + np.log(1 + np.exp(-np.abs(x)))
    return value, np.exp(x - value)


def _curved(logits: np.ndarray, curve: np.ndarray) -> tuple[np.ndarray, Callable]:
    """Logits after a curve, and a function from their gradient to the curve's."""
    bend, knee, rivalry = curve.astype("float32")
    excess, slope = _softplus(logits - knee)
    bent = logits - bend * excess
    tops = np.arange(len(bent)), bent.argmax(axis=1)

    def gradient(upstream: np.ndarray) -> np.ndarray:
        totals = upstream.sum(axis=1)
        upstream[tops] -= rivalry * totals
        parts = (-upstream * excess, upstream * slope * bend, -totals * bent[tops])
        return np.array([part.sum() for part in parts])

    return bent - rivalry * bent[tops][:, None], gradient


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
        scale, amounts, curve = np.split(parameters.astype("float32"), parts)
        if multi_label:
            curved, curve_gradient = _curved(logits, curve)
            scaled = curved * scale + amounts @ shifts
            losses, probabilities = _softplus(scaled)
            total = (losses - targets * scaled).sum(dtype="float64")
            errors = probabilities - targets
            of_curve = curve_gradient(errors * scale)
        else:
            curved, of_curve = logits, []
            scaled = special.log_softmax(logits * scale + amounts @ shifts, axis=1)
            total = -(targets * scaled).sum(dtype="float64")
            errors = np.exp(scaled) - targets
        # Not `vdot`: BLAS's threads would go on spinning against TensorFlow's.
        gradient = np.r_[(errors * curved).sum(), shifts @ errors.sum(axis=0), of_curve]
        return total / texts, gradient.astype("float64") / texts

    parts = [1, 1 + len(shifts)]
    starts, bounds = zip(*_PARAMETERS[: None if multi_label else 2], strict=True)
    best = optimize.minimize(
        loss_and_gradient, starts, jac=True, bounds=bounds, tol=1e-5
    )
    (scale,), amounts, curve = np.split(best.x, parts)
    return Scaling(float(scale), amounts @ shifts, curve, float(best.fun))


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
