"""DMN against Kumar et al. 2016."""

import functools

import numpy as np
import pytest
import tensorflow as tf
from numpy.testing import assert_allclose
from scipy.special import expit, log_expit, log_softmax, softmax

import zoo
from tests.equations import (
    DOCUMENTS,
    LABELS,
    TEXTS,
    TRAINING_TEXTS,
    assert_exports,
    assert_follows,
    cell_step,
    randomize,
    states,
    stored,
    word_vectors,
)

QUESTIONS = [["why the cat ?"], ["dog"], [], ["a mat"], ["猫 ?"], ["the dog sat on a"]]
ASKED = list(map(" ".join, QUESTIONS))
ANSWERS = ("n,e", "n", "e,n,w")
PASSES = 3


@functools.cache
def build(labels=tuple(LABELS), pairs=True, **settings):
    vectorizer = zoo.make_vectorizer(TRAINING_TEXTS)
    sizes = {"embedding_dim": 4, "units": 3, "passes": PASSES}
    model = zoo.build_dmn(vectorizer, labels, pairs=pairs, **sizes, **settings)
    return randomize(model, 0.8)


def facts_and_question(value, model, sentences, question):
    layer = model.encoder.get_layer
    table = value(layer("embedding").embeddings)
    words = word_vectors(model, table, " ".join(sentences))
    facts = states(value, layer("facts").gru, words)
    if len(sentences) > 1 or model.output_layer.gate_loss:
        ends = np.cumsum([len(sentence.split()) for sentence in sentences or [""]])
        facts = [facts[end - 1] for end in ends]
    if question is None:
        return facts, value(layer("question").question)[0]
    words = word_vectors(model, table, " ".join(question))
    return facts, states(value, layer("question").gru, words)[-1]


def gate_score(value, layer, c, m, q):
    w = value(layer.bilinear)
    # The paper's nine features, in the order of the kernel's rows.
    z = np.r_[c, c * q, abs(c - q), c @ w @ q, q, c * m, abs(c - m), c @ w @ m, m]
    hidden = np.tanh(z @ value(layer.gate_kernel) + value(layer.gate_bias))
    return hidden @ value(layer.score_kernel)[:, 0] + value(layer.score_bias)


def remember(value, model, sentences, question=None):
    """The last memory, the question, each pass's gate scores and the passes taken."""
    facts, q = facts_and_question(value, model, sentences, question)
    layer = model.encoder.get_layer("memory")
    if layer.end_of_passes:
        facts = [*facts, value(layer.end_fact)[0]]
    m, all_scores = q, []
    for taken in range(PASSES):
        scores = np.array([gate_score(value, layer, c, m, q) for c in facts])
        all_scores.append(scores)
        if layer.end_of_passes and scores.argmax() == len(facts) - 1:
            return m, q, all_scores + [scores] * (PASSES - 1 - taken), taken
        if layer.episode == "softmax":
            e = softmax(scores) @ facts
        else:
            e, step = np.zeros_like(q), cell_step(value, layer.episode_gru)
            for c, g in zip(facts, expit(scores), strict=True):
                e = g * step(c, e) + (1 - g) * e
        m = cell_step(value, layer.memory_gru)(e, m)
    return m, q, all_scores, PASSES


def answer(value, model, steps, *row):
    """The logits of each word that the answer module emits."""
    a, q, _, _ = remember(value, model, *row)
    w = value(model.output_layer.kernel)
    y, logits = np.zeros(w.shape[1]), []
    for _ in range(steps):
        a = cell_step(value, model.output_layer.gru)(np.r_[y, q], a)
        logits.append(a @ w)
        y = softmax(logits[-1])
    return logits


@pytest.mark.parametrize(
    "settings",
    [
        {"episode": "gru"},
        {"episode": "softmax"},
        {"episode": "gru", "end_of_passes": True},
        {"episode": "softmax", "supervise_gates": True},
        {"episode": "gru", "pairs": False},
    ],
    ids=str,
)
def test_facts_gates_episodes_and_answer(settings):
    model = build(**settings)
    columns = [DOCUMENTS, QUESTIONS][: len(model.info.inputs)]
    assert_follows(
        model, lambda value, *row: answer(value, model, 1, *row)[0], *columns
    )


@pytest.mark.parametrize(
    ("episode", "squash"),
    [("gru", expit), ("softmax", softmax)],
    ids=["gru", "softmax"],
)
def test_gates_are_read_out_until_the_end_of_passes(episode, squash):
    model, counts = build(episode=episode, end_of_passes=True), set()
    for row in (0, 2, 3, 4, 5):
        _, _, scores, taken = remember(stored, model, DOCUMENTS[row], QUESTIONS[row])
        passes = zoo.attention(model, TEXTS[row], ASKED[row])
        facts = DOCUMENTS[row] if len(DOCUMENTS[row]) > 1 else TEXTS[row].split()
        assert len(passes) == taken
        for found, expected in zip(passes, scores, strict=False):
            assert [TEXTS[row][i:j] for i, j in found.spans] == facts
            assert_allclose(found.weights, squash(expected)[:-1], atol=1e-5)
        counts.add(taken)
    assert len(counts) > 1, "Some of these stories should stop sooner than others."


def test_an_answer_of_several_words_ends_in_an_end_word():
    model = build(ANSWERS, answer_separator=",")
    words = [*model.output_layer.words, "end"]

    def reference(value, *row):
        steps = log_softmax(answer(value, model, 4, *row), axis=1)
        spelled = ([*label.split(","), "end"] for label in ANSWERS)
        return [sum(steps[i, words.index(w)] for i, w in enumerate(s)) for s in spelled]

    assert_follows(model, reference, DOCUMENTS, QUESTIONS)
    emitted = zoo.emit_answers(model, {"text": TEXTS, "text_pair": ASKED})
    for found, *row in zip(emitted, DOCUMENTS, QUESTIONS, strict=True):
        likeliest = [words[step.argmax()] for step in answer(stored, model, 4, *row)]
        assert found == likeliest[: [*likeliest, "end"].index("end")]


@pytest.mark.parametrize("end_of_passes", [True, False])
@pytest.mark.parametrize("episode", ["gru", "softmax"])
def test_supervision_teaches_each_pass_its_fact_and_then_the_end(
    episode, end_of_passes
):
    model = build(
        episode=episode,
        supervise_gates=True,
        end_of_passes=end_of_passes,
        gate_only_steps=5,
    )
    supporting, labels = [[2, 0], [], [0], [], [1], [0]], [0, 1, 2, 0, 1, 2]
    gate_losses, answer_losses = [], []
    for facts, label, *row in zip(
        supporting, labels, DOCUMENTS, QUESTIONS, strict=True
    ):
        answer_losses.append(-log_softmax(answer(stored, model, 1, *row)[0])[label])
        wanted = [*facts, -1] if facts and end_of_passes else facts
        total = 0.0
        for scores, fact in zip(remember(stored, model, *row)[2], wanted, strict=False):
            if episode == "softmax":
                total -= log_softmax(scores)[fact]
            else:
                total -= log_expit([scores[fact], *-np.delete(scores, fact)]).sum()
        gate_losses.append(total)

    features = model.encoder([model.vectorizer(TEXTS), model.vectorizer(ASKED)])
    targets = {
        "labels": tf.constant(labels),
        "supporting_facts": tf.constant([[*row, -1, -1][:2] for row in supporting]),
    }
    for step, expected in [(4, gate_losses), (5, np.add(gate_losses, answer_losses))]:
        losses = model.output_layer.loss(
            features, targets | {"step": tf.constant(step)}
        )
        assert_allclose(losses, expected, atol=1e-4)


def test_a_supervised_model_with_long_answers_exports(tmp_path):
    settings = {"episode": "softmax", "supervise_gates": True, "answer_separator": ","}
    assert_exports(build(ANSWERS, **settings), tmp_path)
