"""A word's neighbours, and analogies, in a vector file or a trained model."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from zoo.checking import Count, checked
from zoo.errors import UserError
from zoo.text.gensim_api import KeyedVectors
from zoo.text.learned_vectors import learned_vectors
from zoo.text.rules import Rules
from zoo.text.vocabulary import SENTENCE_ENDS
from zoo.text.word2vec import as_keyed_vectors
from zoo.text.word_vectors import WordVectors

Ranking = list[tuple[str, float]]


def _searchable(source: Any) -> KeyedVectors:
    """The vectors of a file or a classifier, without those that mean nothing."""
    is_model = not isinstance(source, WordVectors | str | os.PathLike)
    vectors = learned_vectors(source) if is_model else WordVectors.load(source)
    if vectors is None:
        raise UserError(
            "This has no vector for each word. Give a word2vec or GloVe file, or the "
            "model.keras of any architecture but bert."
        )
    # A vector of zeros, such as fastText's for an unseen word, has no direction.
    rows = np.flatnonzero(vectors.vectors.any(axis=1)).tolist()
    if is_model:
        # Every vocabulary has the sentence ends, whether or not training met them.
        rows = [row for row in rows if vectors.words[row] not in SENTENCE_ENDS]
    if len(rows) < len(vectors.words):
        vectors = WordVectors([vectors.words[r] for r in rows], vectors.vectors[rows])
    return as_keyed_vectors(vectors)


def _spelling(keyed: KeyedVectors, word: str) -> str:
    for spelling in (word, Rules().spell(word)):
        if spelling in keyed.key_to_index:
            return spelling
    raise UserError(f"There is no vector for {word!r}. Try a commoner word.")


def _nearest(
    source: Any, plus: Sequence[str], minus: Sequence[str], top: int
) -> Ranking:
    keyed = _searchable(source)
    sides = ([_spelling(keyed, word) for word in side] for side in (plus, minus))
    return keyed.most_similar(*sides, topn=top)


@checked
def neighbours(source: Any, word: str, *, top: Count = 10) -> Ranking:
    """The nearest words and their cosines, in a vector file or a classifier."""
    return _nearest(source, [word], [], top)


@checked
def analogy(source: Any, a: str, b: str, c: str, *, top: Count = 5) -> Ranking:
    """`a` is to `b` as `c` is to these, which are never one of the three."""
    return _nearest(source, [b, c], [a], top)


@checked
def score_analogies(
    source: Any, questions: str | os.PathLike[str], *, words: Count = 30_000
) -> dict[str, dict[str, int]]:
    """How many questions could be `asked` and were `right`, by section and in `total`.

    Args:
        source: A vector file or a classifier.
        questions: Four words a line, under `: section` lines, as word2vec's
            `questions-words.txt`. Case is ignored.
        words: Only this many first words count; a question with another is skipped.
    """
    keyed = _searchable(source)
    try:
        path = str(Path(questions).resolve())
        *sections, total = keyed.evaluate_word_analogies(path, words)[1]
    except (OSError, ValueError) as error:
        raise UserError(
            f"Cannot read {questions} as analogies ({error}). Give four words a line, "
            "under a line such as ': capitals'."
        ) from error
    if not total["correct"] + total["incorrect"]:
        raise UserError(f"No question in {questions} has four words with vectors.")
    return {
        each["section"]: {
            "asked": len(each["correct"] + each["incorrect"]),
            "right": len(each["correct"]),
        }
        for each in (*sections, total | {"section": "total"})
    }
