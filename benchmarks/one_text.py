"""The time for one sentence: a `.tflite` and `model.predict`, beside the usual ways."""

import contextlib
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.fasttext import DIMENSION, normalise, train_cpp
from benchmarks.harness import Row, isolated, lead, sample, seconds, table
from benchmarks.peers.batches import Batcher
from zoo.data.examples import Examples

_RATE = "texts/s"
_USUAL_LENGTH = 128
_QUANTIZATIONS = ("none", "int8")
_BRIEFLY: dict[str, Any] = {"epochs": 1, "validation_split": 0, "verbose": False}


def _sentences() -> Examples:
    return sample("mr")


def _timed(predict: Callable[[Any], object], inputs: Sequence[Any]) -> Row:
    predict(inputs[0])
    each = seconds(lambda: [predict(one) for one in inputs], 3) / len(inputs)
    return {"µs": 1e6 * each, _RATE: 1 / each}


def _ours(architecture: str, settings: dict[str, Any]) -> dict[str, Row]:
    import export
    import zoo

    examples = _sentences()
    model = zoo.train(examples, architecture, **_BRIEFLY, **settings)
    texts = [[text] for text in examples.texts[:500]]
    rows = {"zoo model.predict": _timed(model.predict, texts)}
    with tempfile.TemporaryDirectory() as folder:
        for quantize in _QUANTIZATIONS:
            path = export.to_tflite(model, Path(folder, "a.tflite"), quantize)
            name = f"zoo .tflite, {quantize.replace('none', 'float')}"
            rows[name] = _timed(export.load(path).predict, texts)
    return rows


def _stock_textcnn() -> dict[str, Row]:
    """Its `.tflite` is given ids, and so is not charged for tokenising."""
    import keras
    import tensorflow as tf
    from ai_edge_litert.interpreter import Interpreter

    from benchmarks.peers.stock_keras import TextCNN

    examples = _sentences()
    vectorizer = keras.layers.TextVectorization(output_sequence_length=_USUAL_LENGTH)
    vectorizer.adapt(list(examples.texts))
    network = TextCNN(Batcher("textcnn", examples).vocabulary_size + 5000, 2)
    text = keras.Input((), dtype="string")
    whole = keras.Model(text, keras.ops.softmax(network((vectorizer(text),))))
    texts = [tf.constant([text]) for text in examples.texts[:500]]
    rows = {
        "stock Keras predict": _timed(lambda t: whole.predict(t, verbose=0), texts[:20])
    }

    ids = keras.Input(batch_shape=(1, _USUAL_LENGTH), dtype="int32")
    on_ids = keras.Model(ids, keras.ops.softmax(network((ids,))))
    padded = [vectorizer(text).numpy().astype("int32") for text in texts]
    for quantize in _QUANTIZATIONS:
        converter = tf.lite.TFLiteConverter.from_keras_model(on_ids)
        converter.optimizations = [tf.lite.Optimize.DEFAULT] * (quantize == "int8")
        with contextlib.redirect_stdout(sys.stderr):
            interpreter = Interpreter(model_content=converter.convert(), num_threads=1)
        interpreter.allocate_tensors()
        ends = interpreter.get_input_details() + interpreter.get_output_details()

        def predict(ids: np.ndarray, runs: Any = interpreter, ends: Any = ends) -> Any:
            runs.set_tensor(ends[0]["index"], ids)
            runs.invoke()
            return runs.get_tensor(ends[1]["index"])

        name = f"usual .tflite, {quantize.replace('none', 'float')}"
        rows[name] = _timed(predict, padded)
    return rows


def _cpp() -> dict[str, Row]:
    examples = _sentences()
    model: Any = train_cpp(examples, 12)
    timing = _timed(lambda text: model.predict([normalise(text)]), examples.texts[:500])
    return {"C++ through Python": timing}


def _rows(contender: Callable[..., dict[str, Row]], *args: Any) -> dict[str, Row]:
    rows = isolated(contender, *args)
    del rows["peak MB"]
    return rows


def _lead(rows: dict[str, Row], ours: str, peer: str) -> Row:
    def starting(prefix: str) -> list[Row]:
        return [row for name, row in rows.items() if name.startswith(prefix)]

    best = max(starting(ours), key=lambda row: row[_RATE])
    return lead(best, starting(peer), [_RATE])


def run() -> str:
    """A table for TextCNN and one for fastText."""
    textcnn = _rows(_ours, "textcnn", {"embedding_dim": 300}) | _rows(_stock_textcnn)
    textcnn["lead, .tflite"] = _lead(textcnn, "zoo .tflite", "usual")
    textcnn["lead, predict"] = _lead(textcnn, "zoo model", "stock")
    like_cpp = {"embedding_dim": DIMENSION, "character_ngrams": None}
    fasttext = _rows(_ours, "fasttext", like_cpp | {"weighting": "mean"}) | _rows(_cpp)
    fasttext["lead, .tflite"] = _lead(fasttext, "zoo .tflite", "C++")
    return f"{table('textcnn, mr', textcnn)}\n\n{table('fasttext, mr', fasttext)}"
