"""What can be chosen about a pre-training run."""

import dataclasses
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field

from zoo.checking import Count, Share, check_setting
from zoo.errors import UserError
from zoo.models.bert import ADAMW, SequenceLength
from zoo.training.settings import TrainingSettings


@dataclasses.dataclass(frozen=True)
class NewModel:
    """A BERT to train from scratch; by default BERT-Tiny with fewer pieces.

    Attributes:
        vocabulary_size: The most pieces to learn.
        lowercase: Whether to drop case and accents.
        num_layers: Transformer blocks; each has an inner size of `4 * hidden_dim`.
        hidden_dim: The length of a hidden state.
        num_heads: Attention heads; they must divide `hidden_dim`.
    """

    vocabulary_size: Annotated[int, Field(ge=50)] = 8_000
    lowercase: bool = True
    num_layers: Count = 2
    hidden_dim: Count = 128
    num_heads: Count = 2


@dataclasses.dataclass(frozen=True)
class Task:
    """The examples that are made of the documents.

    Attributes:
        sequence_length: The most tokens in an example, markers included.
        mask_rate: The share of tokens that are predicted.
        next_sentence: Whether half the second segments come from other documents.
        dropout: The rate on hidden states and on attention weights.
    """

    sequence_length: SequenceLength = 128
    mask_rate: Annotated[float, Field(gt=0, lt=1)] = 0.15
    next_sentence: bool = True
    dropout: Share = 0.1


_TRAINING_DEFAULTS: dict[str, Any] = ADAMW | {
    "epochs": 3,
    "batch_size": 32,
    "validation_split": 0.05,
}
TRAINING_NAMES = ("seed", "learning_rate", "time_limit", *_TRAINING_DEFAULTS)


def split_settings(
    chosen: Mapping[str, Any], from_scratch: bool
) -> tuple[NewModel, Task, TrainingSettings]:
    """Check the user's settings, and give each to its owner."""
    types = [
        NewModel.__annotations__ if from_scratch else {},
        Task.__annotations__,
        {name: TrainingSettings.__annotations__[name] for name in TRAINING_NAMES},
    ]
    known = [name for group in types for name in group]
    for name in chosen.keys() - known:
        if name in NewModel.__annotations__:
            raise UserError(f"The preset decides {name}. Leave out one of the two.")
        raise UserError(
            f"Pre-training has no setting {name!r}. It has {', '.join(known)}."
        )
    groups: list[dict[str, Any]] = [
        {k: check_setting(k, v, group[k]) for k, v in chosen.items() if k in group}
        for group in types
    ]
    model = NewModel(**groups[0])
    if model.hidden_dim % model.num_heads:
        raise UserError(f"Choose a num_heads that divides {model.hidden_dim}.")
    # The number of masked tokens varies, so XLA cannot compile the heads.
    training = TrainingSettings(**_TRAINING_DEFAULTS | groups[2], jit_compile=False)
    return model, Task(**groups[1]), training
