"""Opening any of the three artifacts. A `.tflite` never imports TensorFlow."""

import functools
import os
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from export.checksum import fails_checksum
from zoo.errors import UserError
from zoo.model_info import ModelInfo
from zoo.parallel import THREADS, thread_map
from zoo.predictor import Predictor
from zoo.quiet import native_stderr_silenced

Texts = Iterable[str] | Mapping[str, Iterable[str]]

_FEWEST_TEXTS_A_WORKER = 64
# The most padded bytes in one call of a SavedModel.
_BATCH_BYTES = 1 << 18


def _columns(x: Texts, info: ModelInfo) -> list[list[bytes]]:
    """Each input's texts as UTF-8, cut where the model stops reading."""
    columns = (
        x if isinstance(x, Mapping) else {"text": [x] if isinstance(x, str) else x}
    )
    if not columns.keys() >= set(info.inputs):
        raise UserError(f"This model takes a dict with the keys {info.inputs}.")
    return [
        [text.encode("utf-8", "ignore")[: info.max_bytes] for text in columns[name]]
        for name in info.inputs
    ]


class _Interpreter:
    """One of LiteRT's, with its tensors found. Only one thread may use it."""

    def __init__(self, content: bytes, threads: int) -> None:
        from ai_edge_litert.interpreter import Interpreter

        with native_stderr_silenced():
            self._runs = Interpreter(model_content=content, num_threads=threads)
            self._runs.allocate_tensors()
            json = self._runs.get_signature_runner("zoo_info")()["json"]
        self.info = ModelInfo.from_json(json.tobytes())
        # Conversion may reorder inputs, so they are bound by name.
        serving = self._runs.get_signature_runner("serving_default")
        inputs = serving.get_input_details()
        self._inputs = [inputs[name]["index"] for name in self.info.inputs]
        self._output = serving.get_output_details()["probabilities"]["index"]

    def fill(self, results: np.ndarray, rows: Iterable[tuple[bytes, ...]]) -> None:
        runs, size = self._runs, self.info.max_bytes
        for row, texts in enumerate(rows):
            for index, text in zip(self._inputs, texts, strict=True):
                runs.set_tensor(index, np.frombuffer(text.ljust(size, b"\0"), "uint8"))
            runs.invoke()
            results[row] = runs.get_tensor(self._output)


class TFLiteRunner:
    """A `.tflite` on the stock LiteRT interpreter. Use one for each thread.

    Args:
        path: The file.
        threads: For each text.
        workers: The most interpreters that share out a long list of texts.
    """

    def __init__(
        self, path: str | os.PathLike[str], threads: int = 1, workers: int = THREADS
    ) -> None:
        content = Path(path).read_bytes()
        if fails_checksum(content):
            raise ValueError("its checksum is wrong")
        self._open = functools.partial(_Interpreter, content, threads)
        self._interpreters, self._workers = [self._open()], workers
        self.info = self._interpreters[0].info

    def predict(self, x: Texts) -> np.ndarray:
        """`[texts, labels]` probabilities."""
        rows = list(zip(*_columns(x, self.info), strict=True))
        results = np.empty((len(rows), len(self.info.labels)), "float32")
        count = min(len(rows) // _FEWEST_TEXTS_A_WORKER, self._workers)
        if count <= 1:
            self._interpreters[0].fill(results, rows)
            return results
        while len(self._interpreters) < count:
            self._interpreters.append(self._open())
        thread_map(
            lambda n: self._interpreters[n].fill(results[n::count], rows[n::count]),
            range(count),
        )
        return results


class SavedModelRunner:
    """A SavedModel, through its `serving_default` signature."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        import tensorflow as tf

        self._loaded = tf.saved_model.load(str(path))
        json = self._loaded.signatures["zoo_info"]()["json"]
        self.info = ModelInfo.from_json(json.numpy())

    def predict(self, x: Texts) -> np.ndarray:
        """`[texts, labels]` probabilities."""
        import tensorflow as tf

        from zoo.text.token_ids import batches_by_length

        serve = self._loaded.signatures["serving_default"]
        columns = [np.array(texts, object) for texts in _columns(x, self.info)]
        results = np.empty((len(columns[0]), len(self.info.labels)), "float32")

        def run(rows: np.ndarray) -> None:
            batch = (tf.constant(texts[rows]) for texts in columns)
            inputs = dict(zip(self.info.inputs, batch, strict=True))
            results[rows] = serve(**inputs)["probabilities"]

        sizes = np.sum([[*map(len, texts)] for texts in columns], axis=0)
        thread_map(run, batches_by_length(sizes, _BATCH_BYTES, 1024))
        return results


def _load_keras(path: Path) -> Predictor:
    import keras

    model = keras.models.load_model(path, compile=False)
    if not isinstance(getattr(model, "info", None), ModelInfo):
        raise ValueError("it was not made by zoo")
    return model


def load(path: str | os.PathLike[str]) -> Predictor:
    """Open a `.keras` file, a SavedModel, a `.tflite`, or the folder of a run."""
    path = Path(path)
    if not path.exists():
        raise UserError(f"There is no model at {path}.")
    if (path / "model.keras").exists():
        path /= "model.keras"
    try:
        if path.is_dir():
            return SavedModelRunner(path)
        if path.suffix == ".keras" or zipfile.is_zipfile(path):
            return _load_keras(path)
        return TFLiteRunner(path)
    except UserError:
        raise
    # The three loaders raise a dozen kinds of error for a damaged file.
    except Exception as error:
        reason = str(error).strip().partition("\n")[0][:200]
        raise UserError(
            f"{path} is damaged, or is not a keras-text-zoo model ({reason}). Give a "
            "model.keras, a SavedModel folder or a .tflite that zoo wrote."
        ) from error
