"""The folder that a training run leaves."""

import contextlib
import importlib.metadata
import json
import os
import platform
import shutil
from pathlib import Path
from typing import Any

from zoo.atomic import atomic_path
from zoo.console import notify
from zoo.data.examples import Examples
from zoo.errors import UserError
from zoo.evaluation.metrics import measure, measure_and_report
from zoo.evaluation.report import write_report
from zoo.evaluation.review import Review
from zoo.predictor import predict_examples
from zoo.training.checkpoints import Checkpoint
from zoo.training.exhaustion import exhaustion_explained
from zoo.training.replicas import is_chief
from zoo.training.request import Request
from zoo.training.tensorboard_logs import SUMMARY, set_logs_aside, write_summary
from zoo.training.trainer import Run

_PACKAGES = ("keras-text-zoo", "tensorflow", "keras")
_EARLIER_LOGS = "logs.previous"


def _metrics_of(out: Path, fingerprint: str) -> dict[str, Any]:
    """What `out` records, if its model is from a run with this fingerprint."""
    try:
        metrics = json.loads((out / "metrics.json").read_bytes())
        is_same = metrics["request"]["fingerprint"] == fingerprint
    except OSError, ValueError, KeyError, TypeError:
        return {}
    return metrics if is_same and (out / "model.keras").exists() else {}


def finished_history(out: Path, request: Request) -> dict[str, list[float]] | None:
    """The history of the run that was asked for, if `out` holds the whole of it."""
    metrics = _metrics_of(out, request.fingerprint)
    is_whole = metrics and not metrics["interrupted"]
    is_same = is_whole and metrics["request"] == request._asdict()
    return metrics["history"] if is_same else None


def claim_folder(out: Path, request: str, overwrite: bool, resume: bool) -> Checkpoint:
    """Make `out` ready for a run, before any time is spent on training."""
    checkpoint = Checkpoint(out, request, resume)
    earlier = checkpoint.requests() if resume else set()
    if request in earlier:
        return checkpoint
    if earlier and not overwrite:
        raise UserError(
            f"The unfinished run in {out} has other data or settings. Give the same "
            "ones to resume it, or --overwrite to start again."
        )
    may_replace = overwrite or (resume and _metrics_of(out, request).get("interrupted"))
    if (out / "model.keras").exists() and not may_replace:
        raise UserError(
            f"{out} already holds a trained model. Choose another folder, or give "
            "--overwrite (overwrite=True in Python)."
        )
    if resume:
        notify(f"{out} has no finished epoch to resume from, so this is a new start.")
    elif checkpoint.files():
        notify(
            f"{out} holds an unfinished run, which this one replaces after its first "
            "epoch. To continue it instead, stop now and give --resume."
        )
    if is_chief():
        (out / "logs").mkdir(parents=True, exist_ok=True)
        set_logs_aside(out / "logs", out / _EARLIER_LOGS)
    return checkpoint


def environment() -> dict[str, Any]:
    """The versions and hardware that a result came from."""
    return {
        "python": platform.python_version(),
        **{name: importlib.metadata.version(name) for name in _PACKAGES},
        "system": f"{platform.system()} {platform.machine()}",
        "cores": os.cpu_count(),
    }


def _assess(run: Run, test: Examples | None) -> tuple[dict[str, Any], Review | None]:
    """What `metrics.json` holds, and the test answers, or else the validation ones."""
    info, review = run.model.info, None
    metrics: dict[str, Any] = {"model": info.architecture}
    metrics["validation"] = metrics["test"] = None
    if run.validation.labels:
        answers = run.validation_probabilities
        scores = metrics["validation"] = measure(info, answers, run.validation.labels)
        review = Review("validation", info, run.validation, answers, scores)
    if test:
        answers = predict_examples(run.model, test)
        scores = metrics["test"] = measure_and_report(info, answers, test)
        review = Review("test", info, test, answers, scores)
    metrics |= {
        "min_score": info.min_score,
        "best_epoch": run.best_epoch,
        "interrupted": run.interrupted,
        "seconds": round(run.seconds, 2),
        "history": run.history,
        "settings": run.settings.flat(),
        "environment": environment(),
    }
    return metrics, review


@exhaustion_explained()
def write_run(
    run: Run, out: Path, test: Examples | None = None, request: Request | None = None
) -> dict[str, Any]:
    """Write the model, `metrics.json`, the report and the logs; return the metrics.

    An earlier run's files are replaced only once all the new ones are written.
    """
    model_path = out / "model.keras"
    replacing = model_path.exists()
    with contextlib.ExitStack() as drafts:

        def draft(path: Path) -> Path:
            return drafts.enter_context(atomic_path(path))

        # With nothing to protect, the model is kept even if a later step fails.
        run.model.save(draft(model_path) if replacing else model_path)
        metrics, review = _assess(run, test)
        metrics["request"] = request and request._asdict()
        text = json.dumps(metrics, indent=2, ensure_ascii=False, default=str)
        draft(out / "metrics.json").write_text(text + "\n", "utf-8")
        write_report(draft(out / "report.html"), run.model, metrics, review)
        summary = draft(out / "logs" / SUMMARY)
        write_summary(summary, str(out), run.model, metrics, review)
    if replacing:
        shutil.rmtree(out / _EARLIER_LOGS, ignore_errors=True)
    return metrics
