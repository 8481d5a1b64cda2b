"""Learning a WordPiece vocabulary."""

import numpy as np
from tensorflow_text.tools.wordpiece_vocab import wordpiece_tokenizer_learner_lib

from zoo.text.chunks import Corpus
from zoo.text.rules import Rules
from zoo.text.vectorizer import make_vectorizer
from zoo.text.vocabulary import SPECIAL_TOKENS
from zoo.text.wordpiece import MARKERS

# The learner is pure Python, and rarer words barely change its choice.
_WORDS_A_PIECE = 6


def learn_pieces(corpus: Corpus, rules: Rules, size: int) -> list[str]:
    """At most `size` tokens: the markers, single characters, then common pieces.

    This is the learner behind keras-hub's `compute_word_piece_vocabulary`, given
    the words that the zoo's own scanner finds.
    """
    words = make_vectorizer(corpus, rules=rules, max_tokens=size * _WORDS_A_PIECE)
    counts = np.bincount(words.encode(corpus).values, minlength=words.vocabulary_size())
    pairs = zip(words.get_vocabulary(), counts.tolist(), strict=True)
    pieces = wordpiece_tokenizer_learner_lib.learn(
        [(rules.fold(w), n) for w, n in pairs if n and w not in SPECIAL_TOKENS],
        size,
        list(MARKERS),
        lower_thresh=2,
        # Each character takes two ids: to begin a word and to continue one.
        max_unique_chars=(size - len(MARKERS)) // 2,
    )
    return pieces[:size]
