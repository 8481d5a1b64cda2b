"""Text classifiers in Keras.

Importing this package is quick, and is all that `keras.models.load_model` needs.
"""

import importlib
from types import ModuleType

import wrapt

from zoo.errors import UserError
from zoo.lazy import lazy_attributes

_HOMES = {
    "analogy": "zoo.text.similarity",
    "attention": "zoo.models.registry",
    "build_bert": "zoo.models.bert",
    "build_dmn": "zoo.models.dmn",
    "build_fasttext": "zoo.models.fasttext",
    "build_han": "zoo.models.han",
    "build_rcnn": "zoo.models.rcnn",
    "build_textcnn": "zoo.models.textcnn",
    "distill": "zoo.training.distillation",
    "embed": "zoo.text.embed",
    "emit_answers": "zoo.models.dmn",
    "Examples": "zoo.data.examples",
    "explain": "zoo.evaluation.explanation",
    "make_vectorizer": "zoo.text.vectorizer",
    "neighbours": "zoo.text.similarity",
    "pretrain": "zoo.training.pretraining",
    "Rules": "zoo.text.rules",
    "score_analogies": "zoo.text.similarity",
    "train": "zoo.training.api",
}
__all__ = ["UserError", *_HOMES]
__getattr__ = lazy_attributes(__name__, _HOMES)


def _register_stand_ins(keras: ModuleType) -> None:
    """Name the classes that a saved model starts from, without importing them yet.

    Importing them here would be circular when one of them is what imported Keras.
    """
    for module, name in [
        ("zoo.models.classifier", "TextClassifier"),
        ("zoo.text.vectorizer", "Vectorizer"),
    ]:

        def from_config(config: dict, module: str = module, name: str = name) -> object:
            return getattr(importlib.import_module(module), name).from_config(config)

        stand_in = type(name, (), {"from_config": staticmethod(from_config)})
        keras.saving.get_custom_objects().setdefault(f"zoo>{name}", stand_in)


wrapt.register_post_import_hook(_register_stand_ins, "keras")
