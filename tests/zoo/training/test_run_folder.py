import dataclasses
import html
import json
import re
import shutil

import numpy as np
import pytest
from tensorboard.backend.event_processing.plugin_event_accumulator import (
    EventAccumulator,
)
from tensorboard.plugin_util import markdown_to_safe_html
from tensorboard.plugins.hparams import metadata

import zoo
from tests import samples
from zoo.data.examples import Examples
from zoo.training import run_folder
from zoo.training.run_folder import claim_folder, write_run
from zoo.training.trainer import fit_classifier

MARKUP = "pizza <script>alert(1)</script> **x** [a](b) | `c` &amp; 我爱你"
TEST = Examples([MARKUP, "ban goal"], [("<i>new</i>",), ("sport",)])
FILES = ("model.keras", "metrics.json", "report.html")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    out = tmp_path_factory.mktemp("run")
    claim_folder(out, "request", overwrite=False, resume=False)
    texts, labels = samples.topics(120)
    examples = Examples(texts, [(label,) for label in labels])
    run = fit_classifier(
        examples, "fasttext", {"epochs": 2}, log_dir=out / "logs", verbose=False
    )
    write_run(run, out, TEST)
    return run, out


@pytest.fixture
def earlier(finished, tmp_path):
    return shutil.copytree(finished[1], tmp_path / "earlier")


def events(folder):
    return EventAccumulator(str(folder)).Reload()


def test_the_report_is_self_contained_and_keeps_text_as_text(finished):
    page = (finished[1] / "report.html").read_text("utf-8")
    assert not re.search(r"<script|<i>|<link|src=|href=|url\(", page)
    words = html.unescape(re.sub("<[^>]*>", "", page))
    assert MARKUP in words
    assert "Scored on 2 test texts" in words
    assert page.count("<svg") == 4
    assert re.search(r'<mark class="for"[^>]*>pizza</mark>', page)


def test_without_test_data_the_report_uses_validation_data(finished, tmp_path):
    write_run(finished[0], tmp_path)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert f"Scored on {len(finished[0].validation)} validation texts" in page
    assert "before the refit" in page


def test_tensorboard_shows_mistakes_literally(finished):
    logged = events(finished[1] / "logs/summary")
    mistakes, confusion = (
        markdown_to_safe_html(logged.Tensors(tag)[0].tensor_proto.string_val[0])
        for tag in ("test/mistakes", "test/confusion")
    )
    assert set(re.findall(r"<(\w+)", mistakes + confusion)) == {"pre", "code"}
    assert f"labelled <i>new</i>\n  {MARKUP}" in html.unescape(mistakes)
    assert " 4 | 1 . . .  <i>new</i>" in html.unescape(confusion)


def test_hparams_hold_the_settings_beside_the_scores(finished):
    logged = events(finished[1] / "logs/summary")
    content = logged.PluginTagToContent("hparams")[metadata.SESSION_START_INFO_TAG]
    settings = metadata.parse_session_start_info_plugin_data(content).hparams
    assert settings["model"].string_value == "fasttext"
    assert settings["epochs"].number_value == 2
    assert "test/accuracy" in logged.Tags()["tensors"]


def test_the_projector_labels_each_vector_with_its_word(finished):
    model, folder = finished[0].model, finished[1] / "logs/summary"
    words = (folder / "words.tsv").read_text("utf-8").splitlines()
    vectors = np.loadtxt(folder / "vectors.tsv")
    table = model.encoder.get_layer("embedding").embeddings.numpy()
    row = table[model.vectorizer.get_vocabulary().index("pizza")]
    assert len(words) == len(vectors)
    np.testing.assert_allclose(vectors[words.index("pizza")], row, rtol=1e-3)
    assert '"words.tsv"' in (folder / "projector_config.pbtxt").read_text()


def test_overwriting_leaves_only_the_new_curves(earlier):
    (earlier / "logs/notes.txt").write_text("mine")
    settings = {"epochs": 1, "validation_split": 0, "verbose": False}
    zoo.train(samples.topics(30), out=earlier, overwrite=True, **settings)
    assert len(events(earlier / "logs/train").Tensors("epoch_loss")) == 1
    assert not list(earlier.glob("logs/validation/*"))
    assert {path.name for path in earlier.iterdir()} == {*FILES, "logs"}
    assert (earlier / "logs/notes.txt").exists()
    assert "No texts were held out" in (earlier / "report.html").read_text("utf-8")


def fail(*arguments):
    raise OSError("No space left on device")


def test_failed_runs_leave_the_earlier_one_whole(finished, earlier, monkeypatch):
    for name in FILES:
        (earlier / name).write_text("earlier")
    monkeypatch.setattr(run_folder, "write_summary", fail)
    for _ in range(2):
        claim_folder(earlier, "request", overwrite=True, resume=False)
        (earlier / "logs/train").mkdir()
        with pytest.raises(OSError, match="No space"):
            write_run(finished[0], earlier)
    assert [(earlier / name).read_bytes() for name in FILES] == [b"earlier"] * 3
    assert events(earlier / "logs.previous/train").Tensors("epoch_loss")


def test_a_first_model_outlives_a_failed_report(finished, tmp_path, monkeypatch):
    monkeypatch.setattr(run_folder, "write_report", fail)
    with pytest.raises(OSError, match="No space"):
        write_run(finished[0], tmp_path)
    assert (tmp_path / "model.keras").exists()


@pytest.mark.parametrize(
    ("architecture", "task", "test"),
    [
        ("fasttext", "tags", Examples(["pizza"], [()], multi_label=True)),
        ("dmn", "questions", Examples(["ban"], [("sport",)], ["kin pizza"])),
    ],
)
def test_other_tasks_show_mistakes(finished, shelf, tmp_path, architecture, task, test):
    model, nothing = shelf.model(architecture, task), Examples([], [])
    run = dataclasses.replace(finished[0], model=model, validation=nothing)
    metrics = write_run(run, tmp_path, test)
    assert metrics["test"] == json.loads((tmp_path / FILES[1]).read_bytes())["test"]
    page = (tmp_path / "report.html").read_text("utf-8")
    assert re.search(r'<mark class="for"[^>]*>pizza</mark>', page)
