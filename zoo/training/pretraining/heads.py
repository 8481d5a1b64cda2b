"""The two layers that pre-training puts on top of the encoder."""

from collections.abc import Mapping
from typing import NamedTuple

import keras
import numpy as np
from keras import ops

from zoo.layers.bert_encoder import BertEncoder, project
from zoo.layers.outputs import Targets
from zoo.layers.token_layout import PackedTexts
from zoo.primitives import Tensor, gather, select

_WORD_BIAS = "cls.predictions.bias"
# DistilBERT's names, and those of the first BERT checkpoints.
_OTHER_NAMES = {
    "vocab_transform": "cls.predictions.transform.dense",
    "vocab_layer_norm": "cls.predictions.transform.LayerNorm",
    "vocab_projector.bias": _WORD_BIAS,
    "gamma": "weight",
    "beta": "bias",
}


class Predictions(NamedTuple):
    """The heads' results on a batch.

    Attributes:
        word_losses: `[predicted tokens]`, in the order of the targets.
        pair_logits: `[texts, 2]`; the second says that the segment is random.
    """

    word_losses: Tensor
    pair_logits: Tensor


class PretrainingHeads(keras.layers.Layer):
    """Predicts masked tokens through the tied embedding, and random second segments.

    Args:
        transformer: The encoder, whose embedding and arithmetic the heads share.
        next_sentence: Whether the loss includes next-sentence prediction.
    """

    def __init__(self, transformer: BertEncoder, next_sentence: bool) -> None:
        super().__init__(name="heads")
        self.transformer, self.next_sentence = transformer, next_sentence
        size = transformer.backbone.hidden_dim
        self.dense, self.pair = (
            keras.layers.Dense(
                units, kernel_initializer=keras.initializers.TruncatedNormal(0, 0.02)
            )
            for units in (size, 2)
        )
        self.norm = keras.layers.LayerNormalization()
        for layer in (self.dense, self.pair, self.norm):
            layer.build((None, size))
        self.pair.trainable = next_sentence
        words = transformer.backbone.vocabulary_size
        self.word_bias = self.add_weight((words,), "zeros", name="word_bias")
        self.built = True

    def _by_name(self) -> dict[str, keras.Variable]:
        return {
            "cls.predictions.transform.dense.weight": self.dense.kernel,
            "cls.predictions.transform.dense.bias": self.dense.bias,
            "cls.predictions.transform.LayerNorm.weight": self.norm.gamma,
            "cls.predictions.transform.LayerNorm.bias": self.norm.beta,
            _WORD_BIAS: self.word_bias,
            "cls.seq_relationship.weight": self.pair.kernel,
            "cls.seq_relationship.bias": self.pair.bias,
        }

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The weights under Hugging Face's names, and transposed as they are there."""
        return {name: v.numpy().T for name, v in self._by_name().items()}

    def start_from(self, arrays: Mapping[str, np.ndarray]) -> bool:
        """Take a checkpoint's heads; return whether it had the one for tokens."""
        variables = self._by_name()
        for name, array in arrays.items():
            for other, usual in _OTHER_NAMES.items():
                name = name.replace(other, usual)
            if name in variables:
                variables.pop(name).assign(array.T)
        return _WORD_BIAS not in variables

    def fix_pair_readout(self) -> None:
        """Give the pooler and the pair layer random weights that are not trained.

        A new encoder knows nothing of pairs. Free to learn, these layers shrink to
        zero before it does, and then pass it no gradient to learn from.
        """
        for layer in (self.transformer.backbone.pooled_dense, self.pair):
            layer.kernel.assign(keras.initializers.Orthogonal()(layer.kernel.shape))
            layer.trainable = False

    def predict(
        self, features: tuple[Tensor, PackedTexts], targets: Targets
    ) -> Predictions:
        """Run both heads on the result of `BertEncoder.states`."""
        (states, layout), transformer = features, self.transformer
        originals = ops.reshape(targets["originals"], [-1])
        used = select(originals > 0)
        rows = ops.reshape(layout.starts[:, None] + targets["places"], [-1])
        x = transformer.gelu(project(gather(states, gather(rows, used)), self.dense))
        x = transformer.normalize(x, self.norm)
        table = transformer.backbone.token_embedding.embeddings
        logits = ops.add(ops.matmul(x, ops.transpose(table)), self.word_bias)
        losses = ops.sparse_categorical_crossentropy(
            gather(originals, used), logits, from_logits=True
        )
        pooled = transformer.pool(layout.firsts(states))
        return Predictions(losses, project(pooled, self.pair))

    def loss(self, features: tuple[Tensor, PackedTexts], targets: Targets) -> Tensor:
        """`[texts]` losses, whose mean is the mean of the one task plus the other's."""
        word_losses, pair_logits = self.predict(features, targets)
        if not self.next_sentence:
            return ops.mean(word_losses) * ops.ones_like(targets["weights"])
        return ops.mean(word_losses) + ops.sparse_categorical_crossentropy(
            targets["is_random"], pair_logits, from_logits=True
        )
