"""Every script runs, and its command line behaves."""

import pytest

from recipes.harness.job import Job, Request
from recipes.harness.results_page import load_recipes
from recipes.papers.zhang_wallace import FACTORS, widths_near
from zoo.data.datasets import DATASETS
from zoo.models.registry import find_architecture
from zoo.text.word_vectors import WordVectors
from zoo.training.settings import check_settings

RECIPES = load_recipes()


@pytest.mark.parametrize("name", RECIPES)
def test_quick_run(script, shelf, name):
    recipe, extra = RECIPES[name], []
    architecture = recipe.paper.architecture
    if architecture == "bert":
        extra = ["--set", f"preset={shelf.builder_settings('bert')['preset']}"]
    if "sensitivity" in name:
        extra = ["--variant", "widths"]
    run = script(name, "--quick", "--seed", "7", *extra)

    assert run.status == 0, run.err
    assert "not comparable" in run.out and "published" not in run.out
    assert list(run.result["scores"]) == list(recipe.metrics)
    assert run.result["quick"] and run.result["settings"]["seed"] == 7
    assert run.result["environment"]["processor"]
    assert any(run.folder.glob("logs/**/*tfevents*"))
    files = (
        ["model.keras", "report.html", "metrics.json"] if architecture else ["preset"]
    )
    assert all((run.folder / file).exists() for file in files)
    if name == "textcnn_trec":
        words = WordVectors.load(run.folder / "vectors" / "used-1.bin").words
        assert "zebra" in words and "unused" not in words
        assert "zebra" in (run.folder / "logs/summary/words.tsv").read_text("utf-8")
    if "sensitivity" in name:
        assert list(run.result["points"]) == ["1", "1-2-3"]
        assert "1-2-3" in (run.folder / "sensitivity.html").read_text()
        assert any(run.folder.glob("logs/hparams/1-2-3/*tfevents*"))


def test_every_variant_names_a_real_set_and_valid_settings(tmp_path):
    for name, recipe in RECIPES.items():
        for variant in recipe.variants:
            job = Job(recipe, Request(name, variant, 0, False, {}, None), tmp_path)
            assert job.variant.dataset in DATASETS
            points = FACTORS[variant].values() if "sensitivity" in name else [{}]
            for point in points if recipe.paper.architecture else ():
                settings = job.settings | point
                settings.pop("vectors", None)
                check_settings(find_architecture(recipe.paper.architecture), settings)


def test_widths_near_the_best():
    assert list(widths_near(7)) == ["6-7-8", "7-8-9", "7-7-7"]


@pytest.mark.parametrize(
    ("arguments", "mention"),
    [
        ("--variant frozen", "non-static"),
        ("--set epocs=1", "epochs"),
        ("--set seed=1", "--seed"),
        ("--vectors absent.bin", "absent.bin"),
    ],
)
def test_a_mistake_exits_2_and_leaves_the_folder_free(script, arguments, mention):
    run = script("textcnn_trec", *arguments.split())
    assert run.status == 2 and mention in run.err
    assert not any(run.folder.glob("*"))


def test_vectors_that_cannot_be_had_name_the_cure(script, monkeypatch):
    def refuse(name):
        raise ValueError("no connection")

    monkeypatch.delenv("ZOO_DATA")
    monkeypatch.setattr("gensim.downloader.load", refuse)
    run = script("textcnn_trec")
    assert run.status == 2 and "--vectors" in run.err and "GoogleNews" in run.err


def test_list_shows_every_recipe(command):
    listed = command("list").out.split()
    assert "textcnn_mr" in RECIPES and set(RECIPES) <= set(listed)
