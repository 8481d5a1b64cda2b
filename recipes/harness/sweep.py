"""Cross-validating each value of one setting, with a plot and TensorBoard's HParams."""

import shutil
from collections.abc import Mapping

import jinja2
import tensorflow as tf
from scipy.stats import sem
from tensorboard.plugins.hparams import api as hp

from recipes.harness.job import Job
from recipes.harness.protocols import cross_validation
from recipes.harness.recipe import Outcome, Settings
from zoo.atomic import atomic_path
from zoo.evaluation.charts import Axis

_PACKAGES = ("recipes.harness", "zoo.evaluation")
_TEMPLATES = jinja2.Environment(
    loader=jinja2.ChoiceLoader([jinja2.PackageLoader(name) for name in _PACKAGES]),
    autoescape=True,
)


def _log_hparams(job: Job, label: str, point: Outcome, names: Settings) -> None:
    folder = job.out / "logs" / "hparams" / label
    shutil.rmtree(folder, ignore_errors=True)
    values = {name: str(point["settings"][name]) for name in names if name != "vectors"}
    writer = tf.summary.create_file_writer(str(folder))
    with writer.as_default(0):
        hp.hparams(values | {job.request.variant: label}, trial_id=str(folder))
        for split, key in (("validation", "validation"), ("test", "scores")):
            for name, value in point[key].items():
                tf.summary.scalar(f"{split}/{name}", value)
    writer.close()


def sweep(job: Job, values: Mapping[str, Settings]) -> dict[str, Outcome]:
    """Each labelled value's cross-validation, on the same folds."""
    points = {}
    for label in job.several(list(values)):
        points[label] = cross_validation(
            job, settings=values[label], prefix=f"{label}/"
        )
        _log_hparams(job, label, points[label], values[label])
    return points


def best_on_validation(points: Mapping[str, Outcome]) -> str:
    """The label of the point to choose; the test folds have no say."""
    return max(points, key=lambda x: points[x]["validation"].get("accuracy", 0.0))


def _standard_error(scores: list[float]) -> float:
    return float(sem(scores)) if scores[1:] else 0.0


def write_plot(job: Job, points: Mapping[str, Outcome]) -> None:
    """Write `sensitivity.html`: each point's accuracy and its standard error."""
    rows = [
        (label, point["scores"]["accuracy"], _standard_error(point["folds"]))
        for label, point in points.items()
    ]
    ends = [mean + side * error for _, mean, error in rows for side in (-1, 1)]
    page = _TEMPLATES.get_template("sweep.html").render(
        title=f"{job.request.recipe}: {job.request.variant}",
        rows=rows,
        axis=Axis.around("accuracy", ends, finest=1e-3),
        chosen=best_on_validation(points),
    )
    with atomic_path(job.out / "sensitivity.html") as draft:
        draft.write_text(page, "utf-8")
