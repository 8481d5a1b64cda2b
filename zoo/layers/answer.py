"""DMN's answer module, and the supervision of its gates."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from keras import ops

from zoo.layers.episodic_memory import ABSENT
from zoo.layers.outputs import Output, Targets
from zoo.layers.recurrence import Recurrence
from zoo.primitives import Tensor, gather

Features = dict[str, Tensor]  # memory, question, gate_scores and fact_counts


class AnswerOutput(Output):
    """A GRU that starts from the memory and reads its last output and the question.

    If any answer has several words, each answer ends in an end word, and a label's
    logit is the log-probability that the GRU emits it.

    Args:
        units: The length of the memory and the question.
        answers: The words of each label.
        multi_label: Whether each label has its own sigmoid.
        gate_loss: `"softmax"` or `"sigmoid"` to learn from supporting facts.
        end_of_passes: Whether the memory has an end-of-passes fact to teach.
        gate_only_steps: The first steps of training use the gates' loss alone.
    """

    def __init__(
        self,
        units: int,
        answers: Sequence[Sequence[str]],
        multi_label: bool = False,
        gate_loss: str | None = None,
        end_of_passes: bool = True,
        gate_only_steps: int = 0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.answers = [list(answer) for answer in answers]
        self.multi_label = multi_label
        self.gate_loss = gate_loss
        self.end_of_passes = end_of_passes
        self.gate_only_steps = gate_only_steps
        self.num_classes = len(answers)

        self.words = list(dict.fromkeys(word for answer in answers for word in answer))
        longest = max(map(len, answers))
        self.steps = 1 if longest == 1 else longest + 1
        size = len(self.words) + (self.steps > 1)
        self.gru = Recurrence(size + units, units, name="gru")
        self.kernel = self.add_weight((units, size), name="kernel")
        self.built = True

    def word_logits(self, features: Features) -> list[Tensor]:
        """`[texts, words]` at each step; after `words` comes the end word, if any."""
        state, question = features["memory"], features["question"]
        previous = ops.zeros((ops.shape(state)[0], self.kernel.shape[1]))
        logits = []
        for _ in range(self.steps):
            state = self.gru.step(ops.concatenate([previous, question], axis=1), state)
            logits.append(ops.matmul(state, self.kernel))
            previous = ops.softmax(logits[-1])
        return logits

    def call(self, features: Features) -> Tensor:
        logits = self.word_logits(features)
        if self.steps == 1:
            return logits[0]
        size = len(self.words) + 1
        # Steps after an answer's end read a row of zeros.
        rows = np.full((self.steps, self.num_classes), self.steps * size, "int32")
        for label, answer in enumerate(self.answers):
            for step, word in enumerate([*map(self.words.index, answer), size - 1]):
                rows[step, label] = step * size + word
        table = ops.concatenate([ops.log_softmax(step) for step in logits], axis=1)
        table = ops.pad(ops.transpose(table), [[0, 1], [0, 0]])
        return ops.transpose(ops.sum(gather(table, rows), axis=0))

    def _gate_losses(self, features: Features, supporting: Tensor) -> Tensor:
        """Pass `i` should pick supporting fact `i`, and then the end of passes."""
        scores, end = features["gate_scores"], features["fact_counts"][:, None]
        passes = scores.shape[1]
        wanted = ops.pad(supporting, [[0, 0], [0, passes]], constant_values=-1)
        wanted = wanted[:, :passes]
        counted = ops.pad(wanted, [[0, 0], [1, 0]])[:, :-1] >= 0
        if not self.end_of_passes:
            counted = wanted >= 0
        # A fact past the byte limit, or a text with none marked, teaches nothing.
        counted &= (wanted < end) & (wanted[:, :1] >= 0)
        truth = ops.one_hot(ops.where(wanted < 0, end, wanted), ops.shape(scores)[2])
        if self.gate_loss == "softmax":
            losses = -truth * ops.log_softmax(scores)
        else:
            losses = ops.where(
                scores > ABSENT, ops.softplus(scores) - truth * scores, 0.0
            )
        return ops.sum(ops.where(counted, ops.sum(losses, axis=2), 0.0), axis=1)

    def loss(self, features: Features, targets: Targets) -> Tensor:
        labels = targets["labels"]
        if self.steps > 1 and len(labels.shape) == 1:
            losses = -ops.take_along_axis(self(features), labels[:, None], axis=1)[:, 0]
        else:
            losses = super().loss(features, targets)
        if not self.gate_loss or "supporting_facts" not in targets:
            return losses
        losses *= ops.cast(targets["step"] >= self.gate_only_steps, losses.dtype)
        return losses + self._gate_losses(features, targets["supporting_facts"])
