"""The defaults and the exports on real data; skipped unless ZOO_DATA is set."""

import json

import numpy as np
import pytest

import export
import zoo
from benchmarks.accuracy import load_splits, svm_score
from tests.processes import run_script
from zoo.evaluation.metrics import measure

pytestmark = pytest.mark.usefixtures("real_data")

RUN_EXPORTS = """
import numpy as np, tensorflow as tf
from ai_edge_litert.interpreter import Interpreter

def run_tflite(path):
    serve = Interpreter(path).get_signature_runner("serving_default")
    size = serve.get_input_details()["text"]["shape"][0]
    buffers = (t.encode()[:size].ljust(size, b"\\0") for t in job["texts"])
    return [serve(text=np.frombuffer(b, "uint8"))["probabilities"][0] for b in buffers]

loaded = tf.saved_model.load(job["saved"])
saved = loaded.signatures["serving_default"](text=tf.constant(job["texts"]))
result = [saved["probabilities"].numpy(), *map(run_tflite, job["tflites"])]
"""


def accuracy(model, probabilities, examples):
    return measure(model.info, np.array(probabilities), examples.labels)["accuracy"]


def check_exports(model, test, folder):
    """Float exports match and int8 loses little, in a process without the zoo."""
    job = {
        "texts": test.texts,
        "saved": str(export.to_saved_model(model, folder / "saved")),
        "tflites": [
            str(export.to_tflite(model, folder / f"{quantize}.tflite", quantize))
            for quantize in ("none", "int8")
        ],
    }
    saved, exact, small = run_script(RUN_EXPORTS, job, blocked=["zoo", "export"])
    expected = model.predict(test.texts)
    np.testing.assert_allclose(saved, expected, atol=1e-4)
    np.testing.assert_allclose(exact, expected, atol=1e-4)
    assert accuracy(model, small, test) >= accuracy(model, expected, test) - 0.005


def test_banking77_with_no_options(real_data, command, tmp_path):
    folder = real_data / "banking77"
    out = tmp_path / "run"
    result = command(
        "train", folder / "train.csv", "--test", folder / "test.csv", "--out", out
    )
    assert result.status == 0
    scores = json.loads((out / "metrics.json").read_text())["test"]
    assert scores["examples"] == 3080
    assert scores["accuracy"] >= 0.89
    assert scores["calibration_error"] <= 0.03
    check_exports(export.load(out), load_splits("banking77")[1], tmp_path)


@pytest.mark.parametrize("architecture", ["fasttext", "textcnn"])
def test_chinese_exports_agree(architecture, tmp_path):
    train, test = load_splits("waimai")
    model = zoo.train(train, architecture, epochs=2, verbose=False)
    assert accuracy(model, model.predict(test.texts), test) > 0.87
    check_exports(model, train + test, tmp_path)


@pytest.mark.parametrize("dataset", ["trec", "ag_news"])
def test_the_default_keeps_up_with_an_svm(dataset):
    train, test = load_splits(dataset)
    model = zoo.train(train, verbose=False)
    ours = accuracy(model, model.predict(test.texts), test)
    assert ours >= svm_score(train, test, "accuracy") - 0.01


def test_dmn_answers_from_one_supporting_fact():
    train, test = load_splits("babi/qa1")
    model = zoo.train(train, "dmn", verbose=False)
    answers = model.predict({"text": test.texts, "text_pair": test.pairs})
    assert accuracy(model, answers, test) >= 0.99
