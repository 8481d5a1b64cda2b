"""Both exports of every architecture, run as an app would run them."""

import json
import random

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from numpy.testing import assert_allclose

import export
from tests import samples
from tests.processes import ASCII_LOCALE, run_python, run_script
from tests.samples import HARD_TEXTS, LABELS, LONG_TEXT, inputs_for
from tests.shelf import MODELS
from zoo.models.registry import ARCHITECTURES

every_architecture = pytest.mark.parametrize("architecture", ARCHITECTURES)
every_model = pytest.mark.parametrize(("architecture", "task"), MODELS)
EXPORTED = [*MODELS, ("fasttext", "tags")]
every_export = pytest.mark.parametrize(("architecture", "task"), EXPORTED)

# The last three run past the shelf's 1,024 bytes; two are cut within a character.
TEXTS = [
    *HARD_TEXTS,
    *samples.topics(6, seed=9)[0],
    LONG_TEXT * 3,
    " " * 1019 + "soupé goal",
    "東京" * 400,
]

APP = """
import numpy as np
from ai_edge_litert.interpreter import Interpreter

def tflite_checks(path, x):
    interpreter = Interpreter(path)
    info = json.loads(interpreter.get_signature_runner("zoo_info")()["json"].tobytes())
    serve, size = interpreter.get_signature_runner("serving_default"), info["max_bytes"]
    buffer = lambda text: np.frombuffer(text.encode()[:size].ljust(size, b"\\0"), "u1")
    rows = [dict(zip(x, map(buffer, texts))) for texts in zip(*x.values())]
    return {
        "info": lambda: info,
        "scores": lambda: [serve(**row)["probabilities"] for row in rows],
    }

def saved_model_checks(path, x):
    import tensorflow as tf
    loaded = tf.saved_model.load(path)
    call = lambda name, inputs: loaded.signatures[name](**inputs)
    x = {name: tf.constant(texts) for name, texts in x.items()}
    scores = lambda name, inputs: call(name, inputs)["probabilities"].numpy()
    return {
        "info": lambda: json.loads(call("zoo_info", {})["json"].numpy()),
        "scores": lambda: scores("serving_default", x),
        "labels": lambda: [
            label.decode() for label in call("serving_default", x)["label"].numpy()
        ],
        "compiled": lambda: scores("serving_ids", call("tokenize", x)),
        "empty": lambda: scores("serving_default", {k: x[k][:0] for k in x}).shape,
    }

def attempt(check):
    try:
        return {"value": check()}
    except Exception as error:
        return {"error": str(error)[-1000:]}

result = {}
for path, x in job.items():
    checks = tflite_checks if path.endswith(".tflite") else saved_model_checks
    result[path] = {name: attempt(check) for name, check in checks(path, x).items()}
"""


@pytest.fixture(scope="module")
def in_app(shelf):
    """What a check of an artifact gave in a process that cannot import this project."""
    job = {
        str(artifact(*key)): inputs_for(shelf.model(*key), TEXTS)
        for artifact in (shelf.tflite, shelf.saved_model)
        for key in EXPORTED
    }
    blocked = ["zoo", "export", "keras_hub", "tensorflow_text"]
    results = run_script(APP, job, blocked, ASCII_LOCALE)

    def result_of(path, check):
        result = results[str(path)][check]
        assert "error" not in result, result["error"]
        return result["value"]

    return result_of


def keras_scores(model):
    return model.predict(inputs_for(model, TEXTS))


@every_export
def test_tflite_matches_keras(shelf, in_app, architecture, task):
    scores = in_app(shelf.tflite(architecture, task), "scores")
    expected = keras_scores(shelf.model(architecture, task))
    assert_allclose(scores, expected[:, None], atol=1e-4)


@every_export
def test_saved_model_matches_keras(shelf, in_app, architecture, task):
    path = shelf.saved_model(architecture, task)
    scores = in_app(path, "scores")
    assert_allclose(scores, keras_scores(shelf.model(architecture, task)), atol=1e-4)
    assert in_app(path, "labels") == [LABELS[i] for i in np.argmax(scores, axis=1)]


@every_export
def test_saved_model_takes_an_empty_batch(shelf, in_app, architecture, task):
    assert in_app(shelf.saved_model(architecture, task), "empty") == [0, len(LABELS)]


@every_export
def test_xla_signature_matches_keras(shelf, in_app, architecture, task):
    scores = in_app(shelf.saved_model(architecture, task), "compiled")
    assert_allclose(scores, keras_scores(shelf.model(architecture, task)), atol=1e-4)


@every_export
def test_exports_describe_themselves(shelf, in_app, architecture, task):
    info = in_app(shelf.tflite(architecture, task), "info")
    assert info == in_app(shelf.saved_model(architecture, task), "info")
    assert info == json.loads(shelf.model(architecture, task).info.to_json())
    assert (info["labels"], info["max_bytes"]) == (LABELS, 1024)
    assert info["multi_label"] == (task == "tags") == bool(info["thresholds"])


@every_model
def test_tflite_has_built_in_ops_and_fixed_inputs(shelf, architecture, task):
    file = schema.ModelT.InitFromPackedBuf(
        shelf.tflite(architecture, task).read_bytes()
    )
    assert [code.customCode for code in file.operatorCodes if code.customCode] == []
    subgraphs = {s.signatureKey: s.subgraphIndex for s in file.signatureDefs}
    assert subgraphs[b"serving_default"] == 0
    first = file.subgraphs[0]
    assert len(first.inputs) == (2 if task == "questions" else 1)
    for tensor in (first.tensors[index] for index in first.inputs):
        assert (tensor.type, list(tensor.shape)) == (schema.TensorType.UINT8, [1024])
        assert tensor.shapeSignature is None or -1 not in tensor.shapeSignature


@every_model
def test_the_runner_binds_inputs_by_name(shelf, architecture, task):
    model = shelf.model(architecture, task)
    x = dict(reversed(inputs_for(model, TEXTS).items()))
    runner = export.load(shelf.tflite(architecture, task))
    assert_allclose(runner.predict(x), keras_scores(model), atol=1e-4)


@every_architecture
@pytest.mark.parametrize(("quantize", "gap"), [("float16", 0.01), ("int8", 0.1)])
def test_quantized_files_are_smaller_and_agree(shelf, architecture, quantize, gap):
    path = shelf.tflite(architecture, quantize=quantize)
    assert path.stat().st_size < shelf.tflite(architecture).stat().st_size
    texts = [*samples.topics(60, seed=5)[0], "", "soup ban. " * 60]
    expected = shelf.model(architecture).predict(texts)
    assert_allclose(export.load(path).predict(texts), expected, atol=gap)


def hostile_buffers(mutants):
    """Up to 1,024 bytes each: extremes, broken UTF-8, noise and mutated texts."""
    generator = random.Random(0)
    broken = [b"\x80", b"\xc3", b"\xe6\x9d", b"\xc0\x80", b"\xed\xa0\x80", b"\xf4\x90"]
    units = [*broken, b"\xf0", b"\xff", b"\0", b"a", b".", b"a.", b"!\0", b"\xcc\x81"]
    buffers = [
        *((unit * 1024)[:1024] for unit in [*units, "ﷺΐ한".encode()]),
        *(b"soup " + part + b" go" + part + b"al" + part for part in broken),
        *(generator.randbytes(size) for size in (1, 2, 3, 50, 1023, 1024)),
        b"\0" * 1020 + b"goal",
    ]
    for text in generator.choices(TEXTS, k=mutants):
        data = bytearray(text.encode())
        for _ in range(generator.randint(1, 8)):
            at = generator.randint(0, len(data))
            patch = generator.choice([b"", generator.randbytes(2), *units])
            data[at : at + generator.randint(0, 2)] = patch
        buffers.append(bytes(data[:1024]))
    return buffers


@every_model
def test_any_bytes_read_as_they_do_in_keras(shelf, architecture, task):
    model = shelf.model(architecture, task)
    x = inputs_for(model, hostile_buffers(mutants=60))
    interpreter = Interpreter(str(shelf.tflite(architecture, task)))
    serve = interpreter.get_signature_runner("serving_default")

    def score(row):
        buffers = (np.frombuffer(data.ljust(1024, b"\0"), "uint8") for data in row)
        return serve(**dict(zip(x, buffers, strict=True)))["probabilities"]

    scores = np.concatenate([*map(score, zip(*x.values(), strict=True))])
    assert_allclose(scores.sum(axis=1), 1, atol=1e-5)
    assert_allclose(scores, model.predict(x), atol=1e-4)


@every_architecture
def test_multi_label_tflite_keeps_scores_and_thresholds(shelf, architecture):
    model = shelf.model(architecture, "tags")
    runner = export.load(shelf.tflite(architecture, "tags"))
    assert_allclose(runner.predict(TEXTS), model.predict(TEXTS), atol=1e-4)
    assert runner.info.thresholds == model.info.thresholds


def test_saved_model_cli_runs_it(shelf, tmp_path):
    texts = ["soup ban. goal", "tower"]
    run_python(
        *("-m", "tensorflow.python.tools.saved_model_cli", "run"),
        *("--dir", shelf.saved_model("han"), "--tag_set", "serve"),
        *("--signature_def", "serving_default", "--outdir", tmp_path),
        *("--input_exprs", f"text={texts}"),
    )
    scores = np.load(tmp_path / "probabilities.npy")
    assert_allclose(scores, shelf.model("han").predict(texts), atol=1e-4)
