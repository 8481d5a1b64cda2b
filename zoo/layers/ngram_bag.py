"""A weighted sum of the vectors of a text's words and hashed n-grams."""

import functools
from typing import Any, NamedTuple

import keras
import numpy as np
from keras import ops

from zoo.layers.configurable import ConfigurableLayer
from zoo.layers.packing import Groups, leading, pack
from zoo.parallel import thread_map
from zoo.primitives import Tensor, gather, occurrences
from zoo.text.key_index import KeyIndex
from zoo.text.token_ids import TokenIds, batches_by_length
from zoo.text.vocabulary import UNKNOWN_ID

_NGRAM_MULTIPLIER = 116049371  # As in fastText.


class NgramHasher(NamedTuple):
    """Finds a text's features. Id 0 is its end, a word like fastText's `</s>`."""

    vocabulary_size: int
    ngrams: int
    buckets: int
    has_characters: bool

    def __call__(self, ids: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Word ids and their texts; n-gram buckets and theirs.

        An n-gram that would run past the end of its text belongs to a spare text.
        """
        ids = ops.pad(ids, [[0, 0], [0, 1]])
        texts, width = ops.shape(ids)
        flat = ops.reshape(ids, [-1])
        is_word = leading(ops.sum(ops.minimum(ids, 1), axis=1) + 1, width)
        hashes, owners = [flat[:0]], [flat[:0]]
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
            owner = ops.where(last > 0, owner, texts)
            last = ops.pad(last[1:], [[0, 1]])
            gram = gram * _NGRAM_MULTIPLIER + last
            hashes.append(gram)
            owners.append(owner)
        buckets = ops.concatenate(hashes) % self.buckets
        return words, packed.ids, buckets, ops.concatenate(owners)

    def document_counts(self, texts: TokenIds) -> tuple[np.ndarray, np.ndarray]:
        """The features that occur, sorted, and how many texts have each.

        A feature is a word's id, or a bucket plus `vocabulary_size`.
        """
        batches = batches_by_length(texts.lengths, 1 << 19, 1 << 15)
        found = thread_map(functools.partial(self._count_batch, texts), batches)
        # Sorting packed pairs is several times faster than an argsort.
        pairs = np.sort(np.concatenate(found))
        starts = np.flatnonzero(np.diff(pairs >> 32, prepend=-1))
        return pairs[starts] >> 32, np.add.reduceat(pairs & 0xFFFFFFFF, starts)

    def _count_batch(self, texts: TokenIds, rows: np.ndarray) -> np.ndarray:
        ids = ops.convert_to_tensor(texts.take(rows).padded())
        words, word_texts, buckets, bucket_texts = map(np.asarray, self(ids))
        features = np.r_[words, buckets + self.vocabulary_size].astype("int64")
        owners = np.r_[word_texts, bucket_texts]
        pairs = np.sort((features << 32 | owners)[owners < len(rows)])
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
        weighting: `"mean"` of the known features, or `"tfidf"`: sublinear counts
            times `idf`, scaled to unit length. There unknown features count
            towards the length, so unfamiliar text gives a short vector.
        kept_buckets: If given, only this many buckets have a row; see `fitted`.
        index_depth: The depth of the `KeyIndex` that finds those rows.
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
        index_depth: int = 0,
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
        self.index_depth = index_depth

        has_buckets = (ngrams > 1 or has_characters) and kept_buckets is None
        rows = vocabulary_size + (buckets if has_buckets else kept_buckets or 0)
        # From zero, a feature that training never met adds nothing.
        self.embeddings = self.add_weight(
            (rows, embedding_dim), "zeros", name="embeddings"
        )
        fixed = functools.partial(self.add_weight, trainable=False)
        if weighting == "tfidf":
            self.idf = fixed((rows,), "ones", name="idf")
        if kept_buckets:
            self.keys = fixed((kept_buckets + 1,), "zeros", "int32", name="keys")
            self.starts = fixed((kept_buckets | 1,), "zeros", "int32", name="starts")
        self.built = True

    @classmethod
    def fitted(
        cls,
        texts: TokenIds,
        hasher: NgramHasher,
        min_count: int,
        max_buckets: int,
        **kwargs: Any,
    ) -> "NgramBag":
        """A bag with IDF from `texts`, and rows only for their commonest buckets."""
        features, counts = hasher.document_counts(texts)
        words = np.searchsorted(features, hasher.vocabulary_size)
        word_counts = np.zeros(hasher.vocabulary_size)
        word_counts[features[:words]] = counts[:words]
        word_counts[UNKNOWN_ID] = 0

        kept = words + np.flatnonzero(counts[words:] >= min_count)
        if len(kept) > max_buckets:
            kept = kept[np.argsort(-counts[kept], kind="stable")[:max_buckets]]
        buckets = (features[kept] - hasher.vocabulary_size).astype("int32")
        index, order = KeyIndex.build(buckets)
        bag = cls(
            **hasher._asdict(),
            kept_buckets=len(kept),
            index_depth=index.depth,
            **kwargs,
        )
        if len(kept):
            bag.keys.assign(index.keys)
            bag.starts.assign(index.starts)
        if bag.weighting == "tfidf":
            row_counts = np.r_[word_counts, counts[kept][order]]
            bag.idf.assign(1 + np.log((1 + len(texts)) / (1 + row_counts)))
        return bag

    def _bucket_rows(self, buckets: Tensor) -> Tensor:
        if self.kept_buckets is None:
            return buckets + self.vocabulary_size
        if not self.kept_buckets:
            return buckets * 0 + UNKNOWN_ID
        slots = KeyIndex(self.keys, self.starts, self.index_depth).find(buckets)
        return ops.where(slots > 0, slots + (self.vocabulary_size - 1), UNKNOWN_ID)

    def call(self, ids: Tensor) -> Tensor:
        hasher = NgramHasher(
            self.vocabulary_size, self.ngrams, self.buckets, self.has_characters
        )
        rows, owners, buckets, bucket_owners = hasher(ids)
        if self.ngrams > 1 or self.has_characters:
            rows = ops.concatenate([rows, self._bucket_rows(buckets)])
            owners = ops.concatenate([owners, bucket_owners])
        features = Groups(owners, ops.shape(ids)[0])
        weights = known = ops.cast(ops.not_equal(rows, UNKNOWN_ID), "float32")

        if self.weighting == "tfidf":
            keys = ops.cast(owners, "int64") * 2**31 + ops.cast(rows, "int64")
            count = (occurrences(keys) - 1) * known + 1
            # Each of a feature's occurrences carries an equal share of its weight.
            weights = gather(self.idf, rows) * (1 + ops.log(count)) / count
            total = ops.sqrt(features.sum(weights * weights * count))
            weights *= known
        else:
            total = features.sum(weights)
        vectors = features.weighted_sum(self.embeddings, rows, weights)
        return vectors / total[:, None]

    def compute_output_spec(self, ids: Tensor) -> Tensor:
        return keras.KerasTensor((ids.shape[0], self.embedding_dim))
