"""The folder that a training run leaves."""

import importlib.metadata
import json
import os
import platform
from pathlib import Path
from typing import Any

from zoo.atomic import atomic_path
from zoo.data.examples import Examples
from zoo.errors import UserError
from zoo.evaluation.metrics import evaluate_model, measure
from zoo.training.trainer import Run

_PACKAGES = ("keras-text-zoo", "tensorflow", "keras")


def claim_folder(out: str | os.PathLike[str], overwrite: bool) -> Path:
    """Make `out` ready for a run, before any time is spent on training."""
    out = Path(out)
    if (out / "model.keras").exists() and not overwrite:
        raise UserError(
            f"{out} already holds a trained model. Choose another folder, or give "
            "--overwrite (overwrite=True in Python)."
        )
    (out / "logs").mkdir(parents=True, exist_ok=True)
    return out


def environment() -> dict[str, Any]:
    """The versions and hardware that a result came from."""
    return {
        "python": platform.python_version(),
        **{name: importlib.metadata.version(name) for name in _PACKAGES},
        "system": f"{platform.system()} {platform.machine()}",
        "cores": os.cpu_count(),
    }


def write_run(run: Run, out: Path, test: Examples | None = None) -> dict[str, Any]:
    """Write `model.keras` and `metrics.json`; return what the latter holds."""
    model = run.model
    model.save(out / "model.keras")
    metrics: dict[str, Any] = {"model": model.info.architecture}
    metrics["validation"] = metrics["test"] = None
    if run.validation.labels:
        probabilities = run.validation_probabilities
        metrics["validation"] = measure(
            model.info, probabilities, run.validation.labels
        )
    if test:
        metrics["test"] = evaluate_model(model, test)
    metrics |= {
        "min_score": model.info.min_score,
        "best_epoch": run.best_epoch,
        "seconds": round(run.seconds, 2),
        "history": run.history,
        "settings": run.settings.flat(),
        "environment": environment(),
    }
    with atomic_path(out / "metrics.json") as draft:
        text = json.dumps(metrics, indent=2, ensure_ascii=False, default=str)
        draft.write_text(text + "\n", "utf-8")
    return metrics
