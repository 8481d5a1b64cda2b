"""Pruning a linear model over a bag of words and n-grams, without its training data.

Three things make the most of the bytes. The vectors are turned so that only their
effect on the scores is stored. Rows are kept by that effect and by how often they
occur. And the row of an n-gram that goes is added to those of the words that bring it.
"""

from typing import NamedTuple

import keras
import numpy as np
from scipy import sparse

from zoo.layers.ngram_bag import NgramBag, NgramHasher
from zoo.layers.outputs import HuffmanOutput, Output
from zoo.models.architecture import BYTES_A_WORD
from zoo.models.classifier import TextClassifier, id_inputs
from zoo.models.pruning import (
    FEWEST_WORDS,
    reassemble,
    vectorizer_with,
    zipf_counts,
)
from zoo.text.key_index import EMPTY, KeyIndex
from zoo.text.vectorizer import Vectorizer
from zoo.text.vocabulary import SPECIAL_TOKENS, UNKNOWN_ID

# A key and a multiplier.
_BYTES_AN_NGRAM = 8
# With fewer buckets, too many pairs of words share each to tell which it holds.
_FEWEST_BUCKETS_TO_DECODE = 1 << 28
# Training has already made common rows longer, so counts need not weigh in full.
_COUNT_POWER = 0.75
# Dimensions that go are missed in every row of a text alike, so their errors add up.
_PROJECTION_PENALTY = 4.0


class _Ngrams(NamedTuple):
    """What can be told of the n-grams that have a row.

    Attributes:
        rows: Each one's row in the bag.
        buckets: Its key.
        is_spelling: Whether it is a run of characters.
        pairs: `[ngrams, 2]`, the ids of a bigram's words; otherwise zeros.
        brought: `[words, ngrams]`, how often it comes with one use of a word.
        counts: About how often it occurs, on the scale of `zipf_counts`.
    """

    rows: np.ndarray
    buckets: np.ndarray
    is_spelling: np.ndarray
    pairs: np.ndarray
    brought: sparse.csr_array
    counts: np.ndarray

    @property
    def is_pair(self) -> np.ndarray:
        return self.pairs[:, 0] > 0

    @property
    def pin_ids(self) -> bool:
        """Whether some are hashes of unknown ids, which renumbering would lose."""
        return not np.all(self.is_spelling | self.is_pair)


def _decode_pairs(buckets: np.ndarray, bag: NgramBag) -> np.ndarray:
    """The commonest pair of ids that hashes to each bucket, or zeros."""
    words = bag.vocabulary_size
    ids = np.arange(1, words, dtype="int32")
    starts = NgramHasher.extend(ids, 0).astype("int64")
    ids, starts = ids[np.argsort(starts)], np.sort(starts)
    pairs, rarity = np.zeros((len(buckets), 2), "int32"), np.full(len(buckets), np.inf)
    laps = 2**31 // bag.buckets + 1
    for lap in range(-laps, laps):
        hashes = buckets.astype("int64") + lap * bag.buckets
        places = np.searchsorted(starts, hashes - words, "right")
        ends = np.searchsorted(starts, hashes, "right")
        while len(rows := np.flatnonzero(places < ends)):
            at = places[rows]
            found = np.c_[ids[at], hashes[rows] - starts[at]]
            product = np.prod(found + 2.0, axis=1)
            better = product < rarity[rows]
            pairs[rows[better]], rarity[rows[better]] = found[better], product[better]
            places += 1
    return pairs


def _spellings(
    vectorizer: Vectorizer, buckets: np.ndarray, bag: NgramBag
) -> sparse.csr_array:
    """`[words, buckets]`: how often each of the sorted `buckets` is in each word."""
    shape = (bag.vocabulary_size, len(buckets))
    if not bag.has_characters:
        return sparse.csr_array(shape, dtype="float32")
    ids = vectorizer.encode(vectorizer.get_vocabulary(include_special_tokens=False))
    words = np.repeat(np.arange(len(SPECIAL_TOKENS), shape[0]), ids.lengths)
    found = ids.values % bag.buckets
    has_row = (ids.values >= shape[0]) & np.isin(found, buckets)
    places = (words[has_row], np.searchsorted(buckets, found[has_row]))
    return sparse.csr_array((np.ones(has_row.sum(), "float32"), places), shape)


def _find_ngrams(vectorizer: Vectorizer, bag: NgramBag) -> _Ngrams:
    words = bag.vocabulary_size
    buckets = np.arange(bag.embeddings.shape[0] - words, dtype="int32")
    slots = buckets
    if bag.kept_buckets is not None:
        keys = bag.keys.numpy()[1:]
        slots = np.argsort(keys)[np.sum(keys == EMPTY) :]
        buckets = keys[slots]

    spellings = _spellings(vectorizer, buckets, bag)
    is_spelling = (spellings.sum(axis=0) > 0) | (bag.ngrams == 1)
    pairs = np.zeros((len(buckets), 2), "int32")
    if bag.ngrams == 2 and bag.buckets >= _FEWEST_BUCKETS_TO_DECODE:
        pairs[~is_spelling] = _decode_pairs(buckets[~is_spelling], bag)
        is_spelling = pairs[:, 0] == 0

    # A bigram goes with its rarer word, each use of which brings at most one.
    uses, bigrams = zipf_counts(words), np.flatnonzero(pairs[:, 0])
    rarer = pairs[bigrams].max(axis=1)
    shares = 1 / np.maximum(uses, np.bincount(rarer, minlength=words))[rarer]
    brought = spellings + sparse.csr_array((shares, (rarer, bigrams)), spellings.shape)
    by_chance = uses[pairs].prod(axis=1) / uses.sum() * (pairs[:, 0] > 0)
    counts = np.maximum(uses @ brought, 1) + by_chance
    return _Ngrams(words + slots, buckets, is_spelling, pairs, brought, counts)


def _scoring_matrix(output: Output) -> np.ndarray:
    """`[dimensions, scores]`, less what a softmax ignores."""
    if isinstance(output, HuffmanOutput):
        return output.nodes.numpy().T
    kernel = output.kernel.numpy()
    return kernel if output.multi_label else kernel - kernel.mean(1, keepdims=True)


def _energies(
    words: np.ndarray, grams: np.ndarray, ngrams: _Ngrams
) -> tuple[np.ndarray, np.ndarray]:
    """What each word, then each n-gram, adds to the scores along each of a set of
    axes, the most telling first; and those axes."""
    # Known words carry their spelling with them. Its own rows serve unknown words,
    # which are spelled like any word of the vocabulary, however rare.
    in_words = ngrams.brought.sum(axis=0) / 2
    gram_counts = np.where(ngrams.is_spelling, in_words, ngrams.counts)
    counts = np.r_[zipf_counts(len(words)), gram_counts]
    effects = np.r_[words + ngrams.brought @ grams, grams]
    effects *= counts[:, None] ** (_COUNT_POWER / 2)
    axes = np.linalg.eigh(effects.T @ effects)[1][:, ::-1]
    return np.square(effects @ axes), axes


def _choose_rows(
    gains: np.ndarray, ngrams: _Ngrams, room: float, row_bytes: int
) -> np.ndarray:
    """Which words, then which n-grams, give the most for `room` bytes."""
    words = len(gains) - len(ngrams.rows)
    costs = np.repeat([BYTES_A_WORD, _BYTES_AN_NGRAM], [words, len(ngrams.rows)])
    costs += row_bytes
    worth = gains / costs
    worth[: len(SPECIAL_TOKENS)] = np.inf
    if ngrams.pin_ids:
        worth[:words] = np.sort(worth[:words])[::-1]
    vital = np.argsort(-worth[:words], kind="stable")[:FEWEST_WORDS]
    worth[vital], costs[vital] = np.inf, 0
    # A bigram is found only if both its words are.
    worth[words:] = np.minimum(worth[words:], worth[ngrams.pairs].min(axis=1))
    order = np.argsort(-worth, kind="stable")
    is_kept = np.zeros(len(gains), bool)
    is_kept[order[np.cumsum(costs[order]) <= room]] = True
    return is_kept


def _choose(
    energies: np.ndarray, ngrams: _Ngrams, room: float, scores: int, bytes_a_weight: int
) -> tuple[int, np.ndarray]:
    """The number of axes, and the rows, that lose the least energy."""
    full = energies.shape[1]
    choices = []
    for rank in sorted({-(-full * eighths // 8) for eighths in range(1, 9)}):
        gains = energies[:, :rank].sum(axis=1)
        spared = (full - rank) * scores * bytes_a_weight
        # Each row also has its IDF.
        row_bytes = (rank + 1) * bytes_a_weight
        is_kept = _choose_rows(gains, ngrams, room + spared, row_bytes)
        loss = gains[~is_kept].sum() + _PROJECTION_PENALTY * energies[:, rank:].sum()
        choices.append((loss, rank, is_kept))
    return min(choices, key=lambda choice: choice[0])[1:]


def _renumbered_buckets(ngrams: _Ngrams, kept: np.ndarray, bag: NgramBag) -> np.ndarray:
    """Each n-gram's bucket once only the `kept` ids are left."""
    firsts, seconds = np.searchsorted(kept, ngrams.pairs).astype("int32").T
    # Hashes of characters are numbered from the end of the vocabulary.
    shifted = ngrams.buckets - ngrams.is_spelling * (bag.vocabulary_size - len(kept))
    hashes = np.where(ngrams.is_pair, NgramHasher.extend(firsts, seconds), shifted)
    return (hashes % bag.buckets).astype("int32")


def _bag_like(
    bag: NgramBag, buckets: np.ndarray, table: np.ndarray, idf: np.ndarray
) -> NgramBag:
    """A bag whose `table` and `idf` list its words, and then `buckets`."""
    words = len(table) - len(buckets)
    buckets, firsts = np.unique(buckets, return_index=True)
    index, slots = KeyIndex.build(buckets)
    sizes = {
        "vocabulary_size": words,
        "embedding_dim": table.shape[1],
        "kept_buckets": len(buckets),
    }
    new = NgramBag.from_config(bag.get_config() | sizes)
    new.keys.assign(index.keys)
    new.multipliers.assign(index.multipliers)
    # No key leads to an empty slot, so it may hold any row.
    sources = np.full(new.embeddings.shape[0], UNKNOWN_ID)
    sources[:words], sources[words - 1 + slots] = np.arange(words), words + firsts
    new.embeddings.assign(table[sources])
    if hasattr(new, "idf"):
        new.idf.assign(idf[sources])
    return new


def prune_bag(
    model: TextClassifier, room: float, bytes_a_weight: int
) -> TextClassifier:
    """An `Architecture.prune` for an `NgramBag` under a linear output layer."""
    bag = model.encoder.get_layer("embedding")
    words, ngrams = bag.vocabulary_size, _find_ngrams(model.vectorizer, bag)
    rows = np.r_[:words, ngrams.rows]
    idf = bag.idf.numpy()[rows] if hasattr(bag, "idf") else np.ones(len(rows))

    # In this basis, a vector is as long as the change that it makes in the scores.
    left, lengths, to_scores = np.linalg.svd(
        _scoring_matrix(model.output_layer), full_matrices=False
    )
    matters = lengths >= lengths[0] * 1e-5
    effects = bag.embeddings.numpy()[rows] @ (left * lengths)[:, matters] * idf[:, None]
    effects[UNKNOWN_ID] = 0
    energies, axes = _energies(effects[:words], effects[words:], ngrams)
    rank, is_kept = _choose(energies, ngrams, room, to_scores.shape[1], bytes_a_weight)

    effects[:words] += ngrams.brought @ (effects[words:] * ~is_kept[words:, None])
    table = effects[is_kept] @ axes[:, :rank] / idf[is_kept, None]
    # int8 has one scale for the whole table, so each column should fill it.
    peaks = np.abs(table).max(axis=0).clip(min=1e-12)
    scoring = (axes[:, :rank] * peaks).T @ to_scores[matters]

    # What is dropped must go on counting towards each text's length.
    counts = np.r_[zipf_counts(words), ngrams.counts]
    if bag.weighting == "mean":
        scoring *= counts[is_kept].sum() / counts.sum()
    unknown = counts * ~is_kept
    unknown[UNKNOWN_ID] = words
    idf[UNKNOWN_ID] = np.sqrt(np.average(idf**2, weights=unknown))

    kept = np.flatnonzero(is_kept[:words])
    buckets = _renumbered_buckets(ngrams, kept, bag)[is_kept[words:]]
    inputs = id_inputs()
    features = _bag_like(bag, buckets, table / peaks, idf[is_kept])(inputs[0])
    encoder = keras.Model(inputs, features, name=model.encoder.name)
    output = type(model.output_layer).from_config(model.output_layer.get_config())
    vectorizer = vectorizer_with(model.vectorizer, kept)
    pruned = reassemble(model, kept, vectorizer, encoder, output)
    matrix = scoring.T if isinstance(output, HuffmanOutput) else scoring
    output.set_weights([matrix, *model.output_layer.get_weights()[1:]])
    return pruned
