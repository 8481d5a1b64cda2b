"""Which words drove a decision, for any architecture."""

import dataclasses
import difflib
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from scipy import special

from zoo.errors import UserError
from zoo.evaluation.occlusion import removal_effects
from zoo.models.architecture import Attention
from zoo.models.classifier import TextClassifier
from zoo.models.registry import attention
from zoo.text.vocabulary import SENTENCE_ENDS

Span = tuple[int, int]

FEWEST_PASSES = 8
# Removing these joins sentences, which moves HAN and DMN but explains nothing.
_FULL_STOPS = frozenset(SENTENCE_ENDS) - frozenset("!?！？؟")


@dataclasses.dataclass(frozen=True)
class Word:
    """A word, with all its occurrences in one input.

    Attributes:
        text: As it is first written.
        weight: How far the label's log-odds fall without it; negative if they rise.
        input: 0 for the text, 1 for its pair.
        spans: Where each occurrence starts and ends.
    """

    text: str
    weight: float
    input: int
    spans: list[Span]


@dataclasses.dataclass(frozen=True)
class Explanation:
    """Why a text has its score for one label.

    Attributes:
        texts: The text, and its pair if the model reads one.
        label: The label explained.
        score: Its probability.
        given: The labels that the model gives the text, likeliest first.
        words: From the most in favour of `label` to the most against.
        attention: The model's own attention on the text, if it has any to show.
    """

    texts: list[str]
    label: str
    score: float
    given: list[str]
    words: list[Word]
    attention: list[Attention]

    def strongest(self, count: int) -> list[Word]:
        """The words that matter most, for or against, in the order of `words`."""
        moving = (word for word in self.words if word.weight)
        chosen = sorted(moving, key=lambda word: -abs(word.weight))[:count]
        return sorted(chosen, key=lambda word: -word.weight)


def _log_odds(
    model: TextClassifier, columns: Sequence[Sequence[str]], label: int
) -> np.ndarray:
    """From logits: these still move where a probability has rounded to 1."""
    ids = [model.vectorizer.encode(column) for column in columns]
    scaled = model.calibration.scaled(model.predict_encoded(ids, logits=True))
    logits = np.asarray(scaled, "float64")
    if model.info.multi_label:
        return logits[:, label]
    return logits[:, label] - special.logsumexp(np.delete(logits, label, 1), axis=1)


def remove_spans(text: str, spans: Iterable[Span]) -> str:
    """`text` with a space for each span, so that its neighbours stay apart."""
    bounds = [0, *(bound for span in sorted(spans) for bound in span), len(text)]
    return " ".join(text[a:b] for a, b in zip(bounds[::2], bounds[1::2], strict=True))


def weigh_words(
    model: TextClassifier, texts: Sequence[str], label: str, passes: int
) -> list[Word]:
    """Score `texts` without each word, in at most `passes` texts' worth of work.

    A word's occurrences go together, since one alone is often covered by the rest.
    """
    places: dict[tuple[int, str], list[Span]] = defaultdict(list)
    read = []
    for number, text in enumerate(texts):
        spans = model.vectorizer.spans(text)
        for start, end in spans:
            if (word := text[start:end].casefold()) not in _FULL_STOPS:
                places[number, word].append((start, end))
        # Text beyond `max_bytes` must not slide into view as words are removed.
        read.append(text[: spans[-1][1]] if spans else "")
    found = [(number, spans) for (number, _), spans in places.items()]
    column = model.labels.index(label)
    whole = _log_odds(model, [[text] for text in read], column)

    def fall_without(groups: list[np.ndarray]) -> np.ndarray:
        def without(group: np.ndarray, number: int) -> str:
            spans = (s for i in group if found[i][0] == number for s in found[i][1])
            return remove_spans(read[number], spans)

        columns = [[without(group, n) for group in groups] for n in range(len(read))]
        # Rounding drops the noise that differs from one batch to another.
        return (whole - _log_odds(model, columns, column)).round(5)

    weights = removal_effects(fall_without, len(found), passes - 1).tolist()
    words = [
        Word(texts[number][slice(*spans[0])], weight, number, spans)
        for (number, spans), weight in zip(found, weights, strict=True)
    ]
    return sorted(words, key=lambda word: -word.weight)


def _check_request(
    model: TextClassifier, texts: Sequence[str], label: str | None, passes: int
) -> None:
    if not isinstance(model, TextClassifier):
        raise UserError("Explaining needs the Keras model: give the run's model.keras.")
    if not all(isinstance(text, str) for text in texts):
        raise UserError("explain takes one text, as a string.")
    if len(texts) != len(model.info.inputs):
        raise UserError(
            "This model reads one text, not pairs. Leave out --text-pair."
            if len(texts) > 1
            else "This model reads pairs. Give --text-pair (text_pair in Python)."
        )
    if label is not None and label not in model.labels:
        close = difflib.get_close_matches(str(label), model.labels, n=5, cutoff=0)
        names = ", ".join(map(repr, close))
        raise UserError(f"This model has no label {label!r}. The closest are {names}.")
    if passes < FEWEST_PASSES:
        raise UserError(f"passes must be at least {FEWEST_PASSES}, not {passes}.")


def explain(
    model: TextClassifier,
    text: str,
    text_pair: str | None = None,
    *,
    label: str | None = None,
    passes: int = 256,
) -> Explanation:
    """Find the words that raise and lower a label's score, by removing them.

    Args:
        model: A trained classifier.
        text: One text.
        text_pair: Its second input, if the model reads pairs.
        label: The label to explain; by default the likeliest.
        passes: The most variants of the text to score. With more distinct words
            than this, only the passages that matter most are resolved into words.
    """
    texts = [text] if text_pair is None else [text, text_pair]
    _check_request(model, texts, label, passes)
    scores = model.predict_encoded([model.vectorizer.encode([x]) for x in texts])
    labels, passed = model.labels, model.info.decide(scores)[0]
    ranking = np.argsort(-scores[0], kind="stable")
    if label is None:
        label = labels[ranking[0]]
    words = weigh_words(model, texts, label, passes)
    return Explanation(
        texts,
        label,
        float(scores[0, labels.index(label)]),
        [labels[i] for i in ranking if passed[i]],
        words,
        attention(model, *texts),
    )
