"""Copies of a trained classifier that know fewer words."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np

from zoo.layers.bert_encoder import BertEncoder
from zoo.layers.embedding import WordEmbedding
from zoo.layers.outputs import Output
from zoo.layers.sentences import SentenceNumbers
from zoo.models.architecture import BYTES_A_WORD
from zoo.models.classifier import TextClassifier
from zoo.text.vectorizer import Vectorizer
from zoo.text.vocabulary import SENTENCE_ENDS, SPECIAL_TOKENS
from zoo.text.wordpiece import CONTINUATION, MARKERS, WordPieceVectorizer

# Pruning stops here, short of a model that reads nothing.
FEWEST_WORDS = 20


def zipf_counts(words: int) -> np.ndarray:
    """About how often each id occurs: ids are in order of falling count."""
    return words / (np.arange(words) + 10.0)


def vectorizer_with(vectorizer: Vectorizer, kept: np.ndarray) -> Vectorizer:
    """A copy that has only the `kept` ids, numbered anew."""
    tokens = vectorizer.get_vocabulary()
    config = vectorizer.get_config() | {"vocabulary": [tokens[i] for i in kept]}
    copy = type(vectorizer).from_config(config)
    rule_table: dict[str, np.ndarray] = {}
    vectorizer.save_own_variables(rule_table)
    copy.load_own_variables(rule_table)
    return copy


def reassemble(
    model: TextClassifier,
    kept: np.ndarray,
    vectorizer: Vectorizer,
    encoder: keras.Model,
    output_layer: Output,
) -> TextClassifier:
    """A classifier of these parts, with `model`'s labels and calibration."""
    info = model.info
    pruned = TextClassifier(
        vectorizer,
        encoder,
        output_layer,
        info.labels,
        model.batch_positions,
        info.thresholds,
        info.min_score,
    )
    pruned.calibration.set_weights(model.calibration.get_weights())
    # Familiar texts now have fewer known words, and must not lose trust for it.
    counts = zipf_counts(model.vectorizer.vocabulary_size())
    familiar = pruned.calibration.familiar_share
    familiar.assign(familiar.numpy() * counts[kept].sum() / counts.sum())
    return pruned


def _by_need(vectorizer: Vectorizer) -> tuple[np.ndarray, int]:
    """Ids from the most needed to the least, and how many must stay."""
    tokens = vectorizer.get_vocabulary()
    vital = {*SPECIAL_TOKENS, *SENTENCE_ENDS}
    if isinstance(vectorizer, WordPieceVectorizer):
        # With every character left, a word that loses its piece is still spelled.
        characters = (t for t in tokens if len(t.removeprefix(CONTINUATION)) == 1)
        vital |= {*MARKERS, *characters}
    words = set(vectorizer.get_vocabulary(include_special_tokens=False))
    tiers = np.array([0 if t in vital else 1 if t in words else 2 for t in tokens])
    return np.argsort(tiers, kind="stable"), int(np.sum(tiers == 0)) + FEWEST_WORDS


def _word_tables(encoder: keras.Model) -> list[keras.Variable]:
    """The weights that have a row for each id."""
    tables = []
    for layer in encoder.layers:
        if isinstance(layer, WordEmbedding):
            tables += layer.weights
        elif isinstance(layer, BertEncoder):
            tables.append(layer.backbone.token_embedding.embeddings)
    return tables


def _layer_for(layer: keras.Layer, tokens: Sequence[str], kept: np.ndarray) -> Any:
    """A new layer like `layer`, for a vocabulary of `tokens`."""
    if isinstance(layer, SentenceNumbers):
        return SentenceNumbers.for_tokens(tokens, name=layer.name)
    saved = keras.saving.serialize_keras_object(layer)
    config = saved["config"]
    if isinstance(layer, WordEmbedding):
        config["vocabulary_size"] = len(tokens)
    elif isinstance(layer, BertEncoder):
        config["backbone"]["config"]["vocabulary_size"] = len(tokens)
        for marker in ("start_id", "separator_id"):
            config[marker] = int(np.searchsorted(kept, config[marker]))
    return keras.saving.deserialize_keras_object(saved)


def prune_vocabulary(
    model: TextClassifier, room: float, bytes_a_weight: int
) -> TextClassifier:
    """An `Architecture.prune`: keep the commonest words; the rest become unknown."""
    tables = _word_tables(model.encoder)
    if not tables:
        return model
    word_bytes = BYTES_A_WORD + bytes_a_weight * sum(t.shape[1] for t in tables)
    order, fewest = _by_need(model.vectorizer)
    kept = np.sort(order[: fewest + int(room / word_bytes)])

    vectorizer = vectorizer_with(model.vectorizer, kept)
    tokens = vectorizer.get_vocabulary()
    encoder = keras.models.clone_model(
        model.encoder, clone_function=lambda layer: _layer_for(layer, tokens, kept)
    )
    for old, new in zip(model.encoder.weights, encoder.weights, strict=True):
        new.assign(old.numpy()[kept] if any(old is t for t in tables) else old)
    output_layer = _layer_for(model.output_layer, tokens, kept)
    pruned = reassemble(model, kept, vectorizer, encoder, output_layer)
    output_layer.set_weights(model.output_layer.get_weights())
    return pruned
