"""Fitting a `.tflite` into a size: fewer bits if that is enough, else fewer rows."""

import math
from typing import NamedTuple

from export.checksum import with_checksum
from export.narrowing import narrow_tables
from export.tflite import Quantization, convert
from zoo.errors import UserError
from zoo.models.classifier import TextClassifier
from zoo.models.pruning import prune_vocabulary
from zoo.models.registry import ARCHITECTURES

# From the least harm to the most.
_BYTES_A_WEIGHT: dict[Quantization, int] = {"none": 4, "float16": 2, "int8": 1}
# A file holds at least this share of the weights; an unused pooler is left out.
_LEAST_EXPORTED = 0.8
# Filling the last of the room is not worth another conversion.
_SLACK = 0.015
_ENOUGH_TRIES = 3


class Converted(NamedTuple):
    """The bytes of a `.tflite`, and the model, perhaps pruned, that they compute."""

    data: bytes
    model: TextClassifier
    quantize: Quantization


def count_weights(model: TextClassifier) -> int:
    """The number of weights that quantising applies to."""
    return sum(math.prod(w.shape) for w in model.weights if "float" in w.dtype)


def _convert(model: TextClassifier, quantize: Quantization) -> Converted:
    data = with_checksum(narrow_tables(convert(model, quantize)))
    return Converted(data, model, quantize)


def _prune_to(
    model: TextClassifier, max_size: int, quantize: Quantization
) -> Converted:
    entry = ARCHITECTURES.get(model.info.architecture)
    prune = (entry and entry.prune) or prune_vocabulary

    def attempt(room: float) -> Converted:
        return _convert(prune(model, room, _BYTES_A_WEIGHT[quantize]), quantize)

    best = attempt(0)
    smallest = len(best.data)
    if smallest > max_size:
        cure = "distil a smaller model" if quantize == "int8" else "use --quantize int8"
        raise UserError(
            f"This model cannot fit in {max_size:,} bytes: the smallest that pruning "
            f"reaches is {smallest:,} bytes. Raise --max-size, or {cure}."
        )

    # Size grows about in step with the room given, so each try corrects the next.
    spare = max_size - smallest
    room, tries, has_fitted = float(spare), 0, False
    while room >= 1:
        tried, tries = attempt(room), tries + 1
        grown = len(tried.data) - smallest
        if grown <= spare:
            best = max(best, tried, key=lambda converted: len(converted.data))
            has_fitted = True
        is_full = len(best.data) >= max_size * (1 - _SLACK)
        if is_full or (has_fitted and tries >= _ENOUGH_TRIES):
            break
        # Aiming lower each time makes sure of an end.
        aim = spare * (1 - _SLACK / 4 * tries**2)
        room *= min(aim / max(grown, 1), 4)
    return best


def compress(
    model: TextClassifier, max_size: int, quantize: Quantization | None
) -> Converted:
    """The least harmed file within `max_size` bytes; `model` is left as it is."""
    allowed = [quantize] if quantize else list(_BYTES_A_WEIGHT)
    fewest_weights = _LEAST_EXPORTED * count_weights(model)
    for mode in allowed:
        if fewest_weights * _BYTES_A_WEIGHT[mode] <= max_size:
            whole = _convert(model, mode)
            if len(whole.data) <= max_size:
                return whole
    return _prune_to(model, max_size, allowed[-1])
