"""Writes a format's files, once, with the commit that releases it.

    python tests/released/make.py format-N [MODEL]...

`format-1` has every model, and is from commit 9a4aff9. A later folder has those whose
files changed. The training texts are the generated ones of `tests/samples.py`.
"""

import json
import os
import sys
import tempfile
import zipfile
from pathlib import Path

import pandas as pd

import export
import zoo
from tests import samples, tiny_bert
from zoo.models.registry import ARCHITECTURES

HERE = Path(__file__).resolve().parent / sys.argv[1]
TEXTS = [*samples.HARD_TEXTS[:-1], "pizzas towers", "Soup. Ber bet tennis! Kin mun."]
FITTING = {"optimizer": "adam", "learning_rate": 0.02, "epochs": 4, "batch_size": 16}

topics, tags = samples.topics(300), samples.tags(300)
questions = pd.DataFrame(samples.questions(300))
answers = questions.replace({"label": {"food": "food,drink", "sport": "sport,drink"}})
bag = {"embedding_dim": 4, "character_ngrams": None, "max_ngrams": 100}
recurrent = {"embedding_dim": 4, "units": 4}
MODELS = {
    "fasttext": (topics, bag),
    "fasttext-characters": (
        topics,
        bag | {"character_ngrams": (3, 5), "weighting": "tfidf", "idf_power": 1},
    ),
    "fasttext-hierarchical": (topics, bag | {"loss": "hierarchical"}),
    "fasttext-tags": (tags, bag | {"multi_label": True}),
    "textcnn": (topics, {"embedding_dim": 4, "feature_maps": 4}),
    "rcnn": (topics, {"embedding_dim": 4, "context_dim": 4, "hidden_dim": 4}),
    "han": (topics, recurrent),
    "dmn": (topics, recurrent),
    "dmn-answers": (
        answers,
        {"embedding_dim": 8, "units": 8, "answer_separator": ",", "epochs": 15},
    ),
    "bert": (questions, {"preset": "preset", "learning_rate": 0.01, "epochs": 8}),
}


def expected_of(path: Path) -> dict:
    model = export.load(path)
    scores = model.predict(samples.inputs_for(model, TEXTS))
    given = model.info.decide(scores)
    return {
        "info": json.loads(model.info.to_json()),
        "labels": [[model.info.labels[i] for i in row.nonzero()[0]] for row in given],
        "probabilities": scores.astype(float).round(7).tolist(),
    }


def deflate(source: str, destination: Path) -> None:
    """Keras stores a file's members uncompressed; these are the same members."""
    with (
        zipfile.ZipFile(source) as plain,
        zipfile.ZipFile(destination, "w", zipfile.ZIP_DEFLATED) as small,
    ):
        for name in plain.namelist():
            small.writestr(name, plain.read(name))


HERE.mkdir()  # Fails if they were made before.
with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    tiny_bert._HIDDEN, tiny_bert._INNER, tiny_bert._POSITIONS = 8, 16, 32
    tiny_bert.write_tiny_preset(Path("preset"))
    for name in sys.argv[2:] or MODELS:
        data, settings = MODELS[name]
        settings = FITTING | {"refit": False, "verbose": False} | settings
        model = zoo.train(data, name.partition("-")[0], **settings)
        model.save("model.keras")
        deflate("model.keras", HERE / f"{name}.keras")
        if name == "fasttext":
            export.to_tflite(model, HERE / "fasttext.tflite")

files = sorted([*HERE.glob("*.keras"), *HERE.glob("*.tflite")])
expected = {
    "architectures": list(ARCHITECTURES),
    "inputs": {"text": TEXTS, "text_pair": TEXTS[::-1]},
    "files": {path.name: expected_of(path) for path in files},
}
(HERE / "expected.json").write_text(json.dumps(expected) + "\n")
