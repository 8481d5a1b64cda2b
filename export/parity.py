"""The check that an export computes what its Keras model does."""

import random

import numpy as np

from zoo.errors import UserError
from zoo.models.classifier import TextClassifier
from zoo.predictor import Predictor

AWKWARD_TEXTS = (
    "",
    " \t\r\n",
    "!!!",
    "a",
    "zzqx vvkj",
    "ÉCOLE école e\u0301cole good,bad «x» 我爱你。",
    "Straße İstanbul ΟΔΟΣ ﬁn Vi\u00ea\u0323t 한국어",
    "no\u00a0break\u2028line\u3000wide\0nul\ufeff",
    "👍🏽 ❤️ 👨‍👩‍👧 \U0010ffff",
    "One. . Two?! 3.5 three",
    "x" * 300,
)
# The largest difference allowed in any probability, and in a text's on average.
# Quantising may move a text that lies near a boundary a long way.
_TOLERANCES = {"none": (1e-4, 1e-4), "float16": (0.05, 0.005), "int8": (0.5, 0.05)}


class ParityError(UserError):
    """An export disagreed with its model, and was not written."""


def probe_texts(model: TextClassifier) -> list[str]:
    """Awkward texts, runs of the model's own words, and texts past its byte limit."""
    words = model.vectorizer.get_vocabulary(include_special_tokens=False) or ["a"]
    choose = random.Random(0).choices
    runs = [
        " ".join(choose(pool, k=length))
        for pool in (words[:300], words)
        for length in (1, 2, 3, 5, 8, 13, 21, 34, 55)
    ]
    limit = model.info.max_bytes
    cut_character = " " * (limit - 1 - len(words[0].encode())) + words[0] + "é"
    return [*AWKWARD_TEXTS, *runs, cut_character, " " * (limit - 20) + runs[-1]]


def probe_inputs(model: TextClassifier) -> dict[str, list[str]]:
    """`probe_texts` for each of the model's inputs, the second in reverse order."""
    texts = probe_texts(model)
    return dict(zip(model.info.inputs, (texts, texts[::-1]), strict=False))


def check_parity(
    model: TextClassifier, exported: Predictor, quantize: str = "none"
) -> None:
    """Raise `ParityError` unless `exported` agrees with `model`."""
    inputs = probe_inputs(model)
    texts = inputs["text"]
    gaps = np.abs(exported.predict(inputs) - model.predict(inputs)).max(axis=1)
    largest, mean = _TOLERANCES[quantize]
    if not (gaps.max() <= largest and gaps.mean() <= mean):
        cure = "" if quantize == "none" else " Try a milder --quantize."
        raise ParityError(
            f"The export differs from the model by {gaps.max():.2g} on the text "
            f"{texts[gaps.argmax()].strip()!r:.60}, so nothing was written.{cure}"
        )
    if exported.info != model.info:
        raise ParityError("The export lost its labels, so nothing was written.")
