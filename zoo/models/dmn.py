"""DMN: Kumar et al. 2016, https://proceedings.mlr.press/v48/kumar16.html."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import keras
import numpy as np
from keras import ops
from pydantic import NonNegativeInt

from zoo.checking import Count, Share, checked
from zoo.errors import UserError
from zoo.layers.answer import AnswerOutput
from zoo.layers.episodic_memory import EpisodicMemory, Facts, FixedQuestion, Question
from zoo.layers.sentences import SentenceNumbers
from zoo.models.architecture import Architecture, Attention, DataProfile
from zoo.models.classifier import TextClassifier, id_inputs
from zoo.models.word_input import (
    Vectors,
    sentence_spans,
    sequence_defaults,
    shrink_vocabulary,
    word_embedding,
)
from zoo.text.vectorizer import Vectorizer

# The gates learn little for the first few hundred.
_SUPERVISED_STEPS = 1600


@checked
def build_dmn(
    vectorizer: Vectorizer,
    labels: Sequence[str],
    *,
    vectors: Vectors = None,
    embedding_dim: Count = 64,
    units: Count = 64,
    passes: Count = 2,
    episode: Literal["gru", "softmax"] = "gru",
    supervise_gates: bool = False,
    gate_only_steps: NonNegativeInt = 0,
    end_of_passes: bool | None = None,
    answer_separator: str | None = None,
    word_dropout: Share = 0.0,
    dropout: Share = 0.0,
    pairs: bool = False,
    multi_label: bool = False,
) -> TextClassifier:
    """A dynamic memory network: facts, a question, passes of attention, an answer.

    The paper gives no sizes. As a plain classifier its fixed question is a learned
    vector, and not the encoding of fixed words.

    Args:
        vectorizer: From `make_vectorizer`.
        labels: The names of the classes, or the answers.
        vectors: A word2vec or GloVe file.
        embedding_dim: The length of word vectors, when there is no file.
        units: The length of facts, question and memory.
        passes: The most passes over the facts.
        episode: A gated `"gru"` over the facts, or their `"softmax"`-weighted sum.
        supervise_gates: Teach each pass its supporting fact, where the data has them.
        gate_only_steps: With supervision, the first steps train only the gates.
        end_of_passes: Let a pass choose to stop; by default, with supervision.
        answer_separator: Splits labels into words, which are emitted one by one.
        word_dropout: The share of words that training reads as unknown.
        dropout: The rate on word vectors.
        pairs: Whether `text_pair` asks a question about `text`.
        multi_label: Whether a text may have any number of labels.
    """
    if multi_label and answer_separator:
        raise UserError("An answer of several words is one label, not multi-label.")
    if end_of_passes is None:
        end_of_passes = supervise_gates

    # Gates match words by products of states, which short vectors leave near zero.
    scale = 3**0.5 if supervise_gates else 0.2
    inputs = id_inputs(2 if pairs else 1)
    embedding = word_embedding(
        vectorizer, embedding_dim, vectors, scale=scale, word_dropout=word_dropout
    )
    noise = keras.layers.Dropout(dropout, name="dropout")
    read = [(noise(words), index) for words, index in map(embedding, inputs)]
    sentences = SentenceNumbers.for_tokens(
        vectorizer.get_vocabulary(), name="sentences"
    )
    # Supporting facts count sentences, even in a story of one.
    facts, counts = Facts(
        embedding.embedding_dim, units, supervise_gates, name="facts"
    )(*read[0], sentences(inputs[0]))
    if pairs:
        question = Question(embedding.embedding_dim, units, name="question")(*read[1])
    else:
        question = FixedQuestion(units, name="question")(counts)
    memory, scores = EpisodicMemory(
        units, passes, episode, end_of_passes, name="memory"
    )(facts, counts, question)

    features = {
        "memory": memory,
        "question": question,
        "gate_scores": scores,
        "fact_counts": counts,
    }
    encoder = keras.Model(inputs, features, name="dmn")
    answers = [
        x.split(answer_separator) if answer_separator else [x] for x in map(str, labels)
    ]
    gate_loss = {"gru": "sigmoid", "softmax": "softmax"}[episode]
    output = AnswerOutput(
        units,
        answers,
        multi_label,
        gate_loss if supervise_gates else None,
        end_of_passes,
        gate_only_steps,
        name="answer",
    )
    return TextClassifier(vectorizer, encoder, output, labels, batch_positions=1 << 15)


def emit_answers(model: TextClassifier, x: Any) -> list[list[str]]:
    """The likeliest word at each step of a DMN's answer, up to its end word.

    Unlike `predict`, this can give a series of words that is not among the labels.
    """
    ids = [model.vectorizer(column) for column in model.text_columns(x)]
    answer = model.output_layer
    steps = np.argmax(answer.word_logits(model.encoder(ids)), axis=2).T.tolist()
    end = len(answer.words)
    return [[answer.words[w] for w in row[: [*row, end].index(end)]] for row in steps]


def _attention(model: TextClassifier, texts: Sequence[str]) -> list[Attention]:
    ids = [model.vectorizer([text]) for text in texts]
    features, layer = model.encoder(ids), model.encoder.get_layer
    count, spans = int(features["fact_counts"][0]), model.vectorizer.spans(texts[0])
    if count != len(spans):
        spans = sentence_spans(spans, layer("sentences")(ids[0])[0])
    squash = ops.softmax if layer("memory").episode == "softmax" else ops.sigmoid
    passes = []
    for number, scores in enumerate(features["gate_scores"][0], 1):
        if np.argmax(scores) == count:  # The end of passes.
            break
        passes.append(Attention.of(f"pass {number}", spans, squash(scores)))
    return passes


def _defaults(data: DataProfile, chosen: Mapping[str, Any]) -> dict[str, Any]:
    defaults = sequence_defaults(data, chosen) | {"learning_rate": 2e-3, "dropout": 0.2}
    if data.supporting_facts and chosen.get("supervise_gates", True):
        epochs = max(
            round(_SUPERVISED_STEPS * defaults["batch_size"] / data.examples), 12
        )
        is_scarce = data.examples <= 5_000
        defaults |= {
            "supervise_gates": True,
            "episode": "softmax",
            "passes": data.supporting_facts + 1,
            "answer_separator": ",",
            # Every word of a story can decide its answer.
            "word_dropout": 0.0,
            "dropout": 0.4 if is_scarce else 0.25,
            "weight_decay": 0.2 if is_scarce else 0.05,
            "group_by_length": not is_scarce,
            "learning_rate": 4e-3,
            "epochs": min(epochs, 100),
            "patience": chosen.get("epochs", epochs),
        }
    return defaults


DMN = Architecture(
    "Passes of attention over facts: questions about a text, or plain classes",
    build_dmn,
    _defaults,
    shrink=shrink_vocabulary,
    attention=_attention,
)
