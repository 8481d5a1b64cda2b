"""A weighted sum of the vectors of a text's words and hashed n-grams."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import keras
import numpy as np
from keras import ops

from zoo.layers.configurable import ConfigurableLayer
from zoo.layers.packing import OUTSIDE, Groups, pack
from zoo.parallel import thread_stream
from zoo.primitives import (
    Tensor,
    distinct,
    gather,
    is_for_litert,
    occurrences,
    shapes_are_static,
)
from zoo.text.key_index import KeyIndex, table_shape
from zoo.text.token_ids import TokenIds, batches_by_length
from zoo.text.vocabulary import UNKNOWN_ID

_NGRAM_MULTIPLIER = 116049371  # As in fastText.
_LONGEST_SHORT_ROW = 16
# A word has about ten character n-grams, which at full weight would drown it.
_CHARACTER_WEIGHT = 0.4
_BUCKETS_COUNTED = 6_000_000
# A tally packs each feature above its count, since sorting is several times faster
# than an argsort.
_COUNT_BITS = 0xFFFFFFFF


def _merged(tallies: list[np.ndarray]) -> np.ndarray:
    tally = np.concatenate(tallies)
    tally.sort()
    starts = np.flatnonzero(np.diff(tally >> 32, prepend=-1))
    return tally[starts] & ~_COUNT_BITS | np.add.reduceat(tally & _COUNT_BITS, starts)


class NgramHasher(NamedTuple):
    """Finds a text's features. Id 0 is its end, a word like fastText's `</s>`."""

    vocabulary_size: int
    ngrams: int
    buckets: int
    has_characters: bool

    def __call__(self, ids: Tensor, number: Callable) -> tuple[Tensor, Tensor]:
        """Every feature of a batch, and the text that each is in.

        A feature is a word's id, or the `number` of an n-gram's bucket. One that
        would run past the end of its text is `OUTSIDE`.
        """
        # The tokens, and the place after the last.
        is_word = ops.pad(ids, [[0, 0], [1, 0]], constant_values=1) > 0
        ids = ops.pad(ids, [[0, 0], [0, 1]])
        flat = ops.reshape(ids, [-1])
        hashes, owners = [], []
        if self.has_characters:
            is_character = ids >= self.vocabulary_size
            is_word = ops.logical_and(is_word, ops.logical_not(is_character))
            places, characters = pack(is_character)
            hashes.append(gather(flat, places))
            owners.append(characters.ids)

        places, packed = pack(is_word)
        words = last = gram = gather(flat, places)
        owner = packed.ids
        for _ in range(1, self.ngrams):
            owner = ops.where(last > 0, owner, OUTSIDE)
            last = ops.pad(last[1:], [[0, 1]])
            gram = self.extend(gram, last)
            hashes.append(gram)
            owners.append(owner)
        buckets = [number(part % self.buckets) for part in hashes]
        return ops.concatenate([words, *buckets]), ops.concatenate(
            [packed.ids, *owners]
        )

    @staticmethod
    def extend(grams: Tensor, words: Tensor) -> Tensor:
        """The int32 hashes of n-grams, or words, once each has one more word."""
        return grams * _NGRAM_MULTIPLIER + words

    def document_counts(
        self, texts: TokenIds, room: int = _BUCKETS_COUNTED
    ) -> tuple[np.ndarray, np.ndarray]:
        """The features that occur, sorted, and how many texts have each.

        Buckets are numbered from `vocabulary_size`. While more than `room` of them
        have been met, the rarest are forgotten.
        """
        room += self.vocabulary_size
        batches = batches_by_length(texts.lengths, 1 << 19, 1 << 15)
        tallies: list[np.ndarray] = []
        for found in thread_stream(functools.partial(self._tally, texts), batches):
            tallies.append(found)
            if sum(map(len, tallies)) > 2 * room:
                tallies = [self._commonest(_merged(tallies), room)]
        tally = _merged(tallies)
        return tally >> 32, tally & _COUNT_BITS

    def is_of_characters(self, buckets: np.ndarray, texts: TokenIds) -> np.ndarray:
        """Which of `buckets` hold a character n-gram of `texts`."""
        found = np.zeros(len(buckets), bool)
        for ids in np.array_split(texts.values, len(texts.values) // (1 << 23) + 1):
            found |= np.isin(buckets, ids[ids >= self.vocabulary_size] % self.buckets)
        return found

    def _commonest(self, tally: np.ndarray, room: int) -> np.ndarray:
        """A tally's words, and at most `room` of its buckets."""
        if len(tally) <= room:
            return tally
        counts = tally & _COUNT_BITS
        keeps = tally >> 32 < self.vocabulary_size
        keeps[np.argpartition(counts, -room)[-room:]] = True
        return tally[keeps]

    def _tally(self, texts: TokenIds, rows: np.ndarray) -> np.ndarray:
        ids = ops.convert_to_tensor(texts.take(rows).padded())
        found = self(ids, lambda buckets: buckets + self.vocabulary_size)
        features, owners = map(np.asarray, found)
        pairs = np.sort((features.astype("int64") << 32 | owners)[owners != OUTSIDE])
        features = pairs[np.diff(pairs, prepend=-1) > 0] >> 32
        starts = np.flatnonzero(np.diff(features, prepend=-1))
        return features[starts] << 32 | np.diff(starts, append=len(features))


class NgramBag(ConfigurableLayer):
    """`[texts, length]` ids to `[texts, embedding_dim]`.

    Args:
        vocabulary_size: The number of word ids.
        embedding_dim: The length of each vector.
        ngrams: The longest word n-gram.
        buckets: The range that n-grams are hashed into.
        has_characters: Whether ids include character n-grams.
        weighting: `"mean"` of the known features; `"idf"` for each occurrence; or
            `"tfidf"`, sublinear counts times `idf`. The last two are scaled to unit
            length. Unknown features count towards it, so that unfamiliar text
            gives a short vector.
        kept_buckets: If given, only this many buckets have a row, and there
            is an `idf`; see `fitted`.
    """

    def __init__(
        self,
        vocabulary_size: int,
        embedding_dim: int,
        ngrams: int,
        buckets: int,
        has_characters: bool,
        weighting: str,
        kept_buckets: int | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.vocabulary_size = vocabulary_size
        self.embedding_dim = embedding_dim
        self.ngrams = ngrams
        self.buckets = buckets
        self.has_characters = has_characters
        self.weighting = weighting
        self.kept_buckets = kept_buckets

        groups, slots = table_shape(kept_buckets or 0)
        rows = vocabulary_size
        if ngrams > 1 or has_characters:
            rows += buckets if kept_buckets is None else slots
        # From zero, a feature that training never met adds nothing.
        self.embeddings = self.add_weight(
            (rows, embedding_dim), "zeros", name="embeddings"
        )
        fixed = functools.partial(self.add_weight, trainable=False)
        self._has_idf = weighting != "mean" and kept_buckets is not None
        if self._has_idf:
            self.idf = fixed((rows,), "ones", name="idf")
        if kept_buckets is not None:
            self.keys = fixed((1 + slots,), "zeros", "int32", name="keys")
            self.multipliers = fixed((groups,), "zeros", "int32", name="multipliers")
        self.built = True

    @classmethod
    def fitted(
        cls,
        texts: TokenIds,
        hasher: NgramHasher,
        min_count: int,
        max_buckets: int,
        idf_power: float,
        **kwargs: Any,
    ) -> NgramBag:
        """A bag with IDF from `texts`, and rows only for their commonest buckets."""
        features, counts = hasher.document_counts(
            texts, max(_BUCKETS_COUNTED, max_buckets)
        )
        words = np.searchsorted(features, hasher.vocabulary_size)
        kept = words + np.flatnonzero(counts[words:] >= min_count)
        if len(kept) > max_buckets:
            kept = kept[np.argsort(-counts[kept], kind="stable")[:max_buckets]]
        buckets = (features[kept] - hasher.vocabulary_size).astype("int32")
        index, slots = KeyIndex.build(buckets)
        bag = cls(**hasher._asdict(), kept_buckets=len(kept), **kwargs)
        bag.keys.assign(index.keys)
        bag.multipliers.assign(index.multipliers)
        if bag._has_idf:
            row_counts = np.zeros(bag.idf.shape)
            row_counts[features[:words]] = counts[:words]
            row_counts[UNKNOWN_ID] = 0
            row_counts[hasher.vocabulary_size - 1 + slots] = counts[kept]
            idf = (1 + np.log((1 + len(texts)) / (1 + row_counts))) ** idf_power
            if hasher.has_characters:
                spelling = slots[hasher.is_of_characters(buckets, texts)]
                idf[hasher.vocabulary_size - 1 + spelling] *= _CHARACTER_WEIGHT
                idf[UNKNOWN_ID] *= _CHARACTER_WEIGHT
            bag.idf.assign(idf)
        return bag

    def _bucket_rows(self, buckets: Tensor) -> Tensor:
        """Each bucket's row; that of the unknown word for a bucket with none."""
        if self.kept_buckets is None:
            return buckets + self.vocabulary_size
        slots = KeyIndex(self.keys, self.multipliers).find(buckets)
        has_row = ops.minimum(slots, 1)
        return slots + has_row * (self.vocabulary_size - 1 - UNKNOWN_ID) + UNKNOWN_ID

    def _weights(self, rows: Tensor, texts: Groups) -> tuple[Tensor, Tensor]:
        """Each feature's weight, and what to divide each text's sum by."""
        known = ops.cast(ops.not_equal(rows, UNKNOWN_ID), "float32")
        if self.weighting == "mean":
            return known, texts.sum(known)
        weights = gather(self.idf, rows) if self._has_idf else ops.ones_like(known)
        squares = weights * weights
        if self.weighting == "tfidf":
            count = (occurrences(texts.ids, rows) - 1) * known + 1
            # Each of a feature's occurrences carries an equal share of its weight.
            weights *= (1 + ops.log(count)) / count
            squares = weights * weights * count
        return weights * known, ops.sqrt(texts.sum(squares))

    def call(self, ids: Tensor, training: bool = False) -> Tensor:
        hasher = NgramHasher(
            self.vocabulary_size, self.ngrams, self.buckets, self.has_characters
        )
        features, owners = hasher(ids, self._bucket_rows)
        if shapes_are_static():  # Places that were kept for the shape hold any id.
            features = ops.where(owners == OUTSIDE, 0, features)
        texts = Groups(owners, ops.shape(ids)[0])
        weights, totals = self._weights(features, texts)
        # Finding repeats pays when rows are long or are about to be updated.
        is_wide = self.embedding_dim > _LONGEST_SHORT_ROW
        if training or (is_wide and not is_for_litert()):
            rows, index = distinct(features)
        else:
            rows, index = features, None
        sums = texts.weighted_sum(gather(self.embeddings, rows), index, weights)
        return sums / ops.expand_dims(totals, 1)

    def compute_output_spec(self, ids: Tensor, training: bool = False) -> Tensor:
        return keras.KerasTensor((ids.shape[0], self.embedding_dim))
