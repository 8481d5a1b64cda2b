"""The model that pre-training starts from: a checkpoint's, or a new one."""

from typing import NamedTuple

import keras
import numpy as np
from keras_hub import models

from zoo.models.bert_checkpoint import Checkpoint
from zoo.models.bert_conventions import Conventions
from zoo.text.chunks import Corpus
from zoo.text.wordpiece import WordPieceVectorizer
from zoo.training.pretraining.pieces import learn_pieces
from zoo.training.pretraining.settings import NewModel


class Start(NamedTuple):
    """A backbone, how it reads text, and any heads that it was trained with."""

    backbone: keras.Model
    vectorizer: WordPieceVectorizer
    conventions: Conventions
    heads: dict[str, np.ndarray]

    @classmethod
    def from_checkpoint(cls, checkpoint: Checkpoint, max_bytes: int) -> Start:
        """Everything that `checkpoint` has."""
        vectorizer = checkpoint.vectorizer(max_bytes)
        backbone = checkpoint.backbone()
        return cls(backbone, vectorizer, checkpoint.conventions, checkpoint.heads())

    @classmethod
    def from_scratch(cls, corpus: Corpus, sizes: NewModel, positions: int) -> Start:
        """Random weights, and pieces that are learned from `corpus`."""
        conventions = Conventions(sizes.lowercase, strip_accents=sizes.lowercase)
        pieces = learn_pieces(corpus, conventions.rules, sizes.vocabulary_size)
        backbone = models.BertBackbone(
            vocabulary_size=len(pieces),
            num_layers=sizes.num_layers,
            num_heads=sizes.num_heads,
            hidden_dim=sizes.hidden_dim,
            intermediate_dim=4 * sizes.hidden_dim,
            max_sequence_length=positions,
        )
        vectorizer = WordPieceVectorizer(pieces, conventions.rules, corpus.max_bytes)
        return cls(backbone, vectorizer, conventions, {})
