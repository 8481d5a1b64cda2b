"""What `zoo train`, `evaluate`, `predict`, `export` and `list` print and write."""

import csv
import json
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose

import export
from tests import samples
from tests.processes import ASCII_LOCALE, run_python
from tests.samples import LABELS
from tests.shelf import PAIR_ARCHITECTURES
from zoo.models.registry import ARCHITECTURES

every_artifact = pytest.mark.parametrize(
    "kind", ["keras_file", "saved_model", "tflite"]
)


def write_csv(path, **columns):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    return path


def json_lines(result):
    assert result.status == 0, result.err
    return [json.loads(line) for line in result.out.splitlines()]


def assert_refused(result, *mentions):
    assert (result.status, result.out) == (2, "")
    assert "Traceback" not in result.err
    for mention in mentions:
        assert mention in result.err


def assert_predicts(rows, model, x):
    expected = model.predict(x)
    assert_allclose([row["score"] for row in rows], expected.max(axis=1), atol=1e-4)
    for row, scores in zip(rows, expected, strict=True):
        assert scores[LABELS.index(row["label"])] > scores.max() - 1e-4


@pytest.fixture
def data(tmp_path):
    texts, labels = samples.topics(90, seed=5)
    return write_csv(tmp_path / "data.csv", text=texts, label=labels)


@pytest.fixture
def tflite(shelf):
    return shelf.tflite("fasttext")


def test_train_export_and_evaluate_agree(command, data, tmp_path):
    run, exported = tmp_path / "run", tmp_path / "model.tflite"
    options = ["--test", data, "--seed", 3, "--epochs", 4, "--set", "embedding-dim=7"]
    result = command("train", data, "--out", run, *options)
    assert result.status == 0, result.err
    assert "test: accuracy" in result.out
    assert "Epoch" in result.err and "Epoch" not in result.out
    metrics = json.loads((run / "metrics.json").read_text("utf-8"))
    chosen = {"seed": 3, "epochs": 4, "embedding_dim": 7}
    assert {name: metrics["settings"][name] for name in chosen} == chosen

    assert command("export", run, "--format", "tflite", "--out", exported).status == 0
    (scores,) = json_lines(command("evaluate", exported, data, "--json"))
    for name in ("examples", "accuracy", "macro_f1", "micro_f1", "calibration_error"):
        assert scores[name] == pytest.approx(metrics["test"][name], abs=1e-4)


def test_export_writes_a_saved_model(command, shelf, tmp_path):
    options = ["--format", "savedmodel", "--out", tmp_path / "saved"]
    assert command("export", shelf.keras_file("fasttext"), *options).status == 0
    assert (tmp_path / "saved" / "saved_model.pb").exists()
    assert export.load(tmp_path / "saved").info == shelf.model("fasttext").info


@every_artifact
def test_predict_gives_a_line_for_each_line(command, shelf, kind):
    texts = ["soup ban", "", "東京\u2028ber", "  ", "goal " * 300, "no line end"]
    result = command(
        "predict", getattr(shelf, kind)("fasttext"), stdin="\n".join(texts)
    )
    assert_predicts(json_lines(result), shelf.model("fasttext"), texts)
    assert "cut at 1,024 bytes" in result.err


def test_predict_keeps_a_quoted_line_break_in_its_record(
    command, shelf, tflite, tmp_path
):
    path = tmp_path / "texts.csv"
    path.write_text('id,text\n1,"soup\nban"\n2,\n3,goal')
    rows = json_lines(command("predict", tflite, path))
    assert_predicts(rows, shelf.model("fasttext"), ["soup ban", "", "goal"])


def test_predict_ranks_labels_and_abstains(command, tflite):
    options = ["--top", 2, "--min-score", 0.6]
    sure, blank = json_lines(
        command("predict", tflite, *options, stdin="soup pizza\n\n")
    )
    assert (sure["label"], blank["label"]) == ("food", None)
    first, second = sure["top"]
    assert first == {"label": "food", "score": sure["score"]}
    assert second["score"] < first["score"]


def test_multi_label_predictions_and_scores(command, shelf, tmp_path):
    path, model = shelf.tflite("fasttext", "tags"), shelf.model("fasttext", "tags")
    texts, _ = samples.tags(30, seed=5)
    given = [
        np.array(LABELS)[row] for row in model.predict(texts) >= model.info.thresholds
    ]
    rows = json_lines(command("predict", path, stdin="\n".join(texts)))
    assert [sorted(row["labels"]) for row in rows] == [row.tolist() for row in given]
    assert all(len(row["scores"]) == len(row["labels"]) for row in rows)
    data = write_csv(
        tmp_path / "tags.csv", text=texts, label=list(map(",".join, given))
    )
    assert json_lines(command("evaluate", path, data, "--json"))[0]["accuracy"] == 1


@pytest.mark.parametrize("architecture", PAIR_ARCHITECTURES)
def test_predict_reads_pairs(command, shelf, tmp_path, architecture):
    texts, pairs = ["goal ban", "soup ber"], ["pizza bet", "tower bin"]
    data = write_csv(tmp_path / "pairs.csv", asked=pairs, story=texts)
    path = shelf.tflite(architecture, "questions")
    result = command("predict", path, data, "--text", "story", "--text-pair", "asked")
    model = shelf.model(architecture, "questions")
    assert_predicts(json_lines(result), model, {"text": texts, "text_pair": pairs})
    assert_refused(command("predict", path, stdin="soup\n"), "--text-pair")


def test_csv_output_keeps_formulas_as_text_and_numbers_as_they_are(
    command, shelf, tmp_path
):
    texts = ["=SUM(A1:A2)", '@cmd, "x"\nmore', "+1+1", "-2+3", "-1", "plain"]
    labels = ["=A1"] * 3 + ["-1"] * 3
    shelf.train(
        "fasttext", (texts, labels), out=tmp_path, validation_split=0, epochs=30
    )
    data, output = write_csv(tmp_path / "in.csv", text=texts), tmp_path / "out.csv"
    result = command("predict", tmp_path, data, "--output", output)
    assert (result.status, result.out) == (0, "")
    with output.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["text"] for row in rows] == [f"'{x}" for x in texts[:4]] + texts[4:]
    assert [row["label"] for row in rows] == ["'=A1"] * 3 + ["-1"] * 3


def test_evaluate_prints_a_table_and_names_unknown_labels(command, tflite, tmp_path):
    data = write_csv(tmp_path / "new.csv", text=["soup", "x"], label=["food", "[b]new"])
    result = command("evaluate", tflite, data)
    assert "accuracy 50.00%" in result.out
    assert "[b]new" in result.out and "[b]new" in result.err


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_list_shows_each_architecture_and_its_settings(command, architecture):
    assert architecture in command("list").out
    assert "learning_rate" in command("list", architecture).out


@pytest.mark.parametrize(
    ("line", "mention"),
    [
        ("train absent.csv --out run", "absent.csv"),
        ("train data.csv --out run --model lstm", "textcnn"),
        ("train data.csv --out run --label topic", "topic"),
        ("train data.csv --out run --set epochs", "KEY=VALUE"),
        ("train data.csv --out run --set epocs=1", "epochs"),
        ("train data.csv --out run --set epochs=many", "epochs"),
        ("train data.csv --out run --set data=other.csv", "data"),
        ("train data.csv --out run --set callbacks=1", "callbacks"),
        ("train data.csv --out run --model rcnn --vectors absent.txt", "absent.txt"),
        ("train data.csv --out data.csv", "data.csv"),
        ("predict absent.tflite", "absent.tflite"),
        ("predict model.tflite data.csv --output out.xlsx", ".csv"),
        ("predict model.tflite data.csv --output data.csv", "replace"),
        ("predict model.tflite data.csv --text text --text-pair label", "pairs"),
        ("evaluate model.tflite absent.csv", "absent.csv"),
        ("export model.tflite --out other.tflite", "exported"),
        ("export model.keras --out other", "--format"),
        ("export model.keras --out model.keras --format tflite", "--out"),
        ("export model.keras --out a --format savedmodel --quantize int8", "tflite"),
        ("list lstm", "textcnn"),
    ],
)
def test_a_mistake_exits_2_with_its_cure(
    command, shelf, tflite, data, monkeypatch, line, mention
):
    monkeypatch.chdir(data.parent)
    shutil.copy(tflite, "model.tflite")
    shutil.copy(shelf.keras_file("fasttext"), "model.keras")
    assert_refused(command(*line.split()), mention)


def test_a_latin_1_file_asks_for_its_encoding(command, tflite, tmp_path):
    path = tmp_path / "old.csv"
    path.write_bytes("text,label\ngoal,sport\nécole,food\n".encode("latin-1"))
    assert_refused(command("evaluate", tflite, path), "old.csv", "line 3", "--encoding")
    result = command("evaluate", tflite, path, "--encoding", "latin-1", "--json")
    assert json_lines(result)[0]["accuracy"] == 1


@every_artifact
@pytest.mark.parametrize("share", [0, 0.5])
def test_a_damaged_model_is_named(command, shelf, tmp_path, kind, share):
    source = getattr(shelf, kind)("fasttext")
    path = (shutil.copytree if source.is_dir() else shutil.copy)(
        source, tmp_path / source.name
    )
    file = path / "saved_model.pb" if path.is_dir() else path
    file.write_bytes(file.read_bytes()[: int(file.stat().st_size * share)])
    assert_refused(command("predict", path, stdin="soup\n"), path.name, "damaged")


@pytest.mark.parametrize("line", ["--help", "train --help", "predict", "evaluate"])
def test_help_and_tflite_commands_import_no_tensorflow(tflite, data, line):
    arguments = line.split() if "--help" in line else [line, tflite, data]
    process = run_python("-X", "importtime", "-m", "zoo", *arguments)
    imported = {row.rpartition("|")[2].strip() for row in process.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"tensorflow", "keras"}


@pytest.mark.parametrize("kind", ["keras_file", "tflite"])
def test_a_new_process_prints_utf8_results_and_no_noise(shelf, kind):
    process = run_python(
        *("-m", "zoo", "predict", getattr(shelf, kind)("fasttext")),
        stdin="東京 tower\n",
        environment=ASCII_LOCALE,
    )
    assert (json.loads(process.stdout)["label"], process.stderr) == ("東京", "")
