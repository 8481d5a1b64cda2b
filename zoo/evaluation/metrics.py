"""Scores of a model's probabilities against true labels."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from zoo.console import notify
from zoo.data.examples import Examples
from zoo.evaluation.blocks import row_blocks
from zoo.model_info import ModelInfo
from zoo.predictor import count_cut, report_cut

CALIBRATION_BINS = 15


def label_places(
    labels: Sequence[tuple[str, ...]], names: Sequence[str]
) -> tuple[np.ndarray, np.ndarray]:
    """The rows and columns at which `label_matrix` is true."""
    column = {name: index for index, name in enumerate(names)}
    rows = np.repeat(np.arange(len(labels)), [len(row) for row in labels])
    columns = np.array([column.get(x, -1) for row in labels for x in row], "int64")
    return rows[columns >= 0], columns[columns >= 0]


def label_matrix(labels: Sequence[tuple[str, ...]], names: Sequence[str]) -> np.ndarray:
    """`[texts, names]` booleans; labels outside `names` are left out."""
    matrix = np.zeros((len(labels), len(names)), bool)
    matrix[label_places(labels, names)] = True
    return matrix


def reliability(scores: np.ndarray, correct: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each equal-width bin's count, mean score and accuracy; empty bins are skipped."""
    bins = np.minimum((scores * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    counts = np.bincount(bins)
    used = counts > 0
    totals = (np.bincount(bins, values)[used] for values in (scores, correct))
    return counts[used], *(total / counts[used] for total in totals)


def _ratio(part: Any, whole: Any) -> Any:
    return part / np.maximum(whole, 1)


def measure(
    info: ModelInfo, probabilities: np.ndarray, labels: Sequence[tuple[str, ...]]
) -> dict[str, Any]:
    """What `zoo evaluate` prints.

    A true label that the model lacks counts as missed. For a multi-label model,
    `accuracy` asks for exactly the right set. Calibration is that of the top label.
    """
    unknown = Counter(x for row in labels for x in row)
    for name in info.labels:
        unknown.pop(name, None)
    hits, taken, support = np.zeros((3, len(info.labels) + len(unknown)), int)
    known = slice(len(info.labels))
    support[known.stop :] = list(unknown.values())
    top_right, exact = np.zeros((2, len(labels)), bool)
    for rows in row_blocks(*probabilities.shape):
        block, truth = probabilities[rows], label_matrix(labels[rows], info.labels)
        given = info.decide(block)
        hits[known] += (truth & given).sum(axis=0)
        taken[known] += given.sum(axis=0)
        support[known] += truth.sum(axis=0)
        top_right[rows] = truth[np.arange(len(block)), block.argmax(axis=1)]
        all_known = truth.sum(axis=1) == [len(set(row)) for row in labels[rows]]
        exact[rows] = (truth == given).all(axis=1) & all_known
    f1 = _ratio(2 * hits, taken + support)
    present = np.flatnonzero(taken + support)

    counts, mean_scores, accuracies = reliability(probabilities.max(axis=1), top_right)
    gap = np.average(np.abs(mean_scores - accuracies), weights=counts)
    names = [*info.labels, *unknown]
    return {
        "examples": len(labels),
        "accuracy": float(exact.mean()),
        "macro_f1": float(f1[present].mean()) if len(present) else 0.0,
        "micro_f1": float(_ratio(2 * hits.sum(), taken.sum() + support.sum())),
        "precision_at_1": float(top_right.mean()),
        "calibration_error": float(gap),
        "unknown_labels": dict(unknown),
        "per_label": {
            names[i]: {
                "precision": float(_ratio(hits[i], taken[i])),
                "recall": float(_ratio(hits[i], support[i])),
                "f1": float(f1[i]),
                "examples": int(support[i]),
            }
            for i in present
        },
    }


def measure_and_report(
    info: ModelInfo, probabilities: np.ndarray, examples: Examples
) -> dict[str, Any]:
    """`measure`, telling the user of cut texts and unknown labels."""
    assert examples.labels is not None
    metrics = measure(info, probabilities, examples.labels)
    report_cut(count_cut(examples, info.max_bytes), info.max_bytes)
    if unknown := metrics["unknown_labels"]:
        names = ", ".join(map(repr, list(unknown)[:5])) + ", ..." * (len(unknown) > 5)
        notify(f"The model lacks these labels, which count as missed: {names}")
    return metrics
