"""`report.html`: how a run went, and how far to trust its model."""

import os
from typing import Any

from zoo.evaluation.charts import coverage_curve, learning_curves, reliability_curve
from zoo.evaluation.explanation import FEWEST_PASSES, weigh_words
from zoo.evaluation.pages import write_page
from zoo.evaluation.review import Mistake, Review
from zoo.evaluation.shading import Piece, excerpt, shade_words
from zoo.models.classifier import TextClassifier

_MISTAKES = 10
# A browser is slow to lay out a longer table.
_MOST_LABELS = 1_000
_EXCERPT_CHARACTERS = 500
# What one mistake may cost: variants scored, and their characters in all.
_MOST_PASSES = 48
_MOST_CHARACTERS = 100_000


def _shaded(model: TextClassifier, mistake: Mistake) -> list[list[Piece]]:
    affordable = _MOST_CHARACTERS // max(sum(map(len, mistake.texts)), 1)
    passes = min(max(affordable, FEWEST_PASSES), _MOST_PASSES)
    words = weigh_words(model, mistake.texts, mistake.given, passes)
    inputs = shade_words(mistake.texts, words)
    return [excerpt(pieces, _EXCERPT_CHARACTERS) for pieces in inputs]


def write_report(
    path: str | os.PathLike[str],
    model: TextClassifier,
    metrics: dict[str, Any],
    review: Review | None,
) -> None:
    """Write the page for what `metrics.json` holds, and held-out texts if any."""
    charts = learning_curves(metrics["history"], metrics["best_epoch"])
    mistakes = []
    if review:
        charts += filter(None, [reliability_curve(review), coverage_curve(review)])
        mistakes = [(x, _shaded(model, x)) for x in review.mistakes(_MISTAKES)]
    write_page(
        path,
        "report.html",
        info=model.info,
        metrics=metrics,
        review=review,
        charts=charts,
        mistakes=mistakes,
        most_labels=_MOST_LABELS,
    )
