"""The model that every builder returns: text in, probabilities out."""

import importlib
from collections.abc import Mapping, Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from zoo.atomic import atomic_path
from zoo.errors import UserError
from zoo.graphs import traced_on_first_use
from zoo.layers.calibration import Calibration
from zoo.layers.outputs import Output
from zoo.model_info import INPUT_NAMES, KERAS_FORMAT_VERSION, ModelInfo, check_format
from zoo.parallel import thread_map
from zoo.primitives import Tensor
from zoo.text.chunks import to_utf8
from zoo.text.token_ids import TokenIds, batches_by_length
from zoo.text.vectorizer import Vectorizer

_MOST_LOGITS_A_BATCH = 1 << 22


def id_inputs(count: int = 1) -> list[Tensor]:
    """The inputs of an encoder: `[texts, length]` ids for each text input."""
    return [
        keras.Input((None,), dtype="int32", name=f"{name}_ids")
        for name in INPUT_NAMES[:count]
    ]


@keras.saving.register_keras_serializable(package="zoo")
class TextClassifier(keras.Model):
    """A functional model: vectorizer, encoder, output layer, calibration.

    Args:
        vectorizer: Strings to ids.
        encoder: A model from `id_inputs` to features. Its name is the
            architecture's.
        output_layer: Features to logits.
        labels: The name of each column of the output.
        batch_positions: `predict` runs about this many tokens at a time.
        thresholds: See `ModelInfo`; 0.5 each until training tunes them.
        min_score: See `ModelInfo`.
    """

    def __init__(
        self,
        vectorizer: Vectorizer,
        encoder: keras.Model,
        output_layer: Output,
        labels: Sequence[str],
        batch_positions: int = 1 << 14,
        thresholds: Sequence[float] | None = None,
        min_score: float | None = None,
    ) -> None:
        if not isinstance(vectorizer, Vectorizer):
            raise UserError("Make the vectorizer with zoo.make_vectorizer.")
        labels = [str(label) for label in labels]
        fewest = 1 if output_layer.multi_label else 2
        if len(labels) < fewest or len(set(labels)) < len(labels):
            raise UserError(f"A classifier needs two distinct labels, not {labels}.")

        calibration = Calibration.for_tokens(
            vectorizer.get_vocabulary(),
            num_classes=len(labels),
            multi_label=output_layer.multi_label,
            name="probabilities",
        )
        texts = {
            name: keras.Input((), dtype="string", name=name)
            for name in INPUT_NAMES[: len(encoder.inputs)]
        }
        ids = [vectorizer(text) for text in texts.values()]
        super().__init__(
            inputs=texts if len(texts) > 1 else texts["text"],
            outputs=calibration(output_layer(encoder(ids)), ids[0]),
            name=f"{encoder.name}_classifier",
        )

        self.vectorizer = vectorizer
        self.encoder = encoder
        self.output_layer = output_layer
        self.calibration = calibration
        self.batch_positions = batch_positions
        if output_layer.multi_label and thresholds is None:
            thresholds = [0.5] * len(labels)
        self.info = ModelInfo(
            architecture=encoder.name,
            labels=labels,
            multi_label=output_layer.multi_label,
            thresholds=None if thresholds is None else list(thresholds),
            min_score=min_score,
            inputs=list(texts),
            max_bytes=vectorizer.max_bytes,
        )
        specs = [tf.TensorSpec([None, None], "int32")] * len(texts)
        self._forward = traced_on_first_use(self._logits_and_probabilities, *specs)

    @property
    def labels(self) -> list[str]:
        """The name of each column of probabilities."""
        return list(self.info.labels)

    def logits_from_ids(self, *ids: Tensor) -> Tensor:
        """Uncalibrated logits from `[texts, length]` ids, one array a text input."""
        return self.output_layer(self.encoder(list(ids), training=False))

    def probabilities_from_ids(self, *ids: Tensor) -> Tensor:
        """The model without its vectorizer."""
        return self._logits_and_probabilities(*ids)[1]

    def _logits_and_probabilities(self, *ids: Tensor) -> tuple[Tensor, Tensor]:
        logits = self.logits_from_ids(*ids)
        return logits, self.calibration(logits, ids[0])

    def text_columns(self, x: Any) -> list[Any]:
        """One collection of strings for each text input."""
        names = self.info.inputs
        if isinstance(x, tf.data.Dataset) and len(names) > 1:
            rows = x.map(lambda inputs, *_: inputs)
            return [rows.map(lambda row, name=name: row[name]) for name in names]
        if isinstance(x, Mapping) or hasattr(x, "columns"):
            if all(name in x for name in names):
                return [x[name] for name in names]
        elif len(names) == 1:
            return [x]
        raise UserError(f"This model takes a dict or a table with the keys {names}.")

    def predict(
        self,
        x: Any,
        batch_size: int | None = None,
        verbose: Any = "auto",
        steps: int | None = None,
        callbacks: Any = None,
    ) -> np.ndarray:
        """`[texts, labels]` probabilities.

        `x` is a list, array, Series, tensor or dataset of strings; for pairs, a dict
        of those with the keys `text` and `text_pair`. Texts are batched by length,
        at most `batch_size` at a time. `steps` or `callbacks` select Keras's own loop.
        """
        if steps is not None or callbacks:
            return super().predict(self._feed(x), batch_size, verbose, steps, callbacks)
        ids = [self.vectorizer.encode(column) for column in self.text_columns(x)]
        if len(ids[0]) != len(ids[-1]):
            raise UserError("text and text_pair must have the same number of rows.")
        return self.predict_encoded(ids, batch_size=batch_size)

    def predict_encoded(
        self,
        ids: Sequence[TokenIds],
        *,
        logits: bool = False,
        batch_size: int | None = None,
    ) -> np.ndarray:
        """Probabilities, or uncalibrated logits, of texts from `vectorizer.encode`."""
        forward, classes = self._forward, len(self.info.labels)
        results = np.empty((len(ids[0]), classes), "float32")

        def run(rows: np.ndarray) -> None:
            outputs = forward(*(tf.constant(part.take(rows).padded()) for part in ids))
            results[rows] = outputs[0 if logits else 1]

        lengths = np.sum([part.lengths for part in ids], axis=0)
        most_rows = batch_size or max(_MOST_LOGITS_A_BATCH // classes, 1)
        thread_map(run, batches_by_length(lengths, self.batch_positions, most_rows))
        return results

    def _maybe_symbolic_build(self, *_: Any, **__: Any) -> None:
        """Nothing is left to build. Keras's version, which runs only under a
        strategy, reduces a tuple of inputs, and multi-worker strategies cannot."""

    def _feed(self, x: Any) -> Any:
        """Keras's own loops take strings only as object arrays or datasets."""
        datasets = tf.data.Dataset, tf.distribute.DistributedDataset
        if x is None or isinstance(x, (*datasets, keras.utils.PyDataset)):
            return x
        if hasattr(x, "__next__"):
            return x
        arrays = [
            np.array([t.decode(errors="ignore") for t in to_utf8(column)], object)
            for column in self.text_columns(x)
        ]
        if len(arrays) == 1:
            return arrays[0]
        return dict(zip(self.info.inputs, arrays, strict=True))

    def fit(self, x: Any = None, y: Any = None, *args: Any, **kwargs: Any) -> Any:
        """Keras's `fit`, which here also takes lists and NumPy strings."""
        if isinstance(kwargs.get("validation_data"), tuple | list):
            texts, *targets = kwargs["validation_data"]
            kwargs["validation_data"] = (self._feed(texts), *map(_targets, targets))
        return super().fit(self._feed(x), _targets(y), *args, **kwargs)

    def evaluate(self, x: Any = None, y: Any = None, *args: Any, **kwargs: Any) -> Any:
        """Keras's `evaluate`, which here also takes lists and NumPy strings."""
        return super().evaluate(self._feed(x), _targets(y), *args, **kwargs)

    def save(self, filepath: Any, overwrite: bool = True, **kwargs: Any) -> None:
        """Keras's `save`; a failure leaves any earlier file as it was."""
        if not overwrite or "://" in str(filepath):
            super().save(filepath, overwrite, **kwargs)
            return
        with atomic_path(filepath) as draft:
            super().save(draft, **kwargs)

    def load_own_variables(self, store: Any) -> None:
        """Refuse weights that fail their checksum.

        When they do, Keras goes on to read them in place from the archive, unchecked.
        """
        if (archive := getattr(store, "archive", None)) and (name := archive.testzip()):
            raise ValueError(f"The file is damaged: {name} fails its checksum.")
        super().load_own_variables(store)

    def get_config(self) -> dict[str, Any]:
        parts = ("vectorizer", "encoder", "output_layer")
        return {
            "format_version": KERAS_FORMAT_VERSION,
            **{p: keras.saving.serialize_keras_object(getattr(self, p)) for p in parts},
            "labels": self.labels,
            "batch_positions": self.batch_positions,
            "thresholds": self.info.thresholds,
            "min_score": self.info.min_score,
        }

    @classmethod
    def from_config(
        cls, config: dict[str, Any], custom_objects: Any = None
    ) -> TextClassifier:
        # Importing registers every layer, and the optimiser of a checkpoint.
        importlib.import_module("zoo.models.registry")
        importlib.import_module("zoo.training.fitting")
        config = dict(config)
        check_format(config.pop("format_version"), of_keras_file=True)
        for part in ("vectorizer", "encoder", "output_layer"):
            config[part] = keras.saving.deserialize_keras_object(config[part])
        return cls(**config)


def _targets(y: Any) -> Any:
    return np.asarray(y) if isinstance(y, list | tuple) else y
