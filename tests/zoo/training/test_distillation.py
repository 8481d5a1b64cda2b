import dataclasses
import json

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import export
import zoo
from tests import samples
from zoo.data.examples import Examples
from zoo.model_info import ModelInfo
from zoo.models.registry import ARCHITECTURES
from zoo.training.augmentation import augment
from zoo.training.teaching import Teacher

SMALL = [name for name, entry in ARCHITECTURES.items() if entry.shrink]


class KeywordTeacher:
    """Knows `samples.KEYWORDS`, and lists its labels out of order."""

    info = ModelInfo("rules", samples.LABELS[::-1], False, None, None, ["text"], 1024)

    def predict(self, x):
        counts = [
            [sum(w in t for w in samples.KEYWORDS[label]) for label in self.info.labels]
            for t in x["text"]
        ]
        powers = 20.0 ** np.array(counts, "float32")
        return powers / powers.sum(axis=1, keepdims=True)


def first_keywords_only():
    texts, labels = samples.topics(300)
    rows = [
        (t, x)
        for t, x in zip(texts, labels, strict=True)
        if samples.KEYWORDS[x][0] in t
    ]
    return tuple(zip(*rows, strict=True))


def test_targets_mix_the_truth_with_the_softened_teacher():
    examples = Examples(["goal"], [("food",)])
    teacher = Teacher(KeywordTeacher(), Examples(["tower"]), copies=0, temperature=2)
    taught, targets = teacher.label(examples, seed=0)
    high, low = np.sqrt(20) / (np.sqrt(20) + 2), 1 / (np.sqrt(20) + 2)
    assert taught.labels == [("food",), ("東京",)]
    expected = [[0.5 + low / 2, high / 2, low / 2], [low, low, high]]
    np.testing.assert_allclose(targets, expected, rtol=1e-5)


@pytest.mark.parametrize("architecture", ["fasttext", "textcnn"])
def test_a_student_learns_words_that_only_the_teacher_knows(architecture):
    unlabelled = samples.topics(600, seed=1)[0]
    student = zoo.distill(
        KeywordTeacher(),
        first_keywords_only(),
        architecture,
        unlabelled=unlabelled,
        copies=1,
        epochs=5,
        validation_split=0,
        verbose=False,
    )
    given = student.predict(["ban soup", "ban tennis", "ban tower"]).argmax(axis=1)
    assert student.labels == samples.LABELS
    assert given.tolist() == [0, 1, 2]


def test_a_label_that_the_teacher_lacks_is_refused():
    with pytest.raises(zoo.UserError, match="'music'"):
        zoo.distill(KeywordTeacher(), (["a b", "c d"], ["food", "music"]))


def test_copies_vary_repeat_with_the_seed_and_keep_han_unspaced():
    examples = Examples(["one two three four", "我爱你们大家"], [("a",), ("b",)])
    copies = augment(examples, 30, seed=0).texts
    assert len(copies) == 60
    assert len(set(copies)) > 25
    assert copies == augment(examples, 30, seed=0).texts
    assert "我爱你们大家" in copies
    paired = dataclasses.replace(examples, pairs=["p", "q"])
    assert augment(paired, 2, seed=0).pairs == ["p", "q", "p", "q"]


@pytest.mark.parametrize("task", ["topics", "tags"])
def test_the_command_learns_from_a_tflite(task, shelf, command, tmp_path):
    texts, labels = getattr(samples, task)(200, seed=2)
    data = tmp_path / "data.jsonl"
    rows = ({"text": t, "label": x} for t, x in zip(texts, labels, strict=True))
    data.write_text("\n".join(map(json.dumps, rows)))
    teacher, out = shelf.tflite("fasttext", task), tmp_path / "student"
    result = command("distill", teacher, data, "--out", out, "--set", "copies=2")
    assert result.status == 0, result.err
    assert (
        json.loads((out / "metrics.json").read_text())["validation"]["micro_f1"] > 0.9
    )


@pytest.mark.parametrize("architecture", SMALL)
def test_max_size_holds_for_a_large_vocabulary(architecture, tmp_path):
    generator = np.random.default_rng(0)
    texts = [
        " ".join(f"w{n}" for n in generator.integers(40_000, size=60))
        for _ in range(900)
    ]
    data = texts, ["a", "b", "c"] * 300
    model = zoo.train(
        data,
        architecture,
        max_size="600kB",
        epochs=1,
        validation_split=0,
        verbose=False,
    )
    path = export.to_tflite(model, tmp_path / "model.tflite", "int8")
    assert 200_000 < path.stat().st_size <= 600_000


def test_a_bert_teacher_lends_its_word_vectors(shelf):
    teacher = shelf.model("bert")
    student = zoo.distill(
        teacher,
        samples.topics(90),
        "textcnn",
        copies=0,
        epochs=1,
        learning_rate=1e-9,
        validation_split=0,
        verbose=False,
    )
    words = student.vectorizer.get_vocabulary(include_special_tokens=False)
    ours = student.encoder.get_layer("embedding").embeddings.numpy()[2:]
    theirs = np.asarray(teacher.encoder([teacher.vectorizer(words)]))
    assert np.corrcoef(pdist(ours), pdist(theirs))[0, 1] > 0.99
