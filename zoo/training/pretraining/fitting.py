"""Pre-training's model, batches and scores, in the forms that the trainer takes."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from zoo.graphs import trace
from zoo.layers.bert_encoder import BertEncoder
from zoo.layers.token_layout import PackedTexts
from zoo.primitives import Tensor
from zoo.text.token_ids import batches_by_length
from zoo.training.batching import Batches, Encoded
from zoo.training.fitting import Fitter
from zoo.training.pretraining.heads import PretrainingHeads
from zoo.training.pretraining.spans import Spans
from zoo.training.settings import TrainingSettings


class PretrainingModel(keras.Model):
    """An encoder and its heads, under the names by which `Fitter` knows them."""

    batch_positions = 1 << 11

    def __init__(self, transformer: BertEncoder, next_sentence: bool) -> None:
        super().__init__(name="pretraining")
        self.transformer = transformer
        self.output_layer = PretrainingHeads(transformer, next_sentence)
        if transformer.has_pooler:
            transformer.backbone.pooled_dense.trainable = next_sentence
        self.built = True

    def encoder(
        self, ids: Sequence[Tensor], training: bool = False
    ) -> tuple[Tensor, PackedTexts]:
        """Every token's last state."""
        return self.transformer.states(ids, training)


@dataclasses.dataclass(frozen=True)
class _FreshBatches(Batches):
    """Draws new pairs and masks for every epoch."""

    spans: Spans

    @property
    def stretches(self) -> int:
        # From the spans, since it must not vary with the draw.
        return min(len(self.spans.ids) // self.stretch_positions + 1, self.steps)

    def from_epoch(self, epoch: int) -> Iterator[dict[str, Any]]:
        for number in itertools.count(epoch):
            data = self.spans.draw(np.random.default_rng([self.seed, number, 1]))
            drawn = Batches.from_epoch(dataclasses.replace(self, data=data), number)
            yield from itertools.islice(drawn, self.stretches)


class SpanFitter(Fitter):
    """The trainer's `Fitter`, on examples that are drawn anew for each epoch."""

    def __init__(self, model: Any, spans: Spans, settings: TrainingSettings) -> None:
        self._spans = spans
        self.data = spans.draw(np.random.default_rng(settings.seed))
        super().__init__(model, self.data, settings, {})

    def batches(self, data: Encoded) -> Batches:
        return _FreshBatches(**vars(super().batches(data)), spans=self._spans)


class HeldOutScores(keras.callbacks.Callback):
    """Scores fixed examples, and adds the scores to the logs of later callbacks."""

    def __init__(self, model: PretrainingModel, data: Encoded) -> None:
        super().__init__()
        self.data = data
        self.set_model(model)

        def predict(
            first: Tensor, second: Tensor, places: Tensor, originals: Tensor
        ) -> tuple[Tensor, Tensor]:
            targets = {"places": places, "originals": originals}
            return model.output_layer.predict(model.encoder([first, second]), targets)

        self._predict = trace(predict, *[tf.TensorSpec([None, None], "int32")] * 4)

    def measure(self) -> dict[str, float]:
        """The loss on all predicted tokens and on `[MASK]` alone; NSP's accuracy."""
        data, targets = self.data, self.data.targets
        losses = np.zeros(targets["originals"].shape)
        guesses = np.zeros(len(data))
        lengths = data.ids[0].lengths + data.ids[1].lengths
        for rows in batches_by_length(lengths, self.model.batch_positions, len(data)):
            places, originals = targets["places"][rows], targets["originals"][rows]
            inputs = [part.take(rows).padded() for part in data.ids]
            word_losses, pair_logits = self._predict(
                *map(tf.constant, [*inputs, places, originals])
            )
            texts, columns = np.nonzero(originals)
            losses[rows[texts], columns] = word_losses
            guesses[rows] = np.argmax(pair_logits, axis=1)
        scores = {
            "mlm_loss": losses[targets["originals"] > 0].mean(),
            "mask_loss": losses[targets["is_hidden"]].sum()
            / max(targets["is_hidden"].sum(), 1),
        }
        if self.model.output_layer.next_sentence:
            scores["nsp_accuracy"] = np.mean(guesses == targets["is_random"])
        return {name: float(score) for name, score in scores.items()}

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        logs.update({f"val_{name}": score for name, score in self.measure().items()})
