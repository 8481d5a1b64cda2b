"""The SavedModel writer."""

import os
from pathlib import Path

import tensorflow as tf

from export.parity import check_parity
from export.runners import SavedModelRunner
from export.signatures import holder_of
from zoo.atomic import atomic_path
from zoo.errors import UserError
from zoo.graphs import trace
from zoo.models.classifier import TextClassifier
from zoo.primitives import Tensor
from zoo.quiet import native_stderr_silenced

# XLA compiles once for each shape, so widths are rounded up to a power of two.
_NARROWEST = 16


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
            widths = [_NARROWEST << power for power in range(24)]
            wider = tf.gather(widths, tf.searchsorted(widths, [width])[0])
            outputs[spec.name] = tf.pad(tokens, [[0, 0], [0, wider - width]])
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


def to_saved_model(model: TextClassifier, path: str | os.PathLike[str]) -> Path:
    """Write a SavedModel that needs only TensorFlow, and check it against `model`."""
    path = Path(path)
    is_replaceable = path.is_dir() and (
        (path / "saved_model.pb").exists() or not any(path.iterdir())
    )
    if path.exists() and not is_replaceable:
        raise UserError(f"{path} exists and is not a SavedModel. Choose a new folder.")
    holder = holder_of(model)
    with atomic_path(path) as draft, native_stderr_silenced():
        options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
        tf.saved_model.save(holder, str(draft), _signatures(model), options)
        check_parity(model, SavedModelRunner(draft))
    return path
