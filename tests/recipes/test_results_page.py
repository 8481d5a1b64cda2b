"""The results page says what was run, and only that."""

import pytest

from recipes.__main__ import PAGE, RESULTS
from recipes.harness.records import write_record
from recipes.harness.results_page import record_runs, render_page
from zoo.errors import UserError

MACHINE = {
    "processor": "Abacus",
    "gpus": [],
    "cores": 2,
    "tensorflow": "2",
    "keras": "3",
}


@pytest.fixture
def finish(tmp_path):
    def write(recipe, variant, accuracy, seed=0, **fields):
        result = {
            "recipe": recipe,
            "variant": variant,
            "seed": seed,
            "scores": {"accuracy": accuracy},
            "quick": False,
            "partial": False,
            "changes": {},
            "vectors": [],
            "command": f"run {recipe}",
            "seconds": 12,
            "cpu_seconds": 20,
            "environment": MACHINE,
        }
        folder = tmp_path / "runs" / f"{recipe}-{variant}-{seed}"
        write_record(folder / "result.json", result | fields)

    return write


@pytest.fixture
def page(tmp_path):
    def render():
        record_runs([tmp_path / "runs"], tmp_path / "results")
        return render_page(tmp_path / "results")

    return render


def row(text, recipe, variant):
    (line,) = (
        x for x in text.splitlines() if x.startswith(f"| `{recipe}` | {variant} |")
    )
    return [cell.strip() for cell in line.split("|")[4:-1]]


def test_the_committed_page_is_that_of_the_committed_results():
    assert PAGE.read_text("utf-8") == render_page(RESULTS), "Run: python -m recipes"


def test_seeds_are_averaged_and_the_rest_is_not_run(finish, page):
    for seed, accuracy in enumerate((0.91, 0.92, 0.93)):
        finish("textcnn_trec", "non-static", accuracy, seed)
    finish("textcnn_trec", "rand", 0.9)
    text = page()
    assert row(text, "textcnn_trec", "non-static") == ["93.6", "92.0 ± 1.0", "-1.6"]
    assert row(text, "textcnn_trec", "rand")[1] == "90.0 (1 of 3 seeds)"
    assert row(text, "textcnn_trec", "static") == ["92.8", "not run", ""]
    assert "`run textcnn_trec`" in text and "20 s" in text and "Abacus" in text


def test_partial_data_is_neither_compared_nor_averaged_in(finish, page):
    finish("fasttext_ag_news", "bigram", 0.5, partial=True)
    cells = row(page(), "fasttext_ag_news", "bigram")
    assert cells == ["not comparable", "50.0 on partial data", ""]
    finish("fasttext_ag_news", "bigram", 0.9, seed=1)
    assert row(page(), "fasttext_ag_news", "bigram")[2] == "-2.5"


def test_the_mean_of_babi_needs_all_twenty_tasks(finish, page):
    for task in range(1, 20):
        finish("dmn_babi", f"qa{task}", 1.0)
    assert row(page(), "dmn_babi", "mean") == ["93.6", "100.0 on 19 of 20", ""]
    finish("dmn_babi", "qa20", 0.0)
    assert row(page(), "dmn_babi", "mean") == ["93.6", "95.0", "+1.4"]


def test_changed_settings_are_shown_and_never_replace_the_recipes_own(finish, page):
    finish("textcnn_mr", "rand", 0.7, changes={"epochs": 1})
    assert row(page(), "textcnn_mr", "rand")[1] == "70.0 with `epochs=1`"
    finish("textcnn_mr", "rand", 0.8)
    assert row(page(), "textcnn_mr", "rand")[1] == "80.0"
    finish("textcnn_mr", "rand", 0.9, changes={"epochs": 1})
    assert row(page(), "textcnn_mr", "rand")[1] == "80.0"


def test_quick_runs_are_refused(finish, page, tmp_path):
    finish("textcnn_cr", "rand", 0.8)
    finish("textcnn_mr", "rand", 0.8, quick=True)
    with pytest.raises(UserError, match="textcnn_mr"):
        page()
    assert not (tmp_path / "results").exists()
