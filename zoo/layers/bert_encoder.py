"""A keras-hub BERT or DistilBERT backbone, run without its padding."""

from collections.abc import Sequence
from typing import Any, Literal

import keras
from keras import ops

from zoo.layers.configurable import ConfigurableLayer
from zoo.layers.packing import widest
from zoo.layers.token_layout import PackedTexts, lay_out
from zoo.primitives import Tensor, gather

Pooling = Literal["mean", "cls"]


def project(x: Tensor, dense: keras.Layer) -> Tensor:
    """`[rows, inputs]` through a `Dense` or an `EinsumDense`, before any activation."""
    kernel = ops.reshape(dense.kernel, [x.shape[-1], -1])
    return ops.add(ops.matmul(x, kernel), ops.reshape(dense.bias, [-1]))


class BertEncoder(ConfigurableLayer):
    """A list of one or two `[texts, length]` id arrays to `[texts, hidden_dim]`.

    The ids are joined as `[CLS] text [SEP] pair [SEP]`. The backbone holds the
    weights, but its own graph is not called: that spends as much on padding as on
    text, and gives every BERT the tanh form of GELU, whichever it was trained with.

    Args:
        backbone: A `BertBackbone` or a `DistilBertBackbone`.
        start_id: The id of `[CLS]`.
        separator_id: The id of `[SEP]`.
        sequence_length: The most tokens, markers included. Of a pair, the longer
            text is cut first.
        pooling: The `"mean"` of all tokens, or `"cls"`: the first token, through the
            backbone's pooler if it has one.
        dropout: The rate on hidden states and on attention weights.
        approximate_gelu: Whether GELU takes its tanh form.
        epsilon: Layer normalisation's.
    """

    def __init__(
        self,
        backbone: keras.Model,
        start_id: int,
        separator_id: int,
        sequence_length: int,
        pooling: Pooling = "mean",
        dropout: float = 0.1,
        approximate_gelu: bool = False,
        epsilon: float = 1e-12,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.backbone = backbone
        self.start_id = start_id
        self.separator_id = separator_id
        self.sequence_length = sequence_length
        self.pooling = pooling
        self.dropout = dropout
        self.approximate_gelu = approximate_gelu
        self.epsilon = epsilon
        self._seeds = keras.random.SeedGenerator()
        backbone.trainable = self.trainable
        if self.has_pooler and pooling != "cls":
            backbone.pooled_dense.trainable = False
        self.built = True

    @property
    def has_pooler(self) -> bool:
        """BERT has a pooler and segment embeddings; DistilBERT has neither."""
        return hasattr(self.backbone, "pooled_dense")

    def gelu(self, x: Tensor) -> Tensor:
        """The checkpoint's activation."""
        return ops.gelu(x, approximate=self.approximate_gelu)

    def normalize(self, x: Tensor, norm: keras.Layer) -> Tensor:
        """`norm(x)` with the checkpoint's epsilon, in fewer passes over `x`."""
        x -= ops.mean(x, axis=-1, keepdims=True)
        x *= ops.rsqrt(ops.mean(ops.square(x), axis=-1, keepdims=True) + self.epsilon)
        return ops.add(x * norm.gamma, norm.beta)

    def _drop(self, x: Tensor, training: bool) -> Tensor:
        if not (training and self.trainable and self.dropout):
            return x
        draws = keras.random.uniform(ops.shape(x), seed=self._seeds)
        return x * ops.where(draws < self.dropout, 0.0, 1 / (1 - self.dropout))

    def _kept_lengths(self, texts: Sequence[Tensor]) -> list[Tensor]:
        room = self.sequence_length - 1 - len(texts)
        first, *others = (ops.sum(ops.minimum(ids, 1), axis=1) for ids in texts)
        if not others:
            return [ops.minimum(first, room)]
        first = ops.minimum(first, ops.maximum(room - others[0], (room + 1) // 2))
        return [first, ops.minimum(others[0], room - first)]

    def _join(self, texts: Sequence[Tensor]) -> tuple[PackedTexts, list[Tensor]]:
        """The layout, and each token's id, position and segment."""
        kept = self._kept_lengths(texts)
        lengths = sum(kept) + 1 + len(texts)
        bound = self.sequence_length
        if all(ids.shape[1] is not None for ids in texts):
            bound = min(bound, 1 + sum(ids.shape[1] + 1 for ids in texts))
        width = widest(lengths, bound)
        places = ops.arange(width, dtype="int32") + ops.zeros_like(lengths)[:, None]

        joined, start = ops.where(places < 1, self.start_id, self.separator_id), 1
        for ids, length in zip(texts, kept, strict=True):
            rows, columns = ops.shape(ids)
            offsets = ops.minimum(ops.maximum(places - start, 0), columns - 1)
            offsets += ops.arange(rows, dtype="int32")[:, None] * columns
            is_inside = (places >= start) & (places < start + length[:, None])
            tokens = gather(ops.reshape(ids, [-1]), offsets)
            joined = ops.where(is_inside, tokens, joined)
            start += length[:, None] + 1
        segments = ops.cast(places > kept[0][:, None] + 1, "int32")
        layout = lay_out(lengths, width, self.backbone.num_heads)
        return layout, [layout.packed(grid) for grid in (joined, places, segments)]

    def _embed(self, ids: Tensor, places: Tensor, segments: Tensor) -> Tensor:
        backbone = self.backbone
        owner = backbone if self.has_pooler else backbone.embeddings
        x = gather(backbone.token_embedding.embeddings, ids)
        x += gather(owner.position_embedding.position_embeddings, places)
        if self.has_pooler:
            segments = ops.minimum(segments, backbone.num_segments - 1)
            x += gather(backbone.segment_embedding.embeddings, segments)
        return self.normalize(x, backbone.embeddings_layer_norm)

    def _block(
        self,
        x: Tensor,
        block: keras.Layer,
        layout: PackedTexts,
        firsts_only: bool,
        training: bool,
    ) -> Tensor:
        attention, size = block._self_attention_layer, x.shape[-1]
        keys = layout.split_heads(project(x, attention.key_dense))
        values = layout.split_heads(project(x, attention.value_dense))
        x = layout.firsts(x) if firsts_only else x
        split = layout.split_firsts if firsts_only else layout.split_heads
        queries = split(project(x, attention.query_dense) * keys.shape[-1] ** -0.5)

        scores = ops.matmul(queries, ops.transpose(keys, [0, 1, 3, 2]))
        weights = self._drop(ops.softmax(layout.hide_padding(scores)), training)
        read = ops.matmul(weights, values)
        read = (
            ops.reshape(read, [-1, size]) if firsts_only else layout.merge_heads(read)
        )
        x += self._drop(project(read, attention.output_dense), training)
        x = self.normalize(x, block._self_attention_layer_norm)

        inner = self.gelu(project(x, block._feedforward_intermediate_dense))
        x += self._drop(project(inner, block._feedforward_output_dense), training)
        return self.normalize(x, block._feedforward_layer_norm)

    def states(
        self, texts: Sequence[Tensor], training: bool = False, firsts_only: bool = False
    ) -> tuple[Tensor, PackedTexts]:
        """The last layer's `[tokens, hidden_dim]` states, and their layout.

        With `firsts_only`, that layer computes only `[CLS]`: `[texts, hidden_dim]`.
        """
        layout, inputs = self._join(texts)
        x = self._drop(self._embed(*inputs), training)
        blocks = self.backbone.transformer_layers
        for block in blocks:
            x = self._block(
                x, block, layout, firsts_only and block is blocks[-1], training
            )
        return x, layout

    def pool(self, firsts: Tensor) -> Tensor:
        """The pooler's view of the `[CLS]` states."""
        if not self.has_pooler:
            return firsts
        return ops.tanh(project(firsts, self.backbone.pooled_dense))

    def call(self, texts: Sequence[Tensor], training: bool = False) -> Tensor:
        x, layout = self.states(texts, training, firsts_only=self.pooling == "cls")
        pooled = self.pool(x) if self.pooling == "cls" else layout.mean(x)
        return self._drop(pooled, training)

    def compute_output_spec(
        self, texts: Sequence[Tensor], training: bool = False
    ) -> Tensor:
        return keras.KerasTensor((texts[0].shape[0], self.backbone.hidden_dim))

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> BertEncoder:
        # Keras imports keras-hub here, and only for a model that holds a backbone.
        backbone = keras.saving.deserialize_keras_object(config["backbone"])
        return cls(**config | {"backbone": backbone})
