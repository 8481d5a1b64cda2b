"""MiniLM on Banking77 beside keras-hub, `transformers` and ONNX Runtime.

Every contender starts from raw text, and is timed after a warm-up.
"""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import Row, isolated, lead, sample, seconds, table, timed_epochs
from zoo.data.examples import Examples

PRESET = "sentence-transformers/all-MiniLM-L6-v2"
# The same encoder, in an export whose attention ONNX Runtime can fuse. It is spared
# the pooling and the last layer.
_ONNX_PRESET = "Xenova/all-MiniLM-L6-v2"
RATES = ("train texts/s", "predict texts/s")
_BATCH, _CLASSES = 32, 77
_TEXTS = 40 * _BATCH
# Padded to one length, every batch costs the same, so a few are enough.
_PADDED_TEXTS = 5 * _BATCH
_LONE_TEXTS = 500


def _classes(examples: Examples) -> np.ndarray:
    return np.unique(np.ravel(examples.labels or []), return_inverse=True)[1]


def _rates(count: int, *times: float) -> Row:
    return {name: count / taken for name, taken in zip(RATES, times, strict=True)}


def _ours() -> Row:
    examples = sample("banking77", "train", _TEXTS)
    model, epochs = timed_epochs(
        examples, "bert", preset=PRESET, epochs=2, batch_size=_BATCH
    )
    predicting = seconds(lambda: model.predict(examples.texts), repeats=2)
    return _rates(_TEXTS, epochs[1], predicting)


def _keras_hub() -> Row:
    import keras_hub

    examples, handle = sample("banking77", "train", _PADDED_TEXTS), f"hf://{PRESET}"
    preprocessor = keras_hub.models.BertTextClassifierPreprocessor.from_preset(
        handle, sequence_length=128
    )
    backbone = keras_hub.models.BertBackbone.from_preset(handle)
    model = keras_hub.models.BertTextClassifier(backbone, _CLASSES, preprocessor)
    texts, classes = examples.texts, _classes(examples)
    quietly = {"batch_size": _BATCH, "verbose": 0}
    model.fit(texts[:_BATCH], classes[:_BATCH], **quietly)
    model.predict(texts[:_BATCH], **quietly)
    return _rates(
        _PADDED_TEXTS,
        seconds(lambda: model.fit(texts, classes, **quietly)),
        seconds(lambda: model.predict(texts, **quietly)),
    )


def _transformers(by_length: bool) -> Row:
    import torch
    import transformers

    examples = sample("banking77", "train", _TEXTS)
    texts, classes = examples.texts, torch.tensor(_classes(examples))
    tokenizer = transformers.AutoTokenizer.from_pretrained(PRESET)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        PRESET, num_labels=_CLASSES
    )
    optimizer = torch.optim.AdamW(model.parameters(), 1e-4, fused=True)
    lengths = [len(ids) for ids in tokenizer(texts)["input_ids"]]
    order = np.argsort(lengths) if by_length else np.arange(_TEXTS)
    batches = order.reshape(-1, _BATCH)

    def encode(rows: np.ndarray) -> Any:
        return tokenizer([texts[r] for r in rows], padding=True, return_tensors="pt")

    def train(batches: np.ndarray) -> None:
        model.train()
        for rows in batches:
            model(**encode(rows), labels=classes[rows]).loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()

    def predict() -> None:
        model.eval()
        with torch.inference_mode():
            for rows in batches:
                model(**encode(rows)).logits.softmax(1)

    train(batches[-2:])
    return _rates(_TEXTS, seconds(lambda: train(batches)), seconds(predict, repeats=2))


def _one_at_a_time(classify: Callable[[str], object], path: Path) -> Row:
    texts = sample("banking77", "train", _LONE_TEXTS).texts
    taken = seconds(lambda: [classify(text) for text in texts], repeats=3)
    return {
        "texts/s": _LONE_TEXTS / taken,
        "ms a text": 1000 * taken / _LONE_TEXTS,
        "file MB": path.stat().st_size / 1e6,
    }


def _write_tflite(path: Path) -> Row:
    import export
    import zoo

    model = zoo.build_bert(PRESET, [*map(str, range(_CLASSES))], max_bytes=1024)
    # A new model's last layer is all zeros, which the converter could fold away.
    kernel = model.output_layer.kernel
    kernel.assign(np.random.default_rng(0).normal(0, 0.002, kernel.shape))
    export.to_tflite(model, path, "int8")
    return {}


def _tflite(path: Path) -> Row:
    from export.runners import TFLiteRunner

    runner = TFLiteRunner(path, workers=1)
    return _one_at_a_time(lambda text: runner.predict([text]), path)


def _write_onnx(path: Path) -> Row:
    """As ONNX Runtime advises: fuse attention and the like, then quantise."""
    import huggingface_hub
    import onnx
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    plain = huggingface_hub.hf_hub_download(_ONNX_PRESET, "onnx/model.onnx")
    fused = str(path.with_stem("fused"))
    optimize_model(plain, "bert", num_heads=12, hidden_size=384).save_model_to_file(
        fused
    )
    types = {"DefaultTensorType": onnx.TensorProto.FLOAT}
    quantize_dynamic(fused, path, extra_options=types)
    return {}


def _onnx_runtime(path: Path) -> Row:
    import onnxruntime
    import tokenizers

    tokenizer = tokenizers.Tokenizer.from_pretrained(PRESET)
    tokenizer.no_padding()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)

    def encode(text: str) -> object:
        ids = np.array([tokenizer.encode(text).ids])
        marks = {"attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        return session.run(None, {"input_ids": ids, **marks})

    return _one_at_a_time(encode, path)


def compare_frameworks() -> str:
    """Training and batch prediction, on all cores."""
    ours, hub = isolated(_ours), isolated(_keras_hub)
    shuffled, grouped = (isolated(_transformers, flag) for flag in (False, True))
    rows = {
        "zoo": ours,
        "keras-hub, length 128": hub,
        "transformers, dynamic padding": shuffled,
        "transformers, also sorted by length": grouped,
        "lead over keras-hub": lead(ours, [hub], RATES),
        "lead over transformers": lead(ours, [shuffled, grouped], RATES),
    }
    return table(f"MiniLM-L6, banking77, batch {_BATCH}", rows)


def compare_files() -> str:
    """The int8 files, one text a call on one thread."""
    with tempfile.TemporaryDirectory() as folder:
        tflite, onnx = Path(folder, "model.tflite"), Path(folder, "model.onnx")
        isolated(_write_tflite, tflite)
        isolated(_write_onnx, onnx)
        ours, peer = isolated(_tflite, tflite), isolated(_onnx_runtime, onnx)
    rows = {
        "zoo .tflite": ours,
        "tokenizers + ONNX Runtime": peer,
        "lead": lead(ours, [peer], ["texts/s"]),
    }
    return table("MiniLM-L6 in int8, from raw text, one thread", rows)


def run() -> str:
    """Both tables."""
    return f"{compare_frameworks()}\n\n{compare_files()}"
