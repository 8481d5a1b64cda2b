"""Word vectors from counts: Levy et al. 2015, https://aclanthology.org/Q15-1016."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from zoo.errors import UserError
from zoo.text.token_ids import TokenIds

_WORDS_A_BLOCK = 1 << 22
# Flattens the contexts' counts, since PMI overrates rare ones.
_SMOOTHING = 0.75


def count_pairs(texts: TokenIds, window: int) -> sparse.csr_array:
    """How often each two ids meet in a text; as in word2vec, nearer counts more."""
    ids, size = texts.values, int(texts.values.max()) + 1
    owners = np.repeat(np.arange(len(texts), dtype="int32"), texts.lengths)
    counts = sparse.csr_array((size, size), dtype="float32")
    for distance in range(1, window + 1):
        weight = (window - distance + 1) / window
        for start in range(0, len(ids) - distance, _WORDS_A_BLOCK):
            left = np.arange(start, min(start + _WORDS_A_BLOCK, len(ids) - distance))
            left = left[owners[left] == owners[left + distance]]
            weights = np.full(len(left), weight, "float32")
            pairs = ids[left], ids[left + distance]
            counts += sparse.csr_array((weights, pairs), counts.shape)
    return counts + counts.T


def count_vectors(
    texts: TokenIds, embedding_dim: int, window: int, seed: int
) -> np.ndarray:
    """A row of length 1 for each id: an SVD of positive mutual information."""
    pairs = count_pairs(texts, window).tocoo()
    if embedding_dim > pairs.shape[0]:
        raise UserError(
            f"Counts of {pairs.shape[0]} words cannot fill {embedding_dim} dimensions. "
            "Lower embedding_dim, or give more text."
        )
    totals = pairs.sum(axis=1)
    contexts = totals**_SMOOTHING / np.sum(totals**_SMOOTHING)
    ratios = pairs.data / (totals[pairs.row] * contexts[pairs.col])
    pairs.data = np.maximum(np.log(ratios), 0)
    pairs.eliminate_zeros()
    rows, strengths, _ = randomized_svd(pairs.tocsr(), embedding_dim, random_state=seed)
    return normalize(rows * np.sqrt(strengths)).astype("float32")
