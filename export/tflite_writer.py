"""The TFLite writer."""

import os
from pathlib import Path

from pydantic import ByteSize

from export.checksum import with_checksum
from export.compression import Converted, compress, count_weights
from export.parity import check_parity
from export.runners import TFLiteRunner
from export.signatures import exportable
from export.tflite import Quantization, convert
from zoo.atomic import atomic_path
from zoo.checking import check_setting
from zoo.console import notify
from zoo.errors import UserError
from zoo.models.classifier import TextClassifier
from zoo.quiet import native_stderr_silenced


def _report(model: TextClassifier, converted: Converted) -> None:
    def kept(name: str, after: int, before: int) -> str:
        return f"{after:,} of {before:,} {name}"

    pruned, pruning = converted.model, "nothing pruned"
    if pruned is not model:
        sizes = (m.vectorizer.vocabulary_size() for m in (pruned, model))
        weights = kept("weights", count_weights(pruned), count_weights(model))
        pruning = f"kept {kept('tokens', *sizes)} and {weights}"
    bits = "float32" if converted.quantize == "none" else converted.quantize
    notify(f"Fitted into {len(converted.data):,} bytes: {bits} weights, {pruning}.")


def write_tflite(
    model: TextClassifier,
    path: str | os.PathLike[str],
    quantize: Quantization | None,
    max_size: int | str | None,
) -> Converted:
    """`to_tflite`, for a caller that needs to know what was done."""
    model = exportable(model)
    check_setting("quantize", quantize, Quantization | None)
    limit = check_setting("max_size", max_size, ByteSize | None)
    if Path(path).is_dir():
        raise UserError(f"{path} is a folder. Give the name of a .tflite file.")
    with atomic_path(path) as draft, native_stderr_silenced():
        if limit is None:
            mode = quantize or "none"
            converted = Converted(with_checksum(convert(model, mode)), model, mode)
        else:
            converted = compress(model, limit, quantize)
        draft.write_bytes(converted.data)
        check_parity(converted.model, TFLiteRunner(draft), converted.quantize)
    if limit is not None:
        _report(model, converted)
    return converted


def to_tflite(
    model: TextClassifier,
    path: str | os.PathLike[str],
    quantize: Quantization | None = None,
    max_size: int | str | None = None,
) -> Path:
    """Write a `.tflite` that holds the tokenizer, and check it.

    Args:
        model: From `zoo.train` or a builder. It is not changed.
        path: An earlier file here is replaced only by a whole, checked one.
        quantize: By default `"none"`, or the mildest that meets `max_size`.
        max_size: Bytes, or a size such as `"500kB"`. If quantising is not enough,
            words and n-grams are pruned.
    """
    write_tflite(model, path, quantize, max_size)
    return Path(path)
