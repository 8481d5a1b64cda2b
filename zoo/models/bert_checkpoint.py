"""BERT checkpoints, through keras-hub, with what its loaders get wrong put right.

Importing this imports keras-hub, which takes seconds and is not to be had everywhere.
"""

import functools
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import keras
import numpy as np
import safetensors.numpy
from huggingface_hub import constants as hub
from keras_hub import models
from keras_hub.src.utils import preset_utils
from keras_hub.src.utils.transformers.safetensor_utils import SafetensorLoader

from zoo.errors import UserError
from zoo.models.bert_conventions import Conventions
from zoo.text.wordpiece import WordPieceVectorizer

# Mirrors have users set this to decades, which overflows the hub client's `epoll`.
hub.HF_HUB_ETAG_TIMEOUT = min(hub.HF_HUB_ETAG_TIMEOUT, 24 * 60 * 60)

# Beside a keras-hub preset: what its format has no place for.
CONVENTIONS_FILE = "zoo.json"
_HEADS_FILE = "heads.safetensors"

_BACKBONES = {
    "bert": models.BertBackbone,
    "distilbert": models.DistilBertBackbone,
    "keras_hub>BertBackbone": models.BertBackbone,
    "keras_hub>DistilBertBackbone": models.DistilBertBackbone,
}
_IS_APPROXIMATE = {"gelu": False, "gelu_new": True, "gelu_pytorch_tanh": True}
_HEAD_PREFIXES = ("cls.", "vocab_")
_CURE = (
    "Give a keras-hub preset such as bert_base_en_uncased, a Hugging Face name such "
    "as google-bert/bert-base-cased, or a folder."
)


class _Tensors(SafetensorLoader):
    """Also reads checkpoints that lack a pooler, or DistilBERT's name prefix."""

    def names(self) -> list[str]:
        if self.safetensor_config:
            return list(self.safetensor_config["weight_map"])
        path = preset_utils.get_file(self.preset, preset_utils.SAFETENSOR_FILE)
        with safetensors.safe_open(path, "np") as file:
            return file.keys()

    def port_weight(
        self, keras_variable: Any, hf_weight_key: str, hook_fn: Any = None
    ) -> None:
        name = hf_weight_key.removeprefix("distilbert.")
        if not name.startswith("pooler.") or any(name in n for n in self.names()):
            super().port_weight(keras_variable, name, hook_fn)


def _handle(preset: str | os.PathLike[str]) -> str:
    """`preset` as keras-hub names it."""
    name = os.fspath(preset)
    if (folder := Path(name).expanduser()).is_dir():
        return str(folder.resolve())
    if name in preset_utils.BUILTIN_PRESETS or "://" in name:
        return name
    is_path = not isinstance(preset, str) or name.startswith((".", "/", "~"))
    if is_path or name.count("/") != 1 or folder.exists():
        raise UserError(f"There is no preset or folder named {name!r}. {_CURE}")
    return f"hf://{name}"


class Checkpoint:
    """A keras-hub preset, a Hugging Face model, or a folder in the format of either.

    Files are fetched when they are first needed.
    """

    def __init__(self, preset: str | os.PathLike[str]) -> None:
        self.name, self._handle = os.fspath(preset), _handle(preset)
        self._config = self._json(preset_utils.CONFIG_FILE)
        if not self._config:
            raise UserError(
                f"Found no config.json for {self.name!r}. Check the name and the "
                f"connection. {_CURE}"
            )
        self._is_keras = "registered_name" in self._config
        kind = self._config.get("registered_name" if self._is_keras else "model_type")
        kind = str(kind).replace("keras_nlp>", "keras_hub>")
        positions = self._config.get("position_embedding_type", "absolute")
        if kind not in _BACKBONES or positions != "absolute":
            raise UserError(
                f"{self.name} is a {kind} model with {positions} positions. Choose a "
                "BERT, DistilBERT or MiniLM checkpoint with absolute positions."
            )
        self._class = _BACKBONES[kind]

    def _file(self, name: str) -> Path | None:
        try:
            return Path(preset_utils.get_file(self._handle, name))
        except FileNotFoundError:
            return None
        # Each hub's client has errors of its own.
        except Exception as error:
            cure = "Check the name and the connection"
            raise self._failure("fetched", cure, error) from error

    def _failure(self, action: str, cure: str, error: Exception) -> UserError:
        reason = str(error).strip().partition("\n")[0][:200]
        return UserError(f"{self.name} could not be {action} ({reason}). {cure}.")

    def _json(self, name: str) -> dict[str, Any]:
        path = self._file(name)
        try:
            return dict(json.loads(path.read_bytes())) if path else {}
        except (TypeError, ValueError) as error:
            raise self._failure("read", f"Mend its {name}", error) from error

    @property
    def hidden_dim(self) -> int:
        """The length of a hidden state."""
        if self._is_keras:
            return self._config["config"]["hidden_dim"]
        return self._config.get("hidden_size") or self._config["dim"]

    @functools.cached_property
    def vocabulary(self) -> list[str]:
        """The pieces, in the order of their ids."""
        name = "assets/tokenizer/vocabulary.txt" if self._is_keras else "vocab.txt"
        if path := self._file(name):
            try:
                text = path.read_bytes().decode("utf-8-sig")
            except UnicodeDecodeError as error:
                raise self._failure("read", f"Save {name} as UTF-8", error) from error
            # Not `splitlines`: some vocabularies have U+2028 as a piece.
            lines = text.removesuffix("\n").split("\n")
            return [line.removesuffix("\r") for line in lines]
        model = self._json("tokenizer.json").get("model", {})
        if model.get("type", "WordPiece") != "WordPiece" or "vocab" not in model:
            raise UserError(
                f"{self.name} has no WordPiece vocabulary ({name}). Choose a "
                "checkpoint that has, such as google-bert/bert-base-multilingual-cased."
            )
        return sorted(model["vocab"], key=model["vocab"].get)

    @functools.cached_property
    def conventions(self) -> Conventions:
        """How it reads text, and the details of its arithmetic."""
        if self._is_keras:
            if saved := self._json(CONVENTIONS_FILE):
                return Conventions(**saved)
            # keras-hub's uncased tokenizers keep accents, which their pieces lack.
            config = self._json("tokenizer.json").get("config", {})
            lowercase = config.get("lowercase", self._looks_uncased())
            approximate = self._class is models.BertBackbone
            return Conventions(lowercase, lowercase, approximate_gelu=approximate)

        activation = self._config.get("hidden_act") or self._config.get("activation")
        if (activation := activation or "gelu") not in _IS_APPROXIMATE:
            raise UserError(f"{self.name} uses {activation}. Choose one with GELU.")
        config = self._json("tokenizer_config.json")
        lowercase = config.get("do_lower_case", self._looks_uncased())
        strip_accents = config.get("strip_accents")
        return Conventions(
            lowercase,
            lowercase if strip_accents is None else strip_accents,
            config.get("tokenize_chinese_chars", True),
            _IS_APPROXIMATE[activation],
            self._config.get("layer_norm_eps", 1e-12),
        )

    def _looks_uncased(self) -> bool:
        return not any(len(p) == 1 and "A" <= p <= "Z" for p in self.vocabulary)

    def vectorizer(self, max_bytes: int) -> WordPieceVectorizer:
        """Its tokenizer."""
        return WordPieceVectorizer(self.vocabulary, self.conventions.rules, max_bytes)

    def backbone(self) -> keras.Model:
        """A new keras-hub backbone with its weights."""
        try:
            if self._is_keras:
                return self._class.from_preset(self._handle)
            converter = preset_utils.get_preset_loader(self._handle).converter
            sizes = converter.convert_backbone_config(self._config)
            if self._class is models.BertBackbone:
                sizes["num_segments"] = self._config.get("type_vocab_size", 2)
            backbone = self._class(**sizes)
            with _Tensors(self._handle) as tensors:
                converter.convert_weights(backbone, tensors, self._config)
        except (OSError, KeyError, ValueError, safetensors.SafetensorError) as error:
            cure = "It needs whole weights, in model.safetensors or model.weights.h5"
            raise self._failure("loaded", cure, error) from error
        return backbone

    def heads(self) -> dict[str, np.ndarray]:
        """Its pre-training heads by their Hugging Face names; keras-hub drops them."""
        if self._is_keras:
            path = self._file(_HEADS_FILE)
            return safetensors.numpy.load_file(path) if path else {}
        with _Tensors(self._handle) as tensors:
            names = [n for n in tensors.names() if n.startswith(_HEAD_PREFIXES)]
            return {name: tensors.get_tensor(name) for name in names}


def write_checkpoint(
    folder: Path,
    backbone: keras.Model,
    vocabulary: list[str],
    conventions: Conventions,
    heads: Mapping[str, np.ndarray],
) -> None:
    """Write a keras-hub preset that `Checkpoint` reads back without loss."""
    backbone.save_to_preset(str(folder))
    is_bert = isinstance(backbone, models.BertBackbone)
    tokenizer = (models.BertTokenizer if is_bert else models.DistilBertTokenizer)(
        vocabulary,
        lowercase=conventions.lowercase,
        strip_accents=conventions.strip_accents,
        split_on_cjk=conventions.split_han,
    )
    tokenizer.save_to_preset(str(folder))
    (folder / CONVENTIONS_FILE).write_text(json.dumps(vars(conventions), indent=2))
    arrays = {name: np.ascontiguousarray(array) for name, array in heads.items()}
    safetensors.numpy.save_file(arrays, folder / _HEADS_FILE)
