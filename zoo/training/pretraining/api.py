"""`zoo.pretrain`: from unlabelled documents to a folder that `preset` accepts."""

import dataclasses
import json
import math
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np

from zoo.atomic import atomic_path
from zoo.console import notify
from zoo.data.reading import ReadOptions, stream_texts
from zoo.errors import UserError
from zoo.models.bert import Preset, learning_rate_for
from zoo.models.bert_checkpoint import CONVENTIONS_FILE, Checkpoint, write_checkpoint
from zoo.text.chunks import Corpus
from zoo.text.vectorizer import MAX_BYTES_LIMIT
from zoo.training.callbacks import Deadline, ProgressBar
from zoo.training.pretraining.fitting import HeldOutScores, PretrainingModel, SpanFitter
from zoo.training.pretraining.settings import TRAINING_NAMES, split_settings
from zoo.training.pretraining.spans import Spans
from zoo.training.pretraining.start import Start
from zoo.training.run_folder import environment
from zoo.training.settings import TrainingSettings

_MOST_HELD_OUT_DOCUMENTS = 1_000
# A new model has nothing to forget, so it takes larger steps than fine-tuning does.
_SCRATCH_RATE_FACTOR = 3


def _claim(out: Path, overwrite: bool) -> None:
    """Refuse, before any time is spent, a place that cannot take the result."""
    if (out / CONVENTIONS_FILE).exists():
        if not overwrite:
            raise UserError(
                f"{out} already holds a checkpoint. Choose another folder, or give "
                "--overwrite (overwrite=True in Python)."
            )
    elif out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise UserError(f"{out} exists and is not a checkpoint. Choose a new folder.")
    out.parent.mkdir(parents=True, exist_ok=True)


def _read_documents(
    source: Any, options: ReadOptions, settings: TrainingSettings
) -> tuple[list[str], list[str]]:
    """Distinct documents to train on, and others to hold out."""
    texts = (text for part in stream_texts(source, options) for text in part.texts)
    documents = list(dict.fromkeys(filter(None, map(str.strip, texts))))
    np.random.default_rng(settings.seed).shuffle(documents)
    count = math.ceil(len(documents) * settings.validation_split)
    count = min(count, _MOST_HELD_OUT_DOCUMENTS)
    if len(documents) - count < 2:
        raise UserError(
            f"Too few documents to pre-train on: {len(documents)}. Give one a line, "
            "one a row, or a folder with one a file."
        )
    return documents[count:], documents[:count]


def _fit(
    fitter: SpanFitter, callbacks: Sequence[keras.callbacks.Callback]
) -> dict[str, list[float]]:
    history = keras.callbacks.History()
    try:
        fitter.fit(fitter.data, range(fitter.settings.epochs), [*callbacks, history])
    except KeyboardInterrupt:
        for callback in callbacks:
            callback.on_train_end()
        notify("Interrupted: keeping the model as it stands.")
    return history.history


def pretrain(
    corpus: Any,
    out: str | os.PathLike[str],
    *,
    preset: Preset | None = None,
    overwrite: bool = False,
    text: str | Sequence[str] = (),
    encoding: str | None = None,
    callbacks: Sequence[keras.callbacks.Callback] = (),
    verbose: bool = True,
    **settings: Any,
) -> dict[str, Any]:
    """Pre-train a BERT, write it to `out`, and return what its `metrics.json` holds.

    Args:
        corpus: A path, a DataFrame or a list; each line, row or file is a document.
        out: The folder to write, a keras-hub preset.
        preset: A checkpoint to continue from. Without one, a new model and a new
            vocabulary are learned.
        overwrite: Whether `out` may already hold a checkpoint.
        text: The text column or columns, where they are not obvious.
        encoding: The files' encoding, if not UTF-8.
        callbacks: Keras callbacks; they see `loss` and the held-out scores.
        verbose: Whether to show progress.
        **settings: The model's sizes, the task and the optimiser; see docs/bert.md.
    """
    started, out = time.monotonic(), Path(out)
    sizes, task, training = split_settings(settings, from_scratch=preset is None)
    _claim(out, overwrite)
    options = ReadOptions(text, encoding=encoding)
    documents, held_out = _read_documents(corpus, options, training)
    texts = Corpus.of(documents, MAX_BYTES_LIMIT)

    keras.utils.set_random_seed(training.seed)
    if preset is None:
        start = Start.from_scratch(texts, sizes, task.sequence_length)
    else:
        start = Start.from_checkpoint(Checkpoint(preset), texts.max_bytes)
    backbone, vectorizer = start.backbone, start.vectorizer
    transformer = start.conventions.encoder(
        backbone, vectorizer, sequence_length=task.sequence_length, dropout=task.dropout
    )
    task = dataclasses.replace(task, sequence_length=transformer.sequence_length)
    if "learning_rate" not in settings:
        rate = learning_rate_for(backbone.hidden_dim)
        rate *= _SCRATCH_RATE_FACTOR if preset is None else 1
        training = dataclasses.replace(training, learning_rate=rate)
    spans = Spans(vectorizer.encode(texts), vectorizer, task)
    if not spans:
        raise UserError("No document has two tokens. Give running text.")

    model = PretrainingModel(transformer, task.next_sentence)
    if preset is None:
        model.output_layer.fix_pair_readout()
    counts = 1 + np.bincount(spans.ids, minlength=backbone.vocabulary_size)
    unigram_logs = np.log(counts / counts.sum())
    if not model.output_layer.start_from(start.heads):
        model.output_layer.word_bias.assign(unigram_logs)
        if preset is not None:
            notify(f"{preset} has no head for masked tokens, so a new one is trained.")

    own: list[keras.callbacks.Callback] = [
        Deadline(started + (training.time_limit or math.inf))
    ]
    metrics: dict[str, Any] = {"unigram_loss": None, "start": None, "validation": None}
    if validation := Spans(vectorizer.encode(held_out), vectorizer, task):
        examples = validation.draw(np.random.default_rng(training.seed))
        originals = examples.targets["originals"]
        own.append(scorer := HeldOutScores(model, examples))
        metrics["unigram_loss"] = float(-unigram_logs[originals[originals > 0]].mean())
        metrics["start"] = scorer.measure()
    if verbose:
        own.append(ProgressBar())
    history = _fit(SpanFitter(model, spans, training), [*own, *callbacks])

    metrics |= {
        "validation": scorer.measure() if validation else None,
        "examples": {"training": len(spans), "validation": len(validation)},
        "seconds": round(time.monotonic() - started, 2),
        "history": history,
        "settings": (vars(sizes) if preset is None else {"preset": str(preset)})
        | vars(task)
        | {name: getattr(training, name) for name in TRAINING_NAMES},
        "environment": environment(),
    }
    with atomic_path(out) as draft:
        vocabulary, heads = vectorizer.get_vocabulary(), model.output_layer.to_arrays()
        write_checkpoint(draft, backbone, vocabulary, start.conventions, heads)
        (draft / "metrics.json").write_text(json.dumps(metrics, indent=2) + "\n")
    return metrics
