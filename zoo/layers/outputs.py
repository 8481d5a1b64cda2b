"""Output layers: features to logits, each with its own training loss."""

import heapq
import math
from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import ops

from zoo.layers.configurable import ConfigurableLayer
from zoo.primitives import Tensor, gather

# "labels" is `[texts]` ids or `[texts, classes]` probabilities. "label_weights",
# `[classes]`, weighs the positives of a multi-label task. "step" counts updates.
# "margin" is the trainer's setting of that name.
Targets = dict[str, Tensor]


def log_sigmoid(x: Tensor) -> Tensor:
    """Stable in LiteRT too, where softplus becomes log(1 + exp(x)) and overflows."""
    return (x - ops.abs(x)) / 2 - ops.log(1 + ops.exp(-ops.abs(x)))


class Output(ConfigurableLayer):
    """`call` gives `[texts, num_classes]` logits and `loss` gives `[texts]` losses."""

    num_classes: int
    multi_label = False

    def loss(self, features: Any, targets: Targets) -> Tensor:
        """Cross-entropy; for a multi-label task with a margin, a squared hinge."""
        logits, labels = self(features), targets["labels"]
        margin = targets.get("margin")
        if self.multi_label:

            def cost(wrong_way: Tensor) -> Tensor:
                if margin:
                    return ops.square(ops.relu(wrong_way + margin)) / 4
                return ops.softplus(wrong_way)

            positives = labels * targets.get("label_weights", 1.0)
            return ops.sum(positives * cost(-logits) + (1 - labels) * cost(logits), 1)
        if len(labels.shape) == 2:
            return -ops.sum(labels * ops.log_softmax(logits), axis=1)
        if margin:
            logits -= margin * ops.one_hot(labels, self.num_classes)
        return ops.sparse_categorical_crossentropy(labels, logits, from_logits=True)

    def compute_output_spec(self, features: Any) -> Tensor:
        return keras.KerasTensor((None, self.num_classes))


class LinearOutput(Output):
    """A dense layer.

    Args:
        num_classes: The number of labels.
        multi_label: Whether each label has its own sigmoid.
        use_bias: Whether to add a bias.
        max_norm: After each step, no class's weights are longer than this.
        initializer: The kernel's.
    """

    def __init__(
        self,
        num_classes: int,
        multi_label: bool = False,
        use_bias: bool = True,
        max_norm: float | None = None,
        initializer: str = "glorot_uniform",
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.num_classes = num_classes
        self.multi_label = multi_label
        self.use_bias = use_bias
        self.max_norm = max_norm
        self.initializer = initializer

    def build(self, input_shape: tuple) -> None:
        limit = keras.constraints.MaxNorm(self.max_norm) if self.max_norm else None
        shape = (input_shape[-1], self.num_classes)
        self.kernel = self.add_weight(
            shape, self.initializer, constraint=limit, name="kernel"
        )
        if self.use_bias:
            # Most labels are absent from most texts; starting there saves epochs.
            prior = -math.log(self.num_classes) if self.multi_label else 0.0
            start = keras.initializers.Constant(prior)
            self.bias = self.add_weight((self.num_classes,), start, name="bias")

    def call(self, features: Tensor) -> Tensor:
        logits = ops.matmul(features, self.kernel)
        return logits + self.bias if self.use_bias else logits


def huffman_paths(counts: Sequence[int]) -> np.ndarray:
    """`[labels, depth]` edges from each leaf to the root.

    Edge `2 * node + side` leaves an inner node; short paths are padded with the
    number of edges.
    """
    leaves = len(counts)
    heap = [(count, label, [label]) for label, count in enumerate(counts)]
    heapq.heapify(heap)
    paths: list[list[int]] = [[] for _ in counts]
    for node in range(leaves - 1):
        left, right = heapq.heappop(heap), heapq.heappop(heap)
        for side, (_, _, labels) in enumerate((left, right)):
            for label in labels:
                paths[label].append(2 * node + side)
        heapq.heappush(heap, (left[0] + right[0], leaves + node, left[2] + right[2]))
    depth, padding = max(map(len, paths)), 2 * (leaves - 1)
    return np.array([p + [padding] * (depth - len(p)) for p in paths], "int32")


class HuffmanOutput(Output):
    """Hierarchical softmax: `loss` visits only the nodes above the true label.

    The logits are the log-probabilities of all labels.

    Args:
        label_counts: How often each label occurs; common ones get short paths.
    """

    def __init__(self, label_counts: Sequence[int], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.label_counts = tuple(map(int, label_counts))
        self.num_classes = len(label_counts)
        self._paths = huffman_paths([max(count, 1) for count in self.label_counts])

    def build(self, input_shape: tuple) -> None:
        spread = keras.initializers.RandomNormal(stddev=input_shape[-1] ** -0.5)
        shape = (self.num_classes - 1, input_shape[-1])
        self.nodes = self.add_weight(shape, spread, name="nodes")

    def call(self, features: Tensor) -> Tensor:
        scores = ops.transpose(ops.matmul(features, ops.transpose(self.nodes)))
        edges = log_sigmoid(ops.stack([scores, -scores], axis=1))
        edges = ops.reshape(edges, [2 * (self.num_classes - 1), -1])
        edges = ops.pad(edges, [[0, 1], [0, 0]])  # [edges + 1, texts]
        return ops.transpose(sum(gather(edges, level) for level in self._paths.T))

    def loss(self, features: Tensor, targets: Targets) -> Tensor:
        if len(targets["labels"].shape) == 2:
            return super().loss(features, targets)
        edges = gather(self._paths, targets["labels"])  # [texts, depth]
        last_node = self.num_classes - 2
        nodes = gather(self.nodes, ops.minimum(edges // 2, last_node))
        scores = ops.sum(nodes * features[:, None], axis=2)
        losses = ops.softplus(scores * ops.cast(edges % 2 * 2 - 1, scores.dtype))
        return ops.sum(ops.where(edges // 2 <= last_node, losses, 0.0), axis=1)
