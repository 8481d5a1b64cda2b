"""BERT's WordPiece, on the shared scanner and in ops that LiteRT has built in."""

import functools
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import keras
import numpy as np
import tensorflow as tf

from zoo.errors import UserError
from zoo.primitives import nonzero
from zoo.text.chunks import SMALLEST_MAX_BYTES
from zoo.text.rules import Rules, compile_rules
from zoo.text.scanning import MULTIPLIERS, Words
from zoo.text.vectorizer import Vectorizer
from zoo.text.vocabulary import IdTable, Vocabulary, word_keys

PAD, UNKNOWN, START, SEPARATOR, MASK = MARKERS = (
    "[PAD]",
    "[UNK]",
    "[CLS]",
    "[SEP]",
    "[MASK]",
)
CONTINUATION = "##"
# A word of more characters is unknown.
LONGEST_WORD = 100

_RESERVED = re.compile(r"\[\w+\]")
# Added to the key of a piece that continues a word.
_CONTINUES = MULTIPLIERS[-2]
# Pieces are hashed as they are spelled, so one that folding cannot yield never matches.
_VERBATIM = Rules("keep", False, spaces="", ignored="", marks="", singles="")
# As Hugging Face has them: its range for Extension E starts at U+2B920.
_HAN = (
    r"\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002a6df"
    r"\U0002a700-\U0002b81f\U0002b920-\U0002ceaf\U0002f800-\U0002fa1f"
)


def bert_rules(lowercase: bool, strip_accents: bool, split_han: bool = True) -> Rules:
    """How BERT cleans a text and splits it into words."""
    accents = r"\p{Mn}" if strip_accents else ""
    return Rules(
        case="lower" if lowercase else "keep",
        decompose=strip_accents,
        spaces=r"[\t\n\r\p{Z}]",
        ignored=rf"[\p{{Cc}}\p{{Cf}}\p{{Co}}\ufffd{accents}]",
        marks="",
        singles=rf"[\p{{P}}$+<=>^`|~{_HAN if split_han else ''}]",
    )


class _Pieces(NamedTuple):
    ids: IdTable
    longest: int


class _PieceVocabulary(Vocabulary):
    @functools.cached_property
    def pieces(self) -> _Pieces:
        """Finds a piece's id by its key, or else 0."""
        spellings = [token.removeprefix(CONTINUATION) for token in self.tokens]
        continues = np.array([*map(len, spellings)]) < [*map(len, self.tokens)]
        with tf.init_scope():
            ids, keys = word_keys(spellings, compile_rules(_VERBATIM))
        keys += _CONTINUES * continues[ids]
        # Of a token that is listed twice, Hugging Face keeps the later id.
        table = IdTable.build(keys[::-1], ids[::-1], missing=0)
        return _Pieces(table, min(max(map(len, spellings)), LONGEST_WORD))


def _longest_pieces(words: Words, pieces: _Pieces) -> tuple[tf.Tensor, tf.Tensor]:
    """For each character, the id and length of the longest piece there, or zeros."""
    widths = np.arange(1, pieces.longest + 1, dtype="int32")
    # Padding leaves no tensor empty; the text's last character is always a space.
    fits = tf.reshape(widths <= words.remaining[:, None], [-1])
    windows = tf.pad(nonzero(fits), [[0, 1]], constant_values=tf.size(fits) - 1)
    characters, lengths = windows // pieces.longest, windows % pieces.longest + 1
    keys = tf.gather(tf.reshape(words.window_keys(pieces.longest), [-1]), windows)
    keys += tf.cast(tf.gather(words.places, characters) > 0, "int64") * _CONTINUES
    ids = pieces.ids.find(keys)
    # One maximum finds the greatest length and carries its id along.
    count = int(pieces.ids.ids.max()) + 1
    ranks = tf.minimum(ids, 1) * lengths * count + ids
    best = tf.math.unsorted_segment_max(ranks, characters, tf.size(words.places))
    best = tf.maximum(best, 0)
    return best % count, best // count


def _piece_starts(words: Words, lengths: tf.Tensor) -> tf.Tensor:
    """1 at each character that is reached by jumping from its word's start."""
    count = tf.size(lengths)
    # The last character, a space, collects the jumps that leave a word or fail.
    stays = (lengths > 0) & (lengths < words.remaining)
    jumps = tf.where(stays, tf.range(count) + lengths, count - 1)
    in_word = tf.minimum(words.remaining, 1)
    reached = in_word * (1 - tf.minimum(words.places, 1))
    # Each round doubles both the pieces that are found and the reach of a jump.
    for _ in range((LONGEST_WORD - 1).bit_length()):
        reached += tf.math.unsorted_segment_sum(reached, jumps, count)
        jumps = tf.gather(jumps, jumps)
    return reached * in_word


@keras.saving.register_keras_serializable(package="zoo")
class WordPieceVectorizer(Vectorizer):
    """Strings to a BERT checkpoint's own ids, without `[CLS]` and `[SEP]`.

    Each word is cut greedily into the longest pieces. If some part of it has none,
    the whole word is `[UNK]`. A marker that is typed in a text is ordinary text.

    Args:
        vocabulary: Every token of the checkpoint, starting with `[PAD]`.
        rules: From `bert_rules`.
        max_bytes: Texts are cut at this many bytes of UTF-8.
    """

    def __init__(
        self,
        vocabulary: Sequence[str],
        rules: Rules | dict,
        max_bytes: int = SMALLEST_MAX_BYTES,
        name: str = "text_vectorization",
    ) -> None:
        super().__init__(vocabulary, rules, max_bytes, name=name)

    def set_vocabulary(
        self, vocabulary: Sequence[str], idf_weights: None = None
    ) -> None:
        """Replace the pieces; their ids are their places in `vocabulary`."""
        if list(vocabulary[:1]) != [PAD] or not {*vocabulary} >= {*MARKERS}:
            raise UserError(
                f"A WordPiece vocabulary must start with {PAD} and also hold "
                f"{', '.join(MARKERS[1:])}. Choose another preset."
            )
        self._use(_PieceVocabulary(vocabulary, self.rules))

    def adapt(
        self, data: Any, batch_size: int | None = None, steps: int | None = None
    ) -> None:
        """Refuse: the pieces belong to the checkpoint's weights."""
        raise UserError("BERT's vocabulary is fixed. zoo.pretrain learns a new one.")

    def get_vocabulary(self, include_special_tokens: bool = True) -> list[str]:
        """The pieces in the order of their ids; the special ones are `[LIKE_THIS]`."""
        tokens = self._vocabulary.tokens
        return [t for t in tokens if include_special_tokens or not _RESERVED.match(t)]

    def id_of(self, token: str) -> int:
        """The id of a piece or a marker."""
        return self._vocabulary.tokens.index(token)

    def _token_ids(self, words: Words) -> tuple[tf.Tensor, tf.Tensor]:
        assert isinstance(self._vocabulary, _PieceVocabulary)
        ids, lengths = _longest_pieces(words, self._vocabulary.pieces)
        reached = _piece_starts(words, lengths)

        count = tf.size(ids)
        firsts = tf.range(count) - words.places
        fails = (ids < 1) | (words.remaining > LONGEST_WORD)
        failures = tf.math.unsorted_segment_sum(
            reached * tf.cast(fails, "int32"), firsts, count
        )
        unknown = (1 - tf.minimum(words.places, 1)) * self.id_of(UNKNOWN)
        ids = tf.where(tf.gather(failures, firsts) > 0, unknown, ids * reached)
        characters = nonzero(ids)
        return tf.gather(ids, characters), characters

    def get_config(self) -> dict[str, Any]:
        config = super().get_config()
        return {k: config[k] for k in ("name", "vocabulary", "rules", "max_bytes")}
