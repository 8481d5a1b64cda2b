"""BERT: Devlin et al. 2019, https://arxiv.org/abs/1810.04805."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import keras
import numpy as np
from pydantic import Field

from zoo.checking import Count, Positive, Share, checked
from zoo.console import notify
from zoo.errors import UserError
from zoo.layers.bert_encoder import Pooling
from zoo.layers.outputs import LinearOutput
from zoo.models.architecture import Architecture, DataProfile
from zoo.models.classifier import TextClassifier, id_inputs
from zoo.text.chunks import Corpus
from zoo.text.token_ids import TokenIds
from zoo.text.wordpiece import WordPieceVectorizer

if TYPE_CHECKING:
    from zoo.models.bert_checkpoint import Checkpoint

DEFAULT_PRESET = "sentence-transformers/all-MiniLM-L6-v2"
Preset = str | Path
# Room for three markers and a token of each text.
SequenceLength = Annotated[int, Field(ge=5)]

# Ample for 512 tokens of any script.
_MAX_BYTES_WITHOUT_DATA = 4096


def open_checkpoint(preset: Preset) -> Checkpoint:
    """The checkpoint that `preset` names. Only now is keras-hub imported."""
    try:
        from zoo.models.bert_checkpoint import Checkpoint
    except ImportError as error:
        raise UserError(
            f"BERT needs keras-hub, which cannot be imported here ({error}). Install "
            "keras-nlp, or choose another model."
        ) from error
    return Checkpoint(preset)


@checked
def make_wordpiece(
    texts: Corpus | None = None,
    *,
    preset: Preset = DEFAULT_PRESET,
    max_bytes: Count | None = None,
) -> WordPieceVectorizer:
    """A checkpoint's tokenizer, as a `keras.layers.TextVectorization`.

    Args:
        texts: What to choose `max_bytes` from.
        preset: A keras-hub preset, a Hugging Face name or a folder.
        max_bytes: Texts are cut at this many bytes of UTF-8; by default about twice
            the longest, from 1,024 to 65,536.
    """
    fitting = texts.max_bytes if isinstance(texts, Corpus) else _MAX_BYTES_WITHOUT_DATA
    return open_checkpoint(preset).vectorizer(max_bytes or fitting)


@checked
def build_bert_classifier(
    vectorizer: WordPieceVectorizer,
    labels: Sequence[str],
    *,
    preset: Preset = DEFAULT_PRESET,
    sequence_length: SequenceLength = 256,
    pooling: Pooling = "mean",
    dropout: Share = 0.1,
    head_speed: Positive = 10.0,
    freeze_encoder: bool = False,
    pairs: bool = False,
    multi_label: bool = False,
    corpus: TokenIds | None = None,
) -> TextClassifier:
    """A pre-trained transformer, pooling and a dense layer.

    The paper's model is `pooling="cls", head_speed=1`.

    Args:
        vectorizer: From `make_wordpiece`, with the same `preset`.
        labels: The names of the classes.
        preset: A keras-hub preset, a Hugging Face name or a folder: BERT,
            DistilBERT or MiniLM.
        sequence_length: The most tokens that are read, up to the checkpoint's limit.
        pooling: The `"mean"` of all tokens, or `"cls"` for the first.
        dropout: The rate on hidden states and on attention weights.
        head_speed: How many times as fast as the encoder the dense layer learns.
        freeze_encoder: Train only the dense layer.
        pairs: Whether there is a second input, `text_pair`.
        multi_label: Whether a text may have any number of labels.
        corpus: The training texts, to report those that are too long.
    """
    checkpoint = open_checkpoint(preset)
    if vectorizer.get_vocabulary() != checkpoint.vocabulary:
        raise UserError(f"This vectorizer is not {preset}'s. Use zoo.build_bert.")
    transformer = checkpoint.conventions.encoder(
        checkpoint.backbone(),
        vectorizer,
        sequence_length=sequence_length,
        pooling=pooling,
        dropout=dropout,
        trainable=not freeze_encoder,
    )
    longest = transformer.sequence_length
    if corpus and (cut := np.sum(corpus.lengths > longest - 2)):
        notify(f"{cut:,} texts are read only up to sequence_length, {longest} tokens.")

    inputs = id_inputs(2 if pairs else 1)
    # Adam's steps are of one size for all weights, so larger inputs learn faster.
    features = keras.layers.Rescaling(head_speed, name="speed")(transformer(inputs))
    encoder = keras.Model(inputs, features, name="bert")
    output = LinearOutput(len(labels), multi_label, initializer="zeros", name="logits")
    return TextClassifier(vectorizer, encoder, output, labels, batch_positions=1 << 9)


def build_bert(
    preset: Preset,
    labels: Sequence[str],
    *,
    max_bytes: int | None = None,
    **settings: Any,
) -> TextClassifier:
    """A classifier around a checkpoint and its own tokenizer.

    Args:
        preset: A keras-hub preset, a Hugging Face name or a folder.
        labels: The names of the classes.
        max_bytes: Texts are cut at this many bytes of UTF-8; by default 4,096.
        **settings: Those of `zoo list bert`, and `pairs` and `multi_label`.
    """
    vectorizer = make_wordpiece(preset=preset, max_bytes=max_bytes)
    return build_bert_classifier(vectorizer, labels, preset=preset, **settings)


# The paper's optimiser, for fine-tuning and for pre-training.
ADAMW: dict[str, Any] = {
    "schedule": "linear",
    "warmup": 0.1,
    "weight_decay": 0.01,
    "clip_norm": 1.0,
    "epsilon": 1e-6,
}


def learning_rate_for(hidden_dim: int) -> float:
    """The paper's 4e-5 or so for BERT-Base; narrower models take larger steps."""
    return min(float(f"{4e-5 * (768 / hidden_dim) ** 2:.1e}"), 5e-4)


def _defaults(data: DataProfile, chosen: Mapping[str, Any]) -> dict[str, Any]:
    # Little data needs more passes to make up enough steps.
    epochs = min(max(math.ceil(40_000 / data.examples), 2), 10)
    defaults = ADAMW | {
        "epochs": epochs,
        # The last epochs of a linear schedule are usually its best.
        "patience": chosen.get("epochs", epochs),
        "batch_size": 32 if data.examples >= 2_000 else 16,
        "group_by_length": True,
    }
    if "learning_rate" in chosen or chosen.get("freeze_encoder"):
        return defaults
    checkpoint = open_checkpoint(chosen.get("preset", DEFAULT_PRESET))
    return defaults | {"learning_rate": learning_rate_for(checkpoint.hidden_dim)}


BERT = Architecture(
    "A pre-trained transformer: the most accurate, above all with few examples",
    build_bert_classifier,
    _defaults,
    make_wordpiece,
)
