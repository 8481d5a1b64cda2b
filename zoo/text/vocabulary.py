"""The words that a model knows, and how they are chosen."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import tensorflow as tf

from zoo.primitives import gather
from zoo.text.chunks import Chunks, Corpus
from zoo.text.key_index import KeyIndex
from zoo.text.rules import Rules, RuleTable, compile_rules
from zoo.text.scanning import Scan, Words, scan_strings

SPECIAL_TOKENS = ("", "[UNK]")
UNKNOWN_ID = 1
# In every learned vocabulary, so that models find sentences in any of these scripts.
SENTENCE_ENDS = tuple(".!?。！？｡．؟۔।")


def word_keys(words: Sequence[str], table: RuleTable) -> tuple[np.ndarray, np.ndarray]:
    """Which of `words` are exactly one token, and the keys of those."""
    scanned, firsts = scan_strings(tf.constant(list(words), "string"), table)
    offsets = tf.gather(scanned.offsets, scanned.starts)
    bounds = np.searchsorted(offsets.numpy(), firsts.numpy())
    whole = np.flatnonzero(np.diff(bounds) == 1)
    return whole, scanned.keys.numpy()[bounds[whole]]


class IdTable(NamedTuple):
    """Token ids by key."""

    slots: KeyIndex
    ids: np.ndarray

    @classmethod
    def build(cls, keys: np.ndarray, ids: np.ndarray, missing: int) -> IdTable:
        """Of equal keys the first wins; an absent key gives `missing`."""
        keys, firsts = np.unique(keys, return_index=True)
        index, slots = KeyIndex.build(keys)
        by_slot = np.full(len(index.keys), missing, "int32")
        by_slot[slots] = ids[firsts]
        return cls(index, by_slot)

    def find(self, keys: tf.Tensor) -> tf.Tensor:
        """The id of each key in a vector."""
        return gather(self.ids, self.slots.find(keys))


class Vocabulary:
    """Tokens in the order of their ids, with the rules that find them.

    A plain object, so that Keras does not track each token.
    """

    def __init__(
        self, tokens: Sequence[str], rules: Rules, table: RuleTable | None = None
    ) -> None:
        self.tokens = [str(token) for token in tokens]
        self.rules = rules
        self._table = table

    @property
    def table(self) -> RuleTable:
        """The table that a saved model brought, or else the rules compiled here."""
        return self._table or compile_rules(self.rules)

    @functools.cached_property
    def word_ids(self) -> IdTable:
        """Finds a word's id by its key."""
        skipped = len(SPECIAL_TOKENS)
        with tf.init_scope():
            whole, keys = word_keys(self.tokens[skipped:], self.table)
        return IdTable.build(keys, whole + skipped, UNKNOWN_ID)


def _count_block(block: Chunks, scan: Scan) -> tuple[Words, np.ndarray]:
    """The words of a block's distinct pieces, and how often each piece occurs."""
    words, firsts = scan
    offsets = tf.gather(words.offsets, words.starts)
    pieces = tf.searchsorted(firsts, offsets, side="right").numpy() - 1
    return words, np.bincount(block.order)[pieces]


def commonest_words(
    corpus: Corpus, rules: Rules, max_words: int | None, min_count: int
) -> list[str]:
    """The words of `corpus` by falling count; ties go by their keys."""
    keys: np.ndarray = np.zeros(0, "int64")
    totals: np.ndarray = np.zeros(0)
    spelled: list[str] = []
    for words, counts in corpus.map_scans(_count_block, compile_rules(rules)):
        known = len(keys)
        # The known keys keep their places, and new ones follow.
        keys, places = map(np.asarray, tf.unique(tf.concat([keys, words.keys], 0)))
        totals = np.bincount(places, np.concatenate([totals, counts]))
        examples = np.empty(len(keys), "int64")
        examples[places] = np.arange(len(places)) - known
        spelled += words.spell(examples[known:])
    order = np.lexsort((keys, -totals))
    order = order[totals[order] >= min_count][:max_words]
    return [rules.spell(spelled[place]) for place in order.tolist()]


@functools.lru_cache(maxsize=8)
def sentence_ends(rules: Rules) -> list[str]:
    """Those of `SENTENCE_ENDS` that are tokens under `rules`."""
    whole, _ = word_keys(SENTENCE_ENDS, compile_rules(rules))
    return [SENTENCE_ENDS[end] for end in whole]
