"""The sensitivity of TextCNN to each setting: Zhang and Wallace 2015."""

import dataclasses
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from recipes.harness.recipe import GLOVE, WORD2VEC, Outcome, Recipe, Settings, Variant
from recipes.papers import kim

if TYPE_CHECKING:
    from recipes.harness.job import Job

PAPER = dataclasses.replace(
    kim.PAPER,
    title="TextCNN's sensitivity (Zhang and Wallace 2015)",
    source="Published scores are from <https://arxiv.org/abs/1510.03820>: the "
    "non-static baseline, and the best single region size, 7.",
    settings={**kim.PAPER.settings, "variant": "non-static", "vectors": WORD2VEC},
    departures=[
        "Those of TextCNN apply. Norm limits are under inverted dropout.",
        "One seed is one 10-fold cross-validation; the paper repeats it many times.",
        "A cell is the value that is best on validation data (for `widths`, the best "
        "single width); the paper compares test folds.",
        "The activations are ReLU and tanh, and pooling is always 1-max.",
    ],
)


def _each(name: str, *values: Any) -> dict[str, Settings]:
    return {str(value).lower(): {name: value} for value in values}


FACTORS: Mapping[str, Mapping[str, Settings]] = {
    "baseline": {"baseline": {}},
    "widths": _each("widths", *range(1, 11)),
    "feature-maps": _each("feature_maps", 10, 50, 100, 200, 400, 600, 1000),
    "activation": _each("activation", "relu", "tanh"),
    "dropout": _each("dropout", 0.0, 0.1, 0.3, 0.5, 0.7, 0.9),
    "norm-limit": _each("max_norm", 0.5, 1.5, 3, 5, 10, None),
    "vectors": {
        "word2vec": {},
        "glove": {"vectors": GLOVE},
        "one-hot": {"variant": "one-hot", "vectors": None},
    },
}


def widths_near(best: int) -> dict[str, Settings]:
    """The best single width with its neighbours, and with copies of itself."""
    low = max(best - 1, 1)
    groups = [(low, low + 1, low + 2), (best, best + 1, best + 2), (best,) * 3]
    return {"-".join(map(str, widths)): {"widths": widths} for widths in groups}


def study(job: Job) -> Outcome:
    """Vary the one factor that the variant names, around Kim's settings."""
    from recipes.harness.sweep import best_on_validation, sweep, write_plot

    points = sweep(job, FACTORS[job.request.variant])
    best = best_on_validation(points)
    if job.request.variant == "widths":
        points |= sweep(job, widths_near(int(best)))
    write_plot(job, points)
    brief = {
        label: {key: value for key, value in point.items() if key != "settings"}
        for label, point in points.items()
    }
    return points[best] | {"chosen": best, "points": brief}


def recipe(dataset: str, **published: float) -> Recipe:
    """A variant for each factor."""
    variants = {name: Variant(dataset, published.get(name)) for name in FACTORS}
    return Recipe(PAPER, variants, study, seeds=[0])
