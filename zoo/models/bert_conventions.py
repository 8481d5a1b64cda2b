"""How a BERT checkpoint reads text, and the details of its arithmetic."""

import dataclasses
from typing import Any

import keras

from zoo.errors import UserError
from zoo.layers.bert_encoder import BertEncoder
from zoo.text.rules import Rules
from zoo.text.wordpiece import SEPARATOR, START, WordPieceVectorizer, bert_rules


@dataclasses.dataclass(frozen=True)
class Conventions:
    """What a checkpoint was trained with, apart from its sizes and its pieces."""

    lowercase: bool
    strip_accents: bool
    split_han: bool = True
    approximate_gelu: bool = False
    epsilon: float = 1e-12

    @property
    def rules(self) -> Rules:
        """How its texts are split into words."""
        return bert_rules(self.lowercase, self.strip_accents, self.split_han)

    def encoder(
        self, backbone: keras.Model, vectorizer: WordPieceVectorizer, **settings: Any
    ) -> BertEncoder:
        """The layer that runs `backbone`; `settings` are the layer's."""
        if vectorizer.vocabulary_size() > backbone.vocabulary_size:
            raise UserError(
                f"The preset lists {vectorizer.vocabulary_size():,} pieces but has "
                f"vectors for {backbone.vocabulary_size:,}. Give it its own vocabulary."
            )
        longest = min(settings.pop("sequence_length"), backbone.max_sequence_length)
        return BertEncoder(
            backbone,
            vectorizer.id_of(START),
            vectorizer.id_of(SEPARATOR),
            longest,
            approximate_gelu=self.approximate_gelu,
            epsilon=self.epsilon,
            name="transformer",
            **settings,
        )
