"""Tiny trained models and their artifacts, each made once and when first asked for."""

import pandas as pd

import export
import zoo
from tests import samples
from zoo.models.registry import ARCHITECTURES
from zoo.training.settings import keywords

_SIZES = {
    "embedding_dim": 32,
    "units": 16,
    "context_dim": 8,
    "hidden_dim": 16,
    "feature_maps": 8,
}
_FITTING = {
    "optimizer": "adam",
    "learning_rate": 0.01,
    "batch_size": 16,
    "epochs": 8,
    "patience": 8,
    "min_gain": 0,
    "validation_split": 0.2,
    "max_bytes": 1024,
    "verbose": False,
}


def takes(architecture, setting):
    """Whether an architecture's builder has this keyword."""
    return setting in keywords(ARCHITECTURES[architecture].build)


PAIR_ARCHITECTURES = [name for name in ARCHITECTURES if takes(name, "pairs")]
# Every architecture on one text, and again on pairs if it reads them.
MODELS = [
    *((name, "topics") for name in ARCHITECTURES),
    *((name, "questions") for name in PAIR_ARCHITECTURES),
]


class Shelf:
    """A `task` names a function of `samples`. Tests must not change what they take."""

    def __init__(self, folder):
        self._folder = folder
        self._made = {}

    def _once(self, key, make):
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    def builder_settings(self, architecture):
        """What makes an architecture tiny."""
        settings = {k: size for k, size in _SIZES.items() if takes(architecture, k)}
        if takes(architecture, "preset"):
            from tests.tiny_bert import write_tiny_preset

            folder = self._folder / "preset"
            folder.mkdir(exist_ok=True)
            preset = self._once("preset", lambda: write_tiny_preset(folder))
            settings["preset"] = str(preset)
        return settings

    def train(self, architecture, data, **settings):
        """A new tiny model."""
        settings = self.builder_settings(architecture) | _FITTING | settings
        return zoo.train(data, architecture, **settings)

    def model(self, architecture, task="topics"):
        """The shared model."""

        def train():
            data = getattr(samples, task)(400)
            if task != "questions":
                return self.train(architecture, data, multi_label=task == "tags")
            columns = {name: name for name in data}
            return self.train(architecture, pd.DataFrame(data), **columns)

        return self._once((architecture, task), train)

    def _artifact(self, architecture, task, name, write):
        def make():
            path = self._folder / f"{architecture}-{task}-{name}"
            write(self.model(architecture, task), path)
            return path

        return self._once((architecture, task, name), make)

    def keras_file(self, architecture, task="topics"):
        return self._artifact(architecture, task, "model.keras", lambda m, p: m.save(p))

    def saved_model(self, architecture, task="topics"):
        return self._artifact(architecture, task, "saved", export.to_saved_model)

    def tflite(self, architecture, task="topics", quantize="none"):
        def write(model, path):
            export.to_tflite(model, path, quantize)

        return self._artifact(architecture, task, f"{quantize}.tflite", write)
