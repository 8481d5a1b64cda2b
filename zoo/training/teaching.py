"""A teacher's soft labels, as the examples that the trainer fits."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import NonNegativeInt

from zoo.checking import Positive, check_setting
from zoo.console import notify
from zoo.data.examples import Examples
from zoo.errors import UserError
from zoo.evaluation.metrics import label_matrix
from zoo.predictor import Predictor, predict_examples
from zoo.text.word_vectors import WordVectors
from zoo.text.wordpiece import WordPieceVectorizer
from zoo.training.augmentation import augment
from zoo.training.request import fingerprint

STUDENT_SIZE = 2_000_000
# Augmented copies, by default, bring the data up to about this many bytes.
_BYTES_TO_LABEL = 5_000_000
_MOST_COPIES = 20
# How often a student should see each text or a copy of it.
_PASSES = 10
# On a labelled text, the true label's share of the target.
_TRUTH_SHARE = 0.5
_WORDS_A_BATCH = 256
_VECTOR_SCALE = 0.15
_TELLING_ANSWERS = 8


@dataclasses.dataclass(frozen=True)
class Teacher:
    """A model and how to learn from it.

    Attributes:
        model: Any of the three artifacts.
        unlabelled: More texts for it to label.
        copies: Augmented copies of each labelled text; by default more for less data.
        temperature: Above 1, softens its probabilities.
    """

    model: Predictor
    unlabelled: Examples | None = None
    copies: NonNegativeInt | None = None
    temperature: Positive = 2.5

    def __post_init__(self) -> None:
        for name in ("copies", "temperature"):
            check_setting(name, getattr(self, name), Teacher.__annotations__[name])

    def summary(self, examples: Examples) -> list[Any]:
        """What sets it apart from other teachers. A few answers stand for weights."""
        few = examples.take(range(min(len(examples), _TELLING_ANSWERS)))
        answers = predict_examples(self.model, few).round(2).tolist()
        more = fingerprint({}, self.unlabelled)
        return [self.model.info.to_json(), answers, more, self.copies, self.temperature]

    def _copies_of(self, examples: Examples) -> int:
        if self.copies is not None:
            return self.copies
        size = sum(len(text.encode("utf-8", "ignore")) for text in examples.texts)
        return min(_BYTES_TO_LABEL // max(size, 1), _MOST_COPIES)

    def student_settings(
        self, examples: Examples, chosen: Mapping[str, Any]
    ) -> dict[str, Any]:
        """Unless `chosen` says otherwise, a small student and a few long epochs."""
        epochs = max(_PASSES // (1 + self._copies_of(examples)), 3)
        return {
            "schedule": "linear",
            "epochs": epochs,
            "patience": chosen.get("epochs", epochs),
            **chosen,
            "max_size": chosen.get("max_size") or STUDENT_SIZE,
        }

    def word_vectors(self, words: list[str], dimensions: int) -> WordVectors | None:
        """A pretrained encoder's view of each word alone, by principal components."""
        model: Any = self.model
        is_pretrained = isinstance(
            getattr(model, "vectorizer", None), WordPieceVectorizer
        )
        if not is_pretrained or len(model.info.inputs) > 1 or len(words) < 2:
            return None
        from sklearn.decomposition import PCA

        batches = (
            words[at : at + _WORDS_A_BATCH]
            for at in range(0, len(words), _WORDS_A_BATCH)
        )
        features = np.concatenate(
            [model.encoder([model.vectorizer(b)]) for b in batches]
        )
        vectors = PCA(min(dimensions, *features.shape), random_state=0).fit_transform(
            features
        )
        return WordVectors(
            words, (vectors / vectors.std() * _VECTOR_SCALE).astype("float32")
        )

    def _soften(self, probabilities: np.ndarray) -> np.ndarray:
        if self.model.info.multi_label:
            return probabilities
        powers = probabilities ** (1 / self.temperature)
        return powers / powers.sum(axis=1, keepdims=True)

    def label(self, examples: Examples, seed: int) -> tuple[Examples, np.ndarray]:
        """The texts to fit, and `[texts, sorted labels]` target probabilities.

        The texts' own labels are the teacher's, except for `examples`, which lead.
        """
        assert examples.labels is not None
        info = self.model.info
        names = sorted(info.labels)
        for label in {x for row in examples.labels for x in row} - set(names):
            raise UserError(
                f"The data has the label {label!r}, but the teacher does not."
            )
        texts = Examples(examples.texts, pairs=examples.pairs)
        texts += augment(examples, self._copies_of(examples), seed)
        if self.unlabelled:
            texts += self.unlabelled
        notify(f"The teacher is labelling {len(texts):,} texts.")
        order = [info.labels.index(name) for name in names]
        targets = self._soften(predict_examples(self.model, texts)[:, order])

        known = targets[: len(examples)]
        known += _TRUTH_SHARE * (label_matrix(examples.labels, names) - known)
        guesses = [(names[best],) for best in targets[len(examples) :].argmax(axis=1)]
        labels = examples.labels + guesses
        return dataclasses.replace(
            texts, labels=labels, multi_label=info.multi_label
        ), targets
