"""The trainer's settings, and how a user's keywords reach their owners."""

import dataclasses
import difflib
import inspect
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal

import docstring_parser
from pydantic import ByteSize, Field

from zoo.checking import Count, NotNegative, Positive, Share, check_setting
from zoo.errors import UserError
from zoo.models.architecture import Architecture, DataProfile
from zoo.training.optimizer import Rule

# Builder parameters that the trainer fills in from the data.
FROM_DATA = ("multi_label", "pairs", "label_counts", "corpus")
# Each epoch calibrates a score for every held-out example and label.
_MOST_VALIDATION_SCORES = 10_000_000


@dataclasses.dataclass(frozen=True)
class TrainingSettings:
    """How a model is fitted. An architecture's `defaults` override these.

    Attributes:
        seed: Decides the split, the starting weights, the order and dropout.
        epochs: The most passes over the data.
        batch_size: Examples a step.
        optimizer: The update rule.
        learning_rate: The rule's rate, or the schedule's peak.
        schedule: `"linear"` falls to zero over `epochs`.
        warmup: The share of a linear schedule that rises from zero.
        momentum: For `"sgd"`.
        epsilon: Added to an adaptive rule's divisor.
        weight_decay: Decoupled, on matrices and on the rows that a batch uses.
        clip_norm: The limit on the length of the gradient.
        margin: How far a true label's logit should lead the others. For a
            multi-label task, the margin of a squared hinge loss.
        learn_label_names: Also train on each label's name, as a text with that label.
        group_by_length: Batch texts of like length together.
        jit_compile: Compile the network with XLA; by default, on a GPU.
        validation_split: The share held out; 0 for none.
        monitor: What picks the best epoch. `"loss"` is after calibration, and
            `"last"` keeps the latest.
        patience: Stop after this many epochs without a better one.
        min_gain: The share by which a better epoch must beat the best.
        refit: Train again on all examples, for as many epochs as were best.
        calibrate: Fit the probabilities to the validation examples.
        class_weight: `"balanced"`, or a weight for each label that is named.
        vector_words: How many of a `vectors` file's first words join the vocabulary.
        time_limit: Seconds of fitting, after which the best epoch is kept.
        max_size: Size the defaults for an int8 `.tflite` within this, such as 1MB.
    """

    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    epochs: Count = 30
    batch_size: Count = 50
    optimizer: Rule = "adam"
    learning_rate: Positive = 1e-3
    schedule: Literal["constant", "linear"] = "constant"
    warmup: Share = 0.0
    momentum: Share = 0.0
    epsilon: Positive | None = None
    weight_decay: NotNegative = 0.0
    clip_norm: Positive | None = None
    margin: NotNegative = 0.0
    learn_label_names: bool = False
    group_by_length: bool = False
    jit_compile: bool | None = None
    validation_split: Share = 0.1
    monitor: Literal["loss", "accuracy", "last"] = "loss"
    patience: Count = 3
    min_gain: Share = 0.002
    refit: bool = False
    calibrate: bool = True
    class_weight: Literal["balanced"] | dict[str, Positive] | None = None
    vector_words: Annotated[int, Field(ge=0)] = 50_000
    time_limit: Positive | None = None
    max_size: ByteSize | None = None


@dataclasses.dataclass(frozen=True)
class Settings:
    """Every setting of one run, by its owner."""

    text: dict[str, Any]
    model: dict[str, Any]
    training: TrainingSettings

    def flat(self) -> dict[str, Any]:
        """The keywords that would repeat the run."""
        return self.text | self.model | vars(self.training)


def keywords(function: Callable) -> dict[str, inspect.Parameter]:
    """The keyword-only parameters of a builder."""
    parameters = inspect.signature(function).parameters.values()
    return {p.name: p for p in parameters if p.kind is p.KEYWORD_ONLY}


def setting_groups(architecture: Architecture) -> list[dict[str, inspect.Parameter]]:
    """The text, model and training settings that an architecture takes."""
    model = keywords(architecture.build)
    return [
        keywords(architecture.make_vectorizer),
        {name: p for name, p in model.items() if name not in FROM_DATA},
        dict(inspect.signature(TrainingSettings).parameters),
    ]


def describe_settings(architecture: Architecture) -> dict[str, str]:
    """What each setting means, from the docstring of its owner."""
    owners = (architecture.make_vectorizer, architecture.build, TrainingSettings)
    meanings = {
        parameter.arg_name: " ".join((parameter.description or "").split())
        for owner in owners
        for parameter in docstring_parser.parse(owner.__doc__ or "").params
    }
    groups = setting_groups(architecture)
    return {name: meanings[name] for group in groups for name in group}


def check_settings(
    architecture: Architecture, chosen: Mapping[str, Any]
) -> dict[str, Any]:
    """`chosen` with each value in its proper type; unknown names are refused."""
    known = {k: p for group in setting_groups(architecture) for k, p in group.items()}
    for name in chosen.keys() - known.keys():
        close = difflib.get_close_matches(name, known, n=1)
        hint = f"Did you mean {close[0]}?" if close else f"It has {', '.join(known)}."
        raise UserError(f"This model has no setting {name!r}. {hint}")
    return {k: check_setting(k, v, known[k].annotation) for k, v in chosen.items()}


def resolve_settings(
    architecture: Architecture, data: DataProfile, chosen: Mapping[str, Any]
) -> Settings:
    """The user's choices, over the architecture's defaults, over the general ones."""
    chosen = check_settings(architecture, chosen)
    held_out = min(max(_MOST_VALIDATION_SCORES // data.classes, 1000), 20_000)
    general = {
        "validation_split": min(0.1, held_out / data.examples),
        "batch_size": min(max(data.examples // 40, 8), 50),
        # An epoch of little data is a few steps, and its score is noisy.
        "patience": min(max(6_000 // data.examples, 2), 8),
    }
    values = general | architecture.defaults(data, chosen)
    if chosen.get("max_size") and architecture.shrink:
        own = {name: p.default for name, p in keywords(architecture.build).items()}
        values |= architecture.shrink(own | values | chosen, data, chosen["max_size"])
    values |= chosen
    text, model, training = (
        {name: values.get(name, parameter.default) for name, parameter in group.items()}
        for group in setting_groups(architecture)
    )
    return Settings(text, model, TrainingSettings(**training))
