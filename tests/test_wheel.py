"""What a user of `pip install .` gets, which an editable install hides."""

import ast
import csv
import importlib.metadata
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests import samples
from tests.processes import run_python

ROOT = Path(__file__).parent.parent
PACKAGES = ("zoo", "export", "recipes")


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy, so that the build neither leaves files here nor finds stale ones."""
    source = tmp_path_factory.mktemp("source")
    left_out = shutil.ignore_patterns("__pycache__", "examples", "results")
    for package in PACKAGES:
        shutil.copytree(ROOT / package, source / package, ignore=left_out)
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    return source


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    options = ["--no-deps", "--no-build-isolation", "--no-index", "--wheel-dir", folder]
    run_python("-m", "pip", "wheel", *options, source)
    return next(folder.glob("*.whl"))


@pytest.fixture
def installed(wheel, tmp_path):
    """Runs a program of a new environment that holds the wheel; gives its output."""
    home = tmp_path / "environment"
    venv.create(home, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": home, "platbase": home})
    python = shutil.which("python", path=paths["scripts"])
    options = ["--no-deps", "--no-index", "--no-compile"]
    run_python("-m", "pip", "--python", python, "install", *options, wheel)
    # This lends our dependencies. The `.pth` of an editable install is not followed.
    Path(paths["purelib"], "lent.pth").write_text(sysconfig.get_path("purelib"))
    variables = os.environ | {
        "PYTHONPATH": "",
        "ZOO_DATA": str(tmp_path / "data"),
        "TFDS_DATA_DIR": str(tmp_path / "cache"),
    }

    def run(program, *arguments, stdin=""):
        process = subprocess.run(
            [shutil.which(program, path=paths["scripts"]), *arguments],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            env=variables,
        )
        assert process.returncode == 0, process.stderr[-4000:]
        return process.stdout

    for package in PACKAGES:
        place = run("python", "-c", f"import {package}; print({package}.__file__)")
        assert Path(place.strip()).is_relative_to(home)
    return run


def test_the_wheel_has_every_module_template_and_sample(source, wheel):
    files = (path for package in PACKAGES for path in (source / package).rglob("*"))
    needed = {path.relative_to(source).as_posix() for path in files if path.is_file()}
    with zipfile.ZipFile(wheel) as archive:
        assert needed - set(archive.namelist()) == set()


def imported_by(code):
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_every_import_is_a_declared_dependency(wheel):
    (metadata,) = importlib.metadata.distributions(path=[str(wheel)])
    requirements = map(Requirement, metadata.requires)
    declared = {
        canonicalize_name(r.name) for r in requirements if "extra" not in str(r.marker)
    } | {"gensim"}  # `zoo.install_gensim` brings it.
    with zipfile.ZipFile(wheel) as archive:
        modules = [name for name in archive.namelist() if name.endswith(".py")]
        imported = {x for name in modules for x in imported_by(archive.read(name))}
    providers = importlib.metadata.packages_distributions()
    undeclared = {
        name
        for name in imported - {*PACKAGES, *sys.stdlib_module_names}
        if not declared & set(map(canonicalize_name, providers.get(name, [])))
    }
    assert "keras" in imported and undeclared == set()


def test_an_installed_wheel_trains_exports_predicts_and_runs_a_recipe(
    installed, tmp_path
):
    installed("zoo", "train", "--out", "run", "--epochs", "2", "--set", "refit=false")
    assert (tmp_path / "run" / "report.html").exists()
    installed("zoo", "export", "run", "--out", "model.tflite")
    answer = installed("zoo", "predict", "model.tflite", stdin="I was charged twice")
    assert json.loads(answer)["label"] == "billing"
    assert {"textcnn", "fasttext_ag_news"} <= set(installed("zoo", "list").split())

    (folder := tmp_path / "data" / "ag_news").mkdir(parents=True)
    for seed, split in enumerate(["train", "test"]):
        texts, labels = samples.topics(60, seed)
        numbers = (samples.LABELS.index(label) + 1 for label in labels)
        with (folder / f"{split}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(zip(numbers, texts, strict=True))
    summary = installed("python", "-m", "recipes.fasttext_ag_news", "--quick")
    assert "accuracy" in summary
    assert any(tmp_path.glob("runs/fasttext_ag_news/*/result.json"))
