"""The report's charts, as the points and ticks that `chart.html` draws."""

import dataclasses
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from zoo.evaluation.calibration import ranked
from zoo.evaluation.metrics import reliability
from zoo.evaluation.review import Review

_MOST_POINTS = 200


class Axis(NamedTuple):
    """A title, round ticks from one end to the other, and their format."""

    title: str
    ticks: list[float]
    style: str

    @classmethod
    def around(
        cls, title: str, values: Iterable[float], style: str = "g", finest: float = 1e-4
    ) -> Axis:
        """At most about five steps, none under `finest`, that cover `values`."""
        finite = [value for value in values if math.isfinite(value)] or [0.0]
        low, high = min(finite), max(finite)
        rough = max((high - low) / 5, finest)
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(n * power for n in (1, 2, 5, 10) if n * power >= rough)
        last = math.ceil(high / step - 1e-6)
        first = min(math.floor(low / step + 1e-6), last - 1)
        return cls(title, [n * step for n in range(first, last + 1)], style)

    def place(self, value: float) -> float:
        """From 0 at the first tick to 1 at the last."""
        return (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])


class Point(NamedTuple):
    """A point of a line; one with a `radius` is drawn as a dot, with `tip` on hover."""

    x: float
    y: float
    radius: float = 0
    tip: str = ""


@dataclasses.dataclass(frozen=True)
class Chart:
    """Named lines, and a dashed `guide` between two points."""

    title: str
    caption: str
    x: Axis
    y: Axis
    lines: dict[str, list[Point]]
    guide: Sequence[Point] = ()


def _share_axis(title: str, values: Iterable[float] = (0, 1)) -> Axis:
    return Axis.around(title, values, ".0%", finest=0.01)


def _upright(x: float, axis: Axis) -> list[Point]:
    return [Point(x, axis.ticks[0]), Point(x, axis.ticks[-1])]


def learning_curves(
    history: Mapping[str, Sequence[float]], best_epoch: int
) -> list[Chart]:
    """Loss and accuracy by epoch, as far as `history` has them."""
    charts = []
    for quantity in ("loss", "accuracy"):
        keys = {"validation": f"val_{quantity}", "training": quantity}
        lines = {
            name: [
                Point(epoch, value, 2.5, f"epoch {epoch}: {value:.4f}")
                for epoch, value in enumerate(history[key], 1)
                if math.isfinite(value)
            ]
            for name, key in keys.items()
            if key in history
        }
        points = [point for line in lines.values() for point in line]
        if not points:
            continue
        values = [point.y for point in points]
        is_loss = quantity == "loss"
        y = Axis.around("", [0, *values]) if is_loss else _share_axis("", values)
        x = Axis.around("epoch", [best_epoch, *(p.x for p in points)], finest=1)
        caption = f"The dashed line is the epoch kept, {best_epoch}."
        if is_loss and "validation" in lines:
            caption += " Validation loss is after calibration."
        guide = _upright(best_epoch, y)
        charts.append(Chart(quantity.capitalize(), caption, x, y, lines, guide))
    return charts


def reliability_curve(review: Review) -> Chart:
    """How often the top label is right, against its score."""
    probabilities = review.probabilities
    right = review.truth[np.arange(len(probabilities)), probabilities.argmax(axis=1)]
    counts, scores, accuracies = reliability(probabilities.max(axis=1), right)
    radii = 2 + 6 * np.sqrt(counts / counts.max())
    points = [
        Point(x, y, radius, f"{count:,} texts, mean score {x:.2f}: {y:.1%} right")
        for x, y, radius, count in zip(scores, accuracies, radii, counts, strict=True)
    ]
    return Chart(
        "Reliability",
        "On the dashed line, a score of 0.8 is right 80% of the time. "
        "Larger dots hold more texts.",
        Axis.around("score of the top label", (0, 1)),
        _share_axis("right"),
        {review.split: points},
        [Point(0, 0), Point(1, 1)],
    )


def coverage_curve(review: Review) -> Chart | None:
    """How often answers are right as lower scores are let through, if any is given."""
    rows, columns = review.given.nonzero()
    if not len(rows):
        return None
    scores = review.probabilities[rows, columns]
    levels, taken, right = ranked(scores, review.truth[rows, columns])
    coverage, accuracy = taken / len(rows), right / taken
    # Every point is the mean of all before it, so the first few are mostly noise.
    shown = np.unique(np.searchsorted(coverage, np.linspace(0.02, 1, _MOST_POINTS)))
    tip = "score from {:.2f}: {:.0%} kept, {:.1%} right".format
    points = [
        Point(coverage[i], accuracy[i], 1.2, tip(levels[i], coverage[i], accuracy[i]))
        for i in shown
    ]
    unit = "labels given" if review.info.multi_label else "texts"
    y = _share_axis("right", [1, *accuracy[shown]])
    caption, guide = "Leaving out low scores trades coverage for accuracy.", []
    min_score = review.info.min_score
    if min_score is not None and (passing := np.sum(levels >= np.float32(min_score))):
        kept, precision = coverage[passing - 1], accuracy[passing - 1]
        caption = (
            f"At the dashed line, a minimum score of {min_score:.3f} keeps "
            f"{kept:.1%} of the {unit}, and {precision:.1%} of those are right."
        )
        guide = _upright(kept, y)
    x = _share_axis(f"share of {unit} kept")
    return Chart("Accuracy against coverage", caption, x, y, {"": points}, guide)
