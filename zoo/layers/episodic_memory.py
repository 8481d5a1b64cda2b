"""DMN's input, question and episodic memory modules."""

from typing import Any

import keras
import numpy as np
from keras import ops

from zoo.layers.configurable import ConfigurableLayer
from zoo.layers.packing import Groups, leading, text_lengths, text_mask, widest
from zoo.layers.recurrence import Recurrence
from zoo.primitives import Tensor, gather

# The score of a slot that holds no fact.
ABSENT = -1e4


class Facts(ConfigurableLayer):
    """A GRU over the whole text, read at each sentence's end.

    A text of one sentence is read at every word. Returns `[texts, facts, units]`,
    zero past each text's count, and the `[texts]` counts.

    Args:
        embedding_dim: The length of word vectors.
        units: The length of each fact.
        by_sentence: Read a lone sentence only at its end too.
    """

    def __init__(
        self, embedding_dim: int, units: int, by_sentence: bool, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.embedding_dim = embedding_dim
        self.units = units
        self.by_sentence = by_sentence
        self.gru = Recurrence(embedding_dim, units, name="gru")
        # A slow update gate lets a sentence's first word last until its end. Without
        # it, training often never finds a question's second fact.
        self.gru.bias.assign(np.repeat([-1.5, 0, 0], units))
        self.built = True

    def call(
        self, vectors: Tensor, index: Tensor, numbers: Tensor
    ) -> tuple[Tensor, Tensor]:
        texts, length = ops.shape(index)
        lengths, places = text_lengths(index), ops.arange(length, dtype="int32")
        states = self.gru(vectors, index, lengths)
        if not self.by_sentence:
            words = ops.minimum(places, lengths[:, None] - 1)
            numbers = ops.where(numbers[:, -1:] > 0, numbers, words)
        counts = numbers[:, -1] + 1
        most = widest(counts, length)

        firsts = ops.arange(texts, dtype="int32")[:, None]
        slots = Groups.of_grid(text_mask(index), firsts * most + numbers, texts * most)
        ends = ops.maximum(slots.max(ops.reshape(firsts * length + places, [-1])), 0)
        facts = gather(ops.reshape(states, [-1, self.units]), ends)
        facts = ops.reshape(facts, [texts, most, self.units])
        return facts * ops.cast(leading(counts, most), "float32")[..., None], counts

    def compute_output_spec(
        self, vectors: Tensor, index: Tensor, numbers: Tensor
    ) -> tuple[Tensor, Tensor]:
        facts = keras.KerasTensor((index.shape[0], None, self.units))
        return facts, keras.KerasTensor(index.shape[:1], "int32")


class Question(ConfigurableLayer):
    """`[texts, units]`: the last state of a GRU over a `WordEmbedding`'s output."""

    def __init__(self, embedding_dim: int, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.embedding_dim = embedding_dim
        self.units = units
        self.gru = Recurrence(embedding_dim, units, name="gru")
        self.built = True

    def call(self, vectors: Tensor, index: Tensor) -> Tensor:
        texts, length = ops.shape(index)
        lengths = text_lengths(index)
        states = ops.reshape(self.gru(vectors, index, lengths), [-1, self.units])
        return gather(states, ops.arange(texts, dtype="int32") * length + lengths - 1)

    def compute_output_spec(self, vectors: Tensor, index: Tensor) -> Tensor:
        return keras.KerasTensor((index.shape[0], self.units))


class FixedQuestion(ConfigurableLayer):
    """`[texts, units]`: one learned question, asked of every text."""

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.question = self.add_weight((1, units), name="question")
        self.built = True

    def call(self, counts: Tensor) -> Tensor:
        return ops.zeros((ops.shape(counts)[0], 1)) + self.question

    def compute_output_spec(self, counts: Tensor) -> Tensor:
        return keras.KerasTensor((counts.shape[0], self.units))


class EpisodicMemory(ConfigurableLayer):
    """Passes over the facts, each attending by the question and the memory so far.

    Returns the last `[texts, units]` memory, and the gates' `[texts, passes, slots]`
    scores before their sigmoid or softmax.

    Args:
        units: The length of facts, question and memory.
        passes: The most passes.
        episode: `"gru"` gates each step of a GRU; `"softmax"` is a weighted sum.
        end_of_passes: Add a learned fact after the last. A pass that scores it
            highest changes nothing, nor does any later pass.
    """

    def __init__(
        self, units: int, passes: int, episode: str, end_of_passes: bool, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.passes = passes
        self.episode = episode
        self.end_of_passes = end_of_passes
        self.bilinear = self.add_weight((units, units), name="bilinear")
        self.gate_kernel = self.add_weight((7 * units + 2, units), name="gate_kernel")
        self.gate_bias = self.add_weight((units,), "zeros", name="gate_bias")
        self.score_kernel = self.add_weight((units, 1), name="score_kernel")
        self.score_bias = self.add_weight((), "zeros", name="score_bias")
        self.memory_gru = Recurrence(units, units, name="memory_gru")
        if episode == "gru":
            self.episode_gru = Recurrence(units, units, name="episode_gru")
        if end_of_passes:
            self.end_fact = self.add_weight((1, units), name="end_fact")
        self.built = True

    def _compare(self, facts: Tensor, other: Tensor, kernel: Tensor) -> Tensor:
        """What `[c * o, |c - o|, c W o, o]` adds to the gate's hidden layer."""
        units = self.units
        mapped = ops.matmul(other, ops.transpose(self.bilinear))[:, None]
        similarity = ops.sum(facts * mapped, axis=2, keepdims=True)
        features = [facts * other[:, None], ops.abs(facts - other[:, None]), similarity]
        own = ops.matmul(other, kernel[-units:])[:, None]
        return ops.matmul(ops.concatenate(features, axis=2), kernel[:-units]) + own

    def _episode(self, facts: Tensor, counts: Tensor, scores: Tensor) -> Tensor:
        if self.episode == "softmax":
            return ops.sum(facts * ops.softmax(scores)[..., None], axis=1)
        texts, slots = ops.shape(scores)
        index = ops.reshape(ops.arange(texts * slots, dtype="int32"), [texts, slots])
        table = ops.reshape(facts, [-1, self.units])
        # An absent fact's gate is shut, so the last state is the last real one.
        return self.episode_gru(table, index, counts, gates=ops.sigmoid(scores))[:, -1]

    def call(
        self, facts: Tensor, counts: Tensor, question: Tensor
    ) -> tuple[Tensor, Tensor]:
        if self.end_of_passes:
            facts = ops.pad(facts, [[0, 0], [0, 1], [0, 0]])
            slots = ops.arange(ops.shape(facts)[1], dtype="int32")
            is_end = ops.equal(slots, counts[:, None])
            facts += ops.cast(is_end, "float32")[..., None] * self.end_fact
            counts += 1
        present = leading(counts, ops.shape(facts)[1])

        # The gate's kernel has rows for the fact, then the question's and the
        # memory's comparisons with it. Only the last change between passes.
        units, kernel = self.units, ops.convert_to_tensor(self.gate_kernel)
        fixed = ops.matmul(facts, kernel[:units]) + self.gate_bias
        fixed += self._compare(facts, question, kernel[units : 4 * units + 1])
        memory, going, all_scores = question, 1.0, []
        for _ in range(self.passes):
            hidden = fixed + self._compare(facts, memory, kernel[4 * units + 1 :])
            scores = ops.matmul(ops.tanh(hidden), self.score_kernel)[..., 0]
            scores = ops.where(present, scores + self.score_bias, ABSENT)
            all_scores.append(scores)
            updated = self.memory_gru.step(self._episode(facts, counts, scores), memory)
            if self.end_of_passes:
                # `ops.argmax` needs a bitwise op that LiteRT lacks.
                best_fact = ops.max(ops.where(is_end, ABSENT, scores), axis=1)
                going *= ops.cast(best_fact >= ops.max(scores, axis=1), "float32")[
                    :, None
                ]
            memory += going * (updated - memory)
        return memory, ops.stack(all_scores, axis=1)

    def compute_output_spec(
        self, facts: Tensor, counts: Tensor, question: Tensor
    ) -> tuple[Tensor, Tensor]:
        scores = keras.KerasTensor((facts.shape[0], self.passes, None))
        return keras.KerasTensor(question.shape), scores
