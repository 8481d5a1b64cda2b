"""A random BERT checkpoint, small enough to train and export in a test."""

import json
import string
from pathlib import Path

import numpy as np
import safetensors.numpy

from tests.samples import FILLERS

_LETTERS = [*string.ascii_lowercase, *string.digits, *"ßπстой"]
VOCABULARY = [
    *["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"],
    *_LETTERS,
    *(f"##{letter}" for letter in _LETTERS),
    *string.punctuation,
    *"«»。我爱你東京",
    *["the", "and", "is", "it", "not", "good", "bad", "great", "play", "un", "ecole"],
    *["##ing", "##ed", "##er", "##able", "##ly"],
    *FILLERS,
]
_HIDDEN, _INNER, _LAYERS, _POSITIONS = 32, 64, 2, 128


def _weights():
    random = np.random.default_rng(0)
    weights = {}

    def add(name, *shape, bias=True):
        # A vector is a layer normalisation's scale.
        weights[f"{name}.weight"] = random.normal(len(shape) == 1, 0.1, shape)
        if bias:
            weights[f"{name}.bias"] = random.normal(0, 0.05, shape[0])

    add("bert.embeddings.word_embeddings", len(VOCABULARY), _HIDDEN, bias=False)
    add("bert.embeddings.position_embeddings", _POSITIONS, _HIDDEN, bias=False)
    add("bert.embeddings.token_type_embeddings", 2, _HIDDEN, bias=False)
    add("bert.embeddings.LayerNorm", _HIDDEN)
    for layer in (f"bert.encoder.layer.{n}" for n in range(_LAYERS)):
        for part in ("self.query", "self.key", "self.value", "output.dense"):
            add(f"{layer}.attention.{part}", _HIDDEN, _HIDDEN)
        add(f"{layer}.attention.output.LayerNorm", _HIDDEN)
        add(f"{layer}.intermediate.dense", _INNER, _HIDDEN)
        add(f"{layer}.output.dense", _HIDDEN, _INNER)
        add(f"{layer}.output.LayerNorm", _HIDDEN)
    add("bert.pooler.dense", _HIDDEN, _HIDDEN)
    add("cls.predictions.transform.dense", _HIDDEN, _HIDDEN)
    add("cls.predictions.transform.LayerNorm", _HIDDEN)
    weights["cls.predictions.bias"] = random.normal(0, 1, len(VOCABULARY))
    add("cls.seq_relationship", 2, _HIDDEN)
    return {name: array.astype("float32") for name, array in weights.items()}


def write_tiny_preset(folder: Path) -> Path:
    """Write an uncased checkpoint in Hugging Face's format; `preset=` accepts it.

    Its weights are random, so it needs a `learning_rate` of about 3e-3 to learn.
    """
    folder.mkdir(parents=True, exist_ok=True)
    config = {
        "model_type": "bert",
        "vocab_size": len(VOCABULARY),
        "hidden_size": _HIDDEN,
        "intermediate_size": _INNER,
        "num_hidden_layers": _LAYERS,
        "num_attention_heads": 2,
        "max_position_embeddings": _POSITIONS,
        "hidden_act": "gelu",
    }
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer_config.json").write_text('{"do_lower_case": true}')
    (folder / "vocab.txt").write_text("\n".join(VOCABULARY) + "\n", "utf-8")
    path = folder / "model.safetensors"
    safetensors.numpy.save_file(_weights(), path, {"format": "pt"})
    return folder
