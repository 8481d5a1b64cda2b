import json
import runpy
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from tests import samples
from zoo.cli.listing import recipe_scripts
from zoo.data.datasets import DATASETS
from zoo.data.examples import Examples
from zoo.text.embed import save_vectors
from zoo.text.word_vectors import WordVectors

TEST_ONLY_WORD = "zebra"


def generated(name, split):
    """Examples of the shape that a split of a real set has."""
    seed = list(DATASETS[name].splits).index(split)
    texts, labels = samples.topics(60, seed)
    if split == "test":
        texts[0] += f" {TEST_ONLY_WORD}"
    if DATASETS[name].multi_label:
        return Examples(texts, [(x, "extra") for x in labels], multi_label=True)
    if name == "glue/mrpc":
        labels = ["equivalent" if x == "food" else "not_equivalent" for x in labels]
    is_babi = name.startswith("babi")
    pairs = texts[::-1] if is_babi or name in ("glue/mrpc", "glue/rte") else None
    return Examples(
        texts, [(x,) for x in labels], pairs, [(0,)] * 60 if is_babi else None
    )


@pytest.fixture
def offline(monkeypatch, tmp_path):
    """Generated sets in place of real ones, and tiny vector files in `ZOO_DATA`."""
    monkeypatch.setattr("recipes.harness.job.load_dataset", generated)
    monkeypatch.setattr("gensim.downloader.load", pytest.fail)
    monkeypatch.setenv("ZOO_DATA", str(tmp_path / "data"))
    words = [*samples.FILLERS, TEST_ONLY_WORD, "unused"]
    table = np.random.default_rng(0).normal(size=(len(words), 8)).astype("float32")
    for name in ("GoogleNews-vectors-negative300.bin", "glove.8d.txt"):
        save_vectors(WordVectors(words, table), tmp_path / "data" / "vectors" / name)


@pytest.fixture
def script(offline, monkeypatch, capsys, tmp_path):
    """Runs `python recipes/NAME.py --out FOLDER ARGUMENTS` in this process."""

    def run(name, *arguments):
        (path,) = (str(each) for each in recipe_scripts() if each.stem == name)
        folder = tmp_path / "run"
        monkeypatch.setattr(sys, "argv", [path, "--out", str(folder), *arguments])
        with pytest.raises(SystemExit) as stop:
            runpy.run_path(path, run_name="__main__")
        out, err = capsys.readouterr()
        written = folder / "result.json"
        result = json.loads(written.read_text()) if written.exists() else None
        return SimpleNamespace(
            status=stop.value.code, out=out, err=err, folder=folder, result=result
        )

    return run
