"""What TensorBoard shows of a finished run, beside the curves of Keras's callback."""

import shutil
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
from tensorboard.plugins import projector
from tensorboard.plugins.hparams import api as hp

from zoo.evaluation.review import Review
from zoo.models.classifier import TextClassifier
from zoo.text.learned_vectors import learned_vectors

SUMMARY = "summary"
# The first two are Keras's. Anything else under `logs/` is the user's.
_FOLDERS = ("train", "validation", SUMMARY)
_SCORES = ("accuracy", "macro_f1", "micro_f1", "calibration_error")
_MISTAKES = 50
_PROJECTOR_WORDS = 5_000


def set_logs_aside(logs: Path, aside: Path) -> None:
    """Move an earlier run's logs out of `logs`, where they would join a new run's."""
    earlier = [logs / name for name in _FOLDERS if (logs / name).is_dir()]
    # Logs with no summary are of a failed run; those of the last good one are kept.
    if aside.exists() and logs / SUMMARY not in earlier:
        for folder in earlier:
            shutil.rmtree(folder)
    elif earlier:
        shutil.rmtree(aside, ignore_errors=True)
        aside.mkdir()
        for folder in earlier:
            shutil.move(folder, aside)


def _preformatted(lines: Iterable[str]) -> bytes:
    """A Markdown code block, in which users' text is neither Markdown nor HTML."""
    parts = "\n".join(lines).replace("\0", " ").splitlines()
    return "".join(f"    {part}\n" for part in parts).encode("utf-8", "replace")


def _confusion_lines(review: Review) -> Iterator[str]:
    labels, counts = review.matrix()
    width = len(str(max(len(labels), *map(max, counts)))) + 1

    def cells(values: Iterable[Any]) -> str:
        return "".join(f"{value or '.':>{width}}" for value in values)

    shown = f"{len(labels)} of {len(review.labels):,} labels"
    yield f"Rows are true labels, and columns the labels given: {shown}."
    # Columns go by number, since twenty names do not fit across a page.
    yield "    " + cells(range(1, len(labels) + 1))
    for number, (label, row) in enumerate(zip(labels, counts, strict=True), 1):
        yield f"{number:>2} |{cells(row)}  {label}"


def _mistake_lines(review: Review) -> Iterator[str]:
    mistakes = review.mistakes(_MISTAKES)
    yield f"The most confident mistakes: {len(mistakes)}."
    for texts, true, given, score in mistakes:
        yield f"\ngiven {given} at {score:.3f}, labelled {', '.join(true) or 'nothing'}"
        for text in texts:
            yield textwrap.indent(textwrap.fill(text, 88, max_lines=6), "  ")


def _write_projector(folder: Path, model: TextClassifier) -> None:
    """The vectors of the vocabulary's first words, which are its commonest."""
    learned = learned_vectors(model, _PROJECTOR_WORDS)
    if learned is None or not learned.words:
        return
    words, vectors = learned.words, learned.vectors
    np.savetxt(folder / "vectors.tsv", vectors, "%.4g", "\t")
    # A blank line would be skipped, and shift every later word.
    lines = (word if word.split() == [word] else ascii(word) for word in words)
    (folder / "words.tsv").write_text("\n".join(lines) + "\n", "utf-8", "replace")
    config = projector.ProjectorConfig()
    config.embeddings.add(
        tensor_name="words",
        tensor_path="vectors.tsv",
        tensor_shape=vectors.shape,
        metadata_path="words.tsv",
    )
    projector.visualize_embeddings(str(folder), config)


def write_summary(
    folder: Path,
    trial: str,
    model: TextClassifier,
    metrics: dict[str, Any],
    review: Review | None,
) -> None:
    """Write settings and scores for HParams, confusions, mistakes and the projector."""
    settings = {"model": metrics["model"], **metrics["settings"]}
    scores = {
        f"{split}/{name}": metrics[split][name]
        for split in ("validation", "test")
        for name in _SCORES
        if metrics[split]
    }
    step = metrics["best_epoch"] - 1  # Keras counts epochs from 0.
    writer = tf.summary.create_file_writer(str(folder))
    with writer.as_default(step):
        hp.hparams(
            {
                name: value if isinstance(value, int | float) else str(value)
                for name, value in settings.items()
            },
            # By default, runs with equal settings on different data would be merged.
            trial_id=trial,
        )
        for name, value in (scores | {"seconds": metrics["seconds"]}).items():
            tf.summary.scalar(name, value)
        if review:
            for name, lines in (
                ("confusion", _confusion_lines),
                ("mistakes", _mistake_lines),
            ):
                tf.summary.text(f"{review.split}/{name}", _preformatted(lines(review)))
    writer.close()
    _write_projector(folder, model)
