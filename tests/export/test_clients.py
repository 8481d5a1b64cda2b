"""The Python example, golden texts, and what phones and TensorFlow Serving rely on."""

import importlib.metadata
import json
import re
import runpy
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from ai_edge_litert import schema_py_generated as schema
from numpy.testing import assert_allclose

import export
from export.golden import write_golden
from tests.processes import run_python
from tests.samples import HARD_TEXTS, LABELS, LONG_TEXT, inputs_for
from tests.shelf import MODELS
from zoo.model_info import FORMAT_VERSION

EXAMPLES = Path(export.__file__).parent / "examples"
SCRIPT = EXAMPLES / "python" / "classify.py"
TEXTS = [*HARD_TEXTS, LONG_TEXT * 3, " " * 1019 + "soupé goal", "pizza goal"]

every_model = pytest.mark.parametrize(
    ("architecture", "task"), [*MODELS, ("fasttext", "tags")]
)


def example_classifier(path):
    return runpy.run_path(str(SCRIPT))["Classifier"](str(path))


@pytest.fixture(scope="module")
def bare_python(tmp_path_factory):
    """Runs a Python that has LiteRT and NumPy, and no other package."""
    packages = tmp_path_factory.mktemp("packages")
    for name in ("ai_edge_litert", "numpy"):
        site = Path(importlib.metadata.distribution(name).locate_file(""))
        for folder in (*site.glob(name), *site.glob(f"{name}.libs")):
            (packages / folder.name).symlink_to(folder)
    environment = {"PYTHONPATH": str(packages)}
    return lambda *arguments: run_python("-SP", *arguments, environment=environment)


@pytest.mark.parametrize(
    ("architecture", "task", "texts", "labels"),
    [
        ("textcnn", "topics", ["ban 東京 ber"], ["東京"]),
        ("fasttext", "tags", ["pizza ban goal"], ["food", "sport"]),
        ("dmn", "questions", ["ban pizza", "ber tennis"], ["sport"]),
    ],
)
def test_the_script_needs_no_tensorflow(
    shelf, bare_python, architecture, task, texts, labels
):
    output = bare_python(SCRIPT, shelf.tflite(architecture, task), *texts).stdout
    result = json.loads(output)
    assert result["labels"] == labels
    assert list(result["scores"]) == LABELS


@every_model
def test_the_python_example_matches_keras(shelf, architecture, task):
    model = shelf.model(architecture, task)
    x = inputs_for(model, TEXTS)
    classifier = example_classifier(shelf.tflite(architecture, task))
    scores = np.array(list(map(classifier.scores, *x.values(), strict=True)))
    assert_allclose(scores, model.predict(x), atol=1e-4)
    chosen = [np.array(LABELS)[row].tolist() for row in model.info.decide(scores)]
    assert list(map(classifier.decide, scores)) == chosen


@pytest.mark.parametrize(
    ("architecture", "task", "quantize"),
    [("textcnn", "topics", "int8"), ("dmn", "questions", "none")],
)
def test_golden_scores_are_those_of_the_export(
    shelf, tmp_path, architecture, task, quantize
):
    model = shelf.model(architecture, task)
    artifact = shelf.tflite(architecture, task, quantize)
    path = write_golden(model, artifact, tmp_path / "golden.json", quantize)
    golden = json.loads(path.read_text("ascii"))
    classifier = example_classifier(artifact)
    for case in golden["cases"]:
        scores = classifier.scores(*(case[name] for name in model.info.inputs))
        assert_allclose(case["scores"], scores, atol=1e-6)
    assert golden["labels"] == LABELS
    texts = [case["text"] for case in golden["cases"]]
    assert "" in texts
    assert max(len(text.encode()) for text in texts) > model.info.max_bytes


@pytest.mark.parametrize("quantize", ["none", "float16", "int8"])
def test_zoo_info_can_be_read_without_running_it(shelf, quantize):
    """Android cannot run a signature that has no inputs."""
    path = shelf.tflite("textcnn", quantize=quantize)
    file = schema.ModelT.InitFromPackedBuf(path.read_bytes())
    (signature,) = (s for s in file.signatureDefs if s.signatureKey == b"zoo_info")
    tensors = file.subgraphs[signature.subgraphIndex].tensors
    constant = file.buffers[tensors[signature.outputs[0].tensorIndex].buffer].data
    assert bytes(constant) == shelf.model("textcnn").info.to_json()


@pytest.mark.parametrize(
    "client",
    [
        "android/ZooClassifier.kt",
        "ios/ZooClassifier.swift",
        "python/classify.py",
        "web/classifier.js",
    ],
)
def test_clients_accept_the_current_format(client):
    source = (EXAMPLES / client).read_text("utf-8")
    assert re.findall(r"(?i)format_?version = (\d+)", source) == [str(FORMAT_VERSION)]


@every_model
def test_the_graph_mode_loader_runs_the_saved_model(shelf, architecture, task):
    """TensorFlow Serving also loads into a session, and feeds tensors by name."""
    model, path = shelf.model(architecture, task), shelf.saved_model(architecture, task)
    x = inputs_for(model, TEXTS)
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        graph = tf.compat.v1.saved_model.load(session, ["serve"], str(path))
        signature = graph.signature_def["serving_default"]
        outputs = session.run(
            {key: output.name for key, output in signature.outputs.items()},
            {signature.inputs[key].name: np.array(x[key], object) for key in x},
        )
    assert signature.method_name == "tensorflow/serving/predict"
    assert_allclose(outputs["probabilities"], model.predict(x), atol=1e-4)
    best = outputs["probabilities"].argmax(axis=1)
    assert [label.decode() for label in outputs["label"]] == [LABELS[i] for i in best]
