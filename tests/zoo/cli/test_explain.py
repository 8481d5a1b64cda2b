import html
import json
import re

import pytest
import typer
from typer.testing import CliRunner

import zoo
from zoo.cli.explain import explain


def run(*arguments, stdin=None):
    app = typer.Typer()
    app.command()(explain)
    arguments = list(map(str, arguments))
    return CliRunner().invoke(app, arguments, stdin, catch_exceptions=False).stdout


def test_text_stays_text_in_the_terminal_and_the_page(shelf, tmp_path):
    text, path = "pizza <img src=x> [red]ban[/] :smile: \x1b[2J", tmp_path / "a.html"
    out = run(shelf.keras_file("fasttext"), text, "--html", path)
    assert out.startswith("food  score")
    assert text.replace("\x1b", "\ufffd") in out
    assert re.search(r"weight\s+pizza +\+", out)
    page = path.read_text("utf-8")
    assert "<img" not in page
    assert text in html.unescape(re.sub("<[^>]*>", "", page))


@pytest.mark.parametrize(
    ("architecture", "views"),
    [("han", ["sentences", "words"]), ("dmn", ["pass 1", "pass 2"])],
)
def test_attention_is_shown_view_by_view(shelf, tmp_path, architecture, views):
    path = tmp_path / "a.html"
    out = run(shelf.keras_file(architecture), "ban ber. kin soup.", "--html", path)
    assert re.findall("Attention: (.*)", out) == views
    assert re.findall("Attention: (.*?) <", path.read_text("utf-8")) == views


def test_each_line_is_explained_for_each_label_it_is_given(shelf):
    model = shelf.keras_file("fasttext", "tags")
    out = run(model, "--json", stdin="pizza ban goal\nkin train\n")
    rows = map(json.loads, out.splitlines())
    reasons = {row["label"]: row["words"][0]["text"] for row in rows}
    assert reasons == {"food": "pizza", "sport": "goal", "東京": "train"}


def test_an_export_is_refused_with_the_cure(shelf):
    with pytest.raises(zoo.UserError, match="model.keras"):
        run(shelf.tflite("fasttext"), "pizza")


def test_the_page_cannot_replace_a_model(tmp_path):
    with pytest.raises(zoo.UserError, match="must end in .html"):
        run(tmp_path, "pizza", "--html", tmp_path / "model.keras")
