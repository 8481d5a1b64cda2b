"""The `TextVectorization` layer that every architecture shares."""

import dataclasses
import itertools
from collections.abc import Iterable, Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from zoo.checking import Count, checked
from zoo.data.stored_texts import StoredTexts
from zoo.errors import UserError
from zoo.graphs import traced_on_first_use
from zoo.primitives import gather, nonzero, pad_rows, tracing_for_litert
from zoo.text.chunks import (
    SMALLEST_MAX_BYTES,
    Chunks,
    Corpus,
    chunk,
    to_utf8,
)
from zoo.text.rules import Rules, RuleTable, resolve_rules
from zoo.text.scanning import MULTIPLIERS, Scan, Words, scan, scan_strings
from zoo.text.token_ids import TokenIds
from zoo.text.vocabulary import (
    SPECIAL_TOKENS,
    Vocabulary,
    commonest_words,
    sentence_ends,
)

MAX_BYTES_LIMIT = 1 << 24
# A graph has the lower cost for each call, and a `Corpus` for each byte.
_MOST_BYTES_FOR_A_GRAPH = 1 << 20
_CHARACTER_BUCKETS = 1_073_741_789  # The largest prime below 2 ** 30.


@keras.saving.register_keras_serializable(package="zoo")
class Vectorizer(keras.layers.TextVectorization):
    """Strings to token ids, by Unicode rules that a `.tflite` can hold.

    The output is `[texts, longest]` int32, padded with 0 and at least one wide.
    Id 1 stands for an unknown word, and the words of `vocabulary` follow. With
    `character_ngrams`, each word's id is followed by the hashes of its n-grams, all
    at or above `vocabulary_size()`. `make_vectorizer` describes the other arguments.
    """

    def __init__(
        self,
        vocabulary: Sequence[str] = (),
        rules: Rules | dict | str = "default",
        max_bytes: int = SMALLEST_MAX_BYTES,
        max_tokens: int | None = None,
        min_count: int = 1,
        character_ngrams: Sequence[int] | None = None,
        name: str = "text_vectorization",
    ) -> None:
        super().__init__(name=name)
        # The stock string table has no built-in LiteRT form; words are found by hash.
        del self._lookup_layer
        if not 0 < max_bytes <= MAX_BYTES_LIMIT:
            raise UserError(f"max_bytes must be from 1 to {MAX_BYTES_LIMIT:,}.")
        if character_ngrams and not (
            len(character_ngrams) == 2
            and 1 <= character_ngrams[0] <= character_ngrams[1] <= 10
        ):
            raise UserError("character_ngrams must be two rising lengths up to 10.")
        self.rules = resolve_rules(rules)
        self.max_bytes = max_bytes
        self.max_tokens = max_tokens
        self.min_count = min_count
        self.character_ngrams = tuple(character_ngrams) if character_ngrams else None
        self.set_vocabulary(vocabulary)
        self.built = True

    def set_vocabulary(
        self, vocabulary: Sequence[str], idf_weights: None = None
    ) -> None:
        """Replace the words; padding and unknown are put first if they are absent."""
        if tuple(vocabulary[: len(SPECIAL_TOKENS)]) != SPECIAL_TOKENS:
            vocabulary = [*SPECIAL_TOKENS, *vocabulary]
        self._use(Vocabulary(vocabulary, self.rules))

    def _use(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._encode_few = traced_on_first_use(
            lambda texts: self._encode_chunks(chunk(texts, self.max_bytes)),
            tf.TensorSpec([None], "string"),
        )

    def adapt(
        self, data: Any, batch_size: int | None = None, steps: int | None = None
    ) -> None:
        """Learn the vocabulary from texts, or from a `Corpus`."""
        if not isinstance(data, Corpus):
            data = Corpus.of(data.take(steps) if steps else data, self.max_bytes)
        most = self.max_tokens and max(self.max_tokens - len(SPECIAL_TOKENS), 0)
        words = commonest_words(data, self.rules, most, self.min_count)
        words += sentence_ends(self.rules)
        self.set_vocabulary(list(dict.fromkeys(words))[:most])

    def get_vocabulary(self, include_special_tokens: bool = True) -> list[str]:
        """The tokens, in the order of their ids."""
        first = 0 if include_special_tokens else len(SPECIAL_TOKENS)
        return self._vocabulary.tokens[first:]

    def vocabulary_size(self) -> int:
        """The number of tokens, with padding and unknown."""
        return len(self._vocabulary.tokens)

    def tokenize(self, text: str) -> list[str]:
        """The folded words of one text, known or not."""
        words = self._scan_text(text)
        return list(map(self.rules.spell, words.spell(np.arange(len(words.keys)))))

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where each word of `tokenize` starts and ends in `text`."""
        words = self._scan_text(text)
        sizes = [len(character.encode("utf-8", "ignore")) for character in text]
        positions = np.searchsorted(np.cumsum(sizes), words.offsets.numpy(), "right")
        starts, ends = positions[words.starts.numpy()], positions[words.ends.numpy()]
        last_parts = positions[words.ends.numpy() - 1]
        ends = np.maximum(ends, last_parts + 1)
        return list(zip(starts.tolist(), ends.tolist(), strict=True))

    def _scan_text(self, text: str) -> Words:
        data = np.frombuffer(to_utf8(text)[0][: self.max_bytes], "uint8")
        return scan(tf.constant(data), self._vocabulary.table)

    def _token_ids(self, words: Words) -> tuple[tf.Tensor, tf.Tensor]:
        """The ids of scanned words, and the character at which each begins."""
        ids = self._vocabulary.word_ids.find(words.keys)
        if not self.character_ngrams:
            return ids, words.starts

        # A word's start and end each count as a character, as fastText's < and >.
        shortest, longest = self.character_ngrams
        shapes = itertools.product(range(shortest, longest + 1), (0, 1), (0, 1))
        width, opens, closes = np.array(
            [(n - a - b, a, b) for n, a, b in shapes if n > a + b], "int32"
        ).T
        keys = tf.gather(words.window_keys(longest), width - 1, axis=1)
        keys += MULTIPLIERS[-2] * opens + MULTIPLIERS[-3] * closes
        hashes = tf.cast(keys % _CHARACTER_BUCKETS, "int32") + self.vocabulary_size()
        spare = tf.expand_dims(words.remaining, 1) - width  # [characters, shapes]
        fits = (spare >= 0) & (
            spare * closes + tf.expand_dims(words.places, 1) * opens <= 0
        )

        characters = tf.size(words.places)
        word_ids = tf.math.unsorted_segment_sum(ids, words.starts, characters)
        grid = tf.concat(
            [tf.expand_dims(word_ids, 1), tf.where(fits, hashes, 0)], axis=1
        )
        grid = tf.reshape(grid, [-1])
        kept = nonzero(grid)
        return gather(grid, kept), kept // (1 + len(width))

    def _encode_chunks(
        self, chunks: Chunks, scan: Scan | None = None
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """The ids of a block's texts end to end, and `[texts + 1]` bounds."""
        words, firsts = scan or scan_strings(chunks.distinct, self._vocabulary.table)
        ids, characters = self._token_ids(words)
        bounds = tf.searchsorted(gather(words.offsets, characters), firsts)
        pieces = tf.gather(
            tf.RaggedTensor.from_row_splits(ids, bounds, validate=False), chunks.order
        )
        return pieces.values, tf.gather(pieces.row_splits, chunks.bounds)

    def call(self, inputs: Any) -> tf.Tensor:
        if not tf.is_tensor(inputs):
            inputs = tf.constant(to_utf8(inputs), "string")
        chunks = chunk(tf.reshape(inputs, [-1]), self.max_bytes)
        return pad_rows(*self._encode_chunks(chunks))

    def encode(self, texts: Corpus | Iterable[str]) -> TokenIds:
        """The ids of any number of texts, without padding."""
        if isinstance(texts, StoredTexts):
            texts = Corpus.of(texts, self.max_bytes)
        if not isinstance(texts, Corpus):
            encoded = to_utf8(texts)
            if sum(map(len, encoded)) < _MOST_BYTES_FOR_A_GRAPH:
                values, bounds = self._encode_few(tf.constant(encoded, "string"))
                return TokenIds(values.numpy(), bounds.numpy())
            texts = Corpus.of_utf8(encoded, self.max_bytes)
        self._vocabulary.word_ids  # noqa: B018  Built once, and not by each thread.
        blocks = texts.map_scans(self._encode_chunks, self._vocabulary.table)
        return TokenIds.concatenate(TokenIds(*map(np.asarray, b)) for b in blocks)

    @tracing_for_litert()
    def encode_bytes(self, data: tf.Tensor) -> tf.Tensor:
        """`[1, ids + 1]` ids of one text as uint8, in ops that LiteRT has built in."""
        table = self._vocabulary.table
        if not self.character_ngrams:
            alphabet = set(self.rules.fold("".join(self._vocabulary.tokens)))
            table = table.restricted_to(alphabet)
        ids, _ = self._token_ids(scan(data, table))
        return tf.reshape(tf.pad(ids, [[0, 1]]), [1, -1])

    def compute_output_spec(self, inputs: keras.KerasTensor) -> keras.KerasTensor:
        return keras.KerasTensor((inputs.shape[0], None), "int32")

    def get_config(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "vocabulary": self.get_vocabulary(),
            "rules": dataclasses.asdict(self.rules),
            "max_bytes": self.max_bytes,
            "max_tokens": self.max_tokens,
            "min_count": self.min_count,
            "character_ngrams": self.character_ngrams,
        }

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Vectorizer:
        return cls(**config)

    # The compiled rules are saved, so a newer Unicode never changes a model.
    def save_own_variables(self, store: Any) -> None:
        for name, array in self._vocabulary.table._asdict().items():
            store[name] = array

    def load_own_variables(self, store: Any) -> None:
        table = RuleTable(*(np.array(store[name]) for name in RuleTable._fields))
        self._use(type(self._vocabulary)(self._vocabulary.tokens, self.rules, table))

    # The stock layer's vocabulary file splits tokens at U+2028 and the like.
    def save_assets(self, dir_path: str) -> None:
        """Write nothing: the vocabulary is in the config."""

    def load_assets(self, dir_path: str) -> None:
        """Read nothing: the vocabulary is in the config."""


@checked
def make_vectorizer(
    texts: Corpus | Iterable[str],
    *,
    rules: str | Rules = "default",
    max_bytes: Count | None = None,
    max_tokens: Count | None = None,
    min_count: Count = 1,
    character_ngrams: tuple[Count, Count] | None = None,
) -> Vectorizer:
    """A `keras.layers.TextVectorization` adapted to `texts`.

    Args:
        texts: What to learn the vocabulary from.
        rules: A `Rules`, or default, cased, kim, kim-cased or fasttext.
        max_bytes: Texts are cut at this many bytes of UTF-8; by default about twice
            the longest, from 1,024 to 65,536.
        max_tokens: The largest vocabulary, with padding and unknown.
        min_count: The fewest occurrences of a word in the vocabulary.
        character_ngrams: The shortest and longest character n-gram, such as
            `(3, 5)`. Only fastText reads these.
    """
    corpus = texts if isinstance(texts, Corpus) else Corpus.of(texts, max_bytes)
    vectorizer = Vectorizer(
        (), rules, corpus.max_bytes, max_tokens, min_count, character_ngrams
    )
    vectorizer.adapt(corpus)
    return vectorizer
