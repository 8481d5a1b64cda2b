"""A classifier as a TFLite graph of built-in ops: UTF-8 in, probabilities out."""

import tempfile
from typing import Literal

import numpy as np
import tensorflow as tf

from export.signatures import holder_of
from zoo.graphs import trace
from zoo.models.classifier import TextClassifier
from zoo.primitives import Tensor, nonzero, tracing_for_litert

Quantization = Literal["none", "float16", "int8"]


def _without_padding(data: Tensor) -> Tensor:
    """A buffer up to its last non-zero byte, so that later work fits the text."""
    used = tf.pad(nonzero(tf.cast(data, "bool")), [[1, 0]])
    return tf.strided_slice(data, [0], used[-1:] + 1)


def convert(model: TextClassifier, quantize: Quantization) -> bytes:
    """The bytes of a `.tflite` file, unchecked."""
    holder = holder_of(model)

    # The converter names signatures after their functions and sorts them; the first
    # becomes the subgraph that runtimes run by default.
    def serving_default(*texts: Tensor) -> dict[str, Tensor]:
        ids = (model.vectorizer.encode_bytes(_without_padding(text)) for text in texts)
        probabilities = model.probabilities_from_ids(*ids)
        return {"probabilities": tf.reshape(probabilities, [1, len(model.labels)])}

    def zoo_info() -> dict[str, Tensor]:
        return {"json": tf.constant(np.frombuffer(model.info.to_json(), "uint8"))}

    info = model.info
    buffers = [tf.TensorSpec([info.max_bytes], "uint8", name) for name in info.inputs]
    with tracing_for_litert():
        functions = [trace(serving_default, *buffers), trace(zoo_info)]
    converter = tf.lite.TFLiteConverter.from_concrete_functions(functions, holder)
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS]
    # Otherwise each step of a recurrence slices and joins its outputs anew.
    converter._experimental_enable_dynamic_update_slice = True
    if quantize != "none":
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
    if quantize == "float16":
        converter.target_spec.supported_types = [tf.float16]
    try:
        return converter.convert()
    except ValueError as error:
        # The converter hides a failure to save its working copy behind this message.
        if "single ConcreteFunction" not in str(error):
            raise
        raise OSError(
            f"The model was not written: the converter could not save its working copy "
            f"in {tempfile.gettempdir()}. Free some space there, or set TMPDIR."
        ) from error
