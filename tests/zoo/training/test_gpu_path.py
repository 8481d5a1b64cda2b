"""What training does on a GPU, as far as a CPU can show it."""

import pytest
from numpy.testing import assert_allclose
from tensorflow.python.framework.kernels import get_registered_kernels_for_op

from tests import samples
from tests.shelf import takes
from zoo import graphs
from zoo.models.registry import ARCHITECTURES

TEXTS, LABELS = samples.topics(44)
SETTINGS = {
    "epochs": 1,
    "validation_split": 0,
    "optimizer": "sgd",
    "learning_rate": 0.3,
}
# These cut a batch of ids out of a stretch, before the network.
FEEDING = {"RaggedTensorToTensor"}


def runs_on_gpu(operation):
    devices = {k.device_type for k in get_registered_kernels_for_op(operation).kernel}
    return bool(devices & {"GPU", "DEFAULT"})


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_xla_trains_the_same_model_in_ops_that_a_gpu_has(
    shelf, monkeypatch, architecture
):
    noises = {n: 0 for n in ("dropout", "word_dropout") if takes(architecture, n)}
    plain = shelf.train(architecture, (TEXTS, LABELS), **SETTINGS, **noises)

    traced, trace = [], graphs.trace
    monkeypatch.setattr("zoo.training.fitting.has_gpu", lambda: True)
    monkeypatch.setattr(
        graphs, "trace", lambda *a: traced.append(trace(*a)) or traced[-1]
    )
    compiled = shelf.train(architecture, (TEXTS, LABELS), **SETTINGS, **noises)
    (step,) = (each for each in traced if each.name.startswith(b"__inference__stretch"))
    assert_allclose(compiled.predict(TEXTS), plain.predict(TEXTS), atol=2e-4)

    functions = step.graph.as_graph_def().library.function
    (network,) = (f for f in functions if f.attr["_XlaMustCompile"].b)
    assert "MatMul" in {node.op for node in network.node_def}
    (body,) = (
        f
        for f in functions
        if any(
            "stretch" not in f.signature.name and n.op in FEEDING for n in f.node_def
        )
    )
    if runs_on_gpu("MatMul"):  # Only a build for GPUs lists their kernels.
        operations = {node.op for node in body.node_def} - FEEDING
        assert [name for name in operations if not runs_on_gpu(name)] == []
