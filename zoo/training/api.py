"""`zoo.train`: from a file or a table to a classifier, in one call."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import keras

from zoo.console import notify
from zoo.data.reading import ReadOptions, read_examples
from zoo.errors import UserError
from zoo.models.classifier import TextClassifier
from zoo.models.registry import find_architecture
from zoo.training.callbacks import history_of
from zoo.training.preparation import count_labels
from zoo.training.replicas import distributed, is_chief, undistributed
from zoo.training.request import Request, fingerprint
from zoo.training.run_folder import claim_folder, finished_history, write_run
from zoo.training.search import FootprintOf, Search, estimate_footprint
from zoo.training.settings import check_settings
from zoo.training.teaching import Teacher
from zoo.training.trainer import fit_classifier


def train(
    data: Any,
    model: str = "fasttext",
    *,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    resume: bool = False,
    mirror: bool = False,
    test: Any = None,
    validation: Any = None,
    text: str | Sequence[str] = (),
    text_pair: str | None = None,
    label: str | None = None,
    multi_label: bool = False,
    label_separator: str = ",",
    encoding: str | None = None,
    callbacks: Sequence[keras.callbacks.Callback] = (),
    verbose: bool = True,
    teacher: Teacher | None = None,
    footprint: FootprintOf = estimate_footprint,
    **settings: Any,
) -> TextClassifier:
    """Train a classifier that takes raw text.

    Args:
        data: A path, a DataFrame, or `(texts, labels)`.
        model: An architecture's name from `zoo list`, or `"auto"` to compare several.
        out: A folder for the model, its scores and its TensorBoard logs.
        overwrite: Whether `out` may already hold a model.
        resume: Continue the unfinished run in `out` from its last finished epoch.
        mirror: Train on all of this machine's GPUs. `TF_CONFIG`, or the scope of a
            `tf.distribute` strategy, spreads the work without this.
        test: Data to score into `out`, in any form that `data` takes.
        validation: Data to stop early on, in place of a split of `data`.
        text: The text column or columns, where they are not obvious.
        text_pair: The column of a second input.
        label: The label column, where it is not obvious.
        multi_label: Whether a text may have any number of labels.
        label_separator: What stands between the labels in a cell.
        encoding: The files' encoding, if not UTF-8.
        callbacks: Keras callbacks; they see `loss`, `val_loss` and `val_accuracy`.
        verbose: Whether to show progress.
        teacher: See `distill`.
        footprint: How `"auto"` finds a model's size and latency.
        **settings: Of the vectorizer, the builder or `TrainingSettings`.
    """
    if test is not None and out is None:
        raise UserError("Scores on `test` are written to a folder: give `out` too.")
    if resume and out is None:
        raise UserError("A run resumes from its folder: give `out` too.")
    searches = model == "auto" and teacher is None
    if not searches:
        settings = check_settings(find_architecture(model), settings)
    columns = [text] if isinstance(text, str) else text
    options = ReadOptions(
        columns, text_pair, label, multi_label, label_separator, encoding
    )
    folder, request = None if out is None else Path(out), None
    fitting: dict[str, Any] = {"callbacks": callbacks, "verbose": verbose}
    # First, since a cluster must be set up before TensorFlow runs anything.
    with distributed(mirror):
        examples = read_examples(data, options)
        known = list(count_labels(examples))
        validation, test = (
            None
            if source is None
            else read_examples(source, options, known_labels=known)
            for source in (validation, test)
        )
        if folder:
            asked = {"model": model, **settings}
            asked["teacher"] = teacher and teacher.summary(examples)
            time_limit = asked.pop("time_limit", None)
            digest = fingerprint(asked, examples, validation, test)
            request = Request(digest, time_limit)
            if resume and (history := finished_history(folder, request)):
                notify(f"The run in {folder} has finished already.")
                kept = undistributed(keras.models.load_model(folder / "model.keras"))
                kept.history = history_of(history)
                return kept
            fitting["checkpoint"] = claim_folder(folder, digest, overwrite, resume)
            fitting["log_dir"] = folder / "logs"
        if searches:
            run = Search(examples, settings, validation, footprint, fitting).run()
        else:
            fitting |= {"validation": validation, "teacher": teacher}
            run = fit_classifier(examples, model, settings, **fitting)
        writes = is_chief()
    if folder and writes:
        write_run(run, folder, test, request)
        if not run.interrupted:
            fitting["checkpoint"].remove()
    return run.model
