"""Documents, cut into spans, and the masked pairs that are drawn from those."""

import numpy as np

from zoo.layers.sentences import SentenceNumbers
from zoo.text.token_ids import TokenIds
from zoo.text.wordpiece import CONTINUATION, MASK, WordPieceVectorizer
from zoo.training.batching import Encoded
from zoo.training.pretraining.settings import Task

_MARKERS_A_PAIR = 3
_TOKENS_A_BLOCK = 1 << 20
# How far to look, among segments of like length, for one from another document.
_NEIGHBOURS = 16


def _sentence_starts(documents: TokenIds, tokens: list[str]) -> np.ndarray:
    number = SentenceNumbers.for_tokens(tokens)
    starts = [documents.bounds]
    for at in range(0, len(documents.values), _TOKENS_A_BLOCK):
        numbers = number(documents.values[None, at : at + _TOKENS_A_BLOCK])
        starts.append(at + 1 + np.flatnonzero(np.diff(np.asarray(numbers)[0])))
    return np.unique(np.concatenate(starts))


def _cut(documents: TokenIds, sentences: np.ndarray, room: int) -> np.ndarray:
    """`[spans, 3]`: start, end and document. A sentence that is cut begins again."""
    spans = []
    for document in range(len(documents)):
        start, last = documents.bounds[document : document + 2]
        while last - start >= 2:
            end = min(start + room, last)
            spans.append((start, end, document))
            sentence = sentences[np.searchsorted(sentences, end, "right") - 1]
            start = sentence if sentence > start else end
    return np.array(spans, "int64").reshape(-1, 3)


class Spans:
    """Runs of sentences, each of which makes one example an epoch.

    Args:
        documents: The ids of whole documents.
        vectorizer: What made them.
        task: The length of the examples and how they are masked.
    """

    def __init__(
        self, documents: TokenIds, vectorizer: WordPieceVectorizer, task: Task
    ) -> None:
        self.ids, self.task = documents.values, task
        tokens = vectorizer.get_vocabulary()
        self._mask_id = vectorizer.id_of(MASK)
        ordinary = set(vectorizer.get_vocabulary(include_special_tokens=False))
        self._ordinary = np.flatnonzero([token in ordinary for token in tokens])
        begins_word = np.array([not t.startswith(CONTINUATION) for t in tokens])
        self._words = np.flatnonzero(np.r_[begins_word[self.ids], True])
        self._sentences = _sentence_starts(documents, tokens)
        self._room = task.sequence_length - _MARKERS_A_PAIR
        self.starts, self.ends, self.documents = _cut(
            documents, self._sentences, self._room
        ).T

    def __len__(self) -> int:
        return len(self.starts)

    def _splits(self, random: np.random.Generator) -> np.ndarray:
        """Where second segments begin: at a sentence, else a word, else anywhere."""
        splits = random.integers(self.starts + 1, self.ends)
        for places in (self._words, self._sentences):
            first = np.searchsorted(places, self.starts, "right")
            after = np.searchsorted(places, self.ends)
            chosen = places[random.integers(first, np.maximum(after, first + 1))]
            splits = np.where(after > first, chosen, splits)
        return splits

    def _strangers(self, splits: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """For each span, one of another document with a like second segment, or itself.

        Otherwise an example's length alone would tell true pairs from false ones.
        """
        is_full = self.ends - self.starts == self._room
        order = np.lexsort((random.random(len(self)), self.ends - splits, is_full))
        strangers = np.arange(len(self))
        for distance in range(_NEIGHBOURS, 0, -1):
            others = np.roll(order, distance)
            differs = self.documents[others] != self.documents[order]
            strangers[order[differs]] = others[differs]
        return strangers

    def _segments(self, starts: np.ndarray, ends: np.ndarray) -> TokenIds:
        bounds = np.stack([starts, ends], axis=1).ravel()
        return TokenIds(self.ids, bounds).take(np.arange(0, len(bounds), 2))

    def _mask(
        self, first: TokenIds, second: TokenIds, random: np.random.Generator
    ) -> dict[str, np.ndarray]:
        """Corrupt the segments in place; return what was where in the joined text."""
        lengths = (first.lengths + second.lengths)[:, None]
        most = max(round(self._room * self.task.mask_rate), 1)
        draws = random.random((len(self), self._room), "float32")
        places = np.argsort(draws + (np.arange(self._room) >= lengths))[:, :most]
        counts = np.maximum(np.round(lengths * self.task.mask_rate), 1)
        is_used = np.arange(most) < counts
        in_second = places >= first.lengths[:, None]

        originals = np.zeros(places.shape, "int32")
        fates = random.random(places.shape)
        for part, offsets, here in (
            (first, first.bounds[:-1], is_used & ~in_second),
            (second, second.bounds[:-1] - first.lengths, is_used & in_second),
        ):
            index = (offsets[:, None] + places)[here]
            originals[here] = part.values[index]
            part.values[index] = np.select(
                [fates[here] < 0.8, fates[here] < 0.9],
                [self._mask_id, random.choice(self._ordinary, len(index))],
                originals[here],
            )
        return {
            "places": ((places + 1 + in_second) * is_used).astype("int32"),
            "originals": originals,
            "is_hidden": is_used & (fates < 0.8),
        }

    def draw(self, random: np.random.Generator) -> Encoded:
        """A pair of segments for each span, with fresh masks.

        The targets `places`, `originals` and `is_hidden` (by `[MASK]`) are
        `[spans, most predictions]`, padded with zeros. `is_random` is `[spans]`.
        """
        splits, own = self._splits(random), np.arange(len(self))
        swaps = (random.random(len(self)) < 0.5) & self.task.next_sentence
        sources = np.where(swaps, self._strangers(splits, random), own)
        room_left = self._room - (splits - self.starts)
        ends = np.minimum(self.ends[sources], splits[sources] + room_left)
        ids = [
            self._segments(self.starts, splits),
            self._segments(splits[sources], ends),
        ]
        targets = self._mask(ids[0], ids[1], random) | {
            "is_random": (sources != own).astype("int32"),
            "weights": np.ones(len(self), "float32"),
        }
        return Encoded(ids, targets)
