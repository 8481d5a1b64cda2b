"""The SavedModel writer."""

import errno
import os
from pathlib import Path

import tensorflow as tf

from export.parity import check_parity
from export.runners import SavedModelRunner
from export.signatures import exportable, holder_of
from zoo.atomic import atomic_path
from zoo.errors import UserError
from zoo.graphs import trace
from zoo.models.classifier import TextClassifier
from zoo.primitives import Tensor, rounded_up
from zoo.quiet import native_stderr_silenced


def _signatures(model: TextClassifier) -> dict:
    names = model.info.inputs
    texts = [tf.TensorSpec([None], "string", name) for name in names]
    ids = [tf.TensorSpec([None, None], "int32", f"{name}_ids") for name in names]

    def serve(*texts: Tensor) -> dict[str, Tensor]:
        # Networks need a row, so an empty request borrows one.
        count = tf.size(texts[0])
        spare = tf.fill([1 - tf.minimum(count, 1)], "")
        tokens = (model.vectorizer(tf.concat([text, spare], 0)) for text in texts)
        probabilities = model.probabilities_from_ids(*tokens)[:count]
        best = tf.gather(model.labels, tf.argmax(probabilities, axis=1))
        return {"probabilities": probabilities, "label": best}

    def tokenize(*texts: Tensor) -> dict[str, Tensor]:
        outputs = {}
        for spec, tokens in zip(ids, map(model.vectorizer, texts), strict=True):
            width = tf.shape(tokens)[1]
            outputs[spec.name] = tf.pad(
                tokens, [[0, 0], [0, rounded_up(width) - width]]
            )
        return outputs

    compiled = tf.function(
        model.probabilities_from_ids, autograph=False, jit_compile=True
    )
    return {
        "serving_default": trace(serve, *texts),
        "tokenize": trace(tokenize, *texts),
        "serving_ids": trace(lambda *ids: {"probabilities": compiled(*ids)}, *ids),
        "zoo_info": trace(lambda: {"json": tf.constant(model.info.to_json())}),
    }


def _save(model: TextClassifier, folder: Path) -> None:
    options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
    try:
        tf.saved_model.save(holder_of(model), str(folder), _signatures(model), options)
    except tf.errors.OpError as error:
        # TensorFlow keeps only the words of the system's error.
        codes = [c for c in errno.errorcode if os.strerror(c) in error.message]
        if not codes:
            raise
        raise OSError(codes[0], os.strerror(codes[0]), str(folder)) from error


def to_saved_model(model: TextClassifier, path: str | os.PathLike[str]) -> Path:
    """Write a SavedModel that needs only TensorFlow, and check it against `model`."""
    model, path = exportable(model), Path(path)
    is_replaceable = path.is_dir() and (
        (path / "saved_model.pb").exists() or not any(path.iterdir())
    )
    if path.exists() and not is_replaceable:
        raise UserError(f"{path} exists and is not a SavedModel. Choose a new folder.")
    with atomic_path(path) as draft, native_stderr_silenced():
        _save(model, draft)
        check_parity(model, SavedModelRunner(draft))
    return path
