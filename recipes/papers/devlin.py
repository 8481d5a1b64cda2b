"""BERT: Devlin et al. 2019."""

import functools
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from recipes.harness.protocols import fixed_split
from recipes.harness.recipe import PLAIN_TRAINING, Outcome, Paper, Recipe, Variant
from recipes.harness.records import read_record, write_record

if TYPE_CHECKING:
    from recipes.harness.job import Job

_PRESETS = {
    "base": "google-bert/bert-base-uncased",
    "distilbert": "distilbert/distilbert-base-uncased",
    "tiny": "google/bert_uncased_L-2_H-128_A-2",
}
_LEARNING_RATES = (2e-5, 3e-5, 4e-5, 5e-5)
_SHARED = {
    "sequence_length": 128,
    "dropout": 0.1,
    "schedule": "linear",
    "weight_decay": 0.01,
    "clip_norm": 1.0,
    "epsilon": 1e-6,
}

FINE_TUNING = Paper(
    title="BERT (Devlin et al. 2019)",
    source="All scores are on GLUE's dev sets. BERT-Base's SST-2 and MRPC are from "
    "Table 5 of <https://arxiv.org/abs/1810.04805>; the rest are from the README of "
    "DistilBERT, whose MRPC score is left out because its metric is not certain.",
    architecture="bert",
    settings={
        **PLAIN_TRAINING,
        **_SHARED,
        "pooling": "cls",
        "head_speed": 1.0,
        "optimizer": "adam",
        "warmup": 0.1,
        "batch_size": 32,
        "epochs": 3,
        "validation_split": 0,
    },
    departures=[
        "As in the paper, the best of four learning rates is chosen on the dev set "
        "that is reported, so scores are a little optimistic. The last epoch counts.",
        "Adam corrects its bias and the dense layer starts at zero; "
        "[bert.md](bert.md) has the rest.",
    ],
    quick={"preset": _PRESETS["tiny"]},
)

PRE_TRAINING = Paper(
    title="BERT's pre-training (Devlin et al. 2019)",
    source="No published score compares. The result files also hold the losses on "
    "masked tokens.",
    architecture=None,
    settings={
        **_SHARED,
        "lowercase": True,
        "mask_rate": 0.15,
        "next_sentence": True,
        "warmup": 0.01,
        "epochs": 40,
        "validation_split": 0.05,
    },
    departures=[
        "The corpus is IMDB's 25,000 training reviews, not BooksCorpus and Wikipedia, "
        "and every example has at most 128 tokens.",
        "`base` has the paper's sizes, batch and rate; `tiny` is for a CPU.",
        "[bert.md](bert.md) has the departures in masking and pairing.",
    ],
    quick={"num_layers": 1, "hidden_dim": 32, "num_heads": 2, "vocabulary_size": 500},
)


def recipe(
    dataset: str, metrics: Sequence[str] = ("accuracy",), **published: float
) -> Recipe:
    """A GLUE task, by encoder. One seed, since a run tries four rates."""
    variants = {
        name: Variant(dataset, published.get(name), {"preset": preset})
        for name, preset in _PRESETS.items()
    }
    protocol = functools.partial(
        fixed_split, learning_rates=_LEARNING_RATES, scored_on="validation"
    )
    return Recipe(FINE_TUNING, variants, protocol, metrics, seeds=[0])


def pretraining(job: Job) -> Outcome:
    """Write `preset/`, a checkpoint that the other recipes take as `preset`."""
    from keras.callbacks import TensorBoard

    from zoo.training.pretraining import pretrain

    path = job.out / "trials" / "run.json"
    if not (record := read_record(path)):
        documents, started = job.load("train"), time.process_time()
        logs = TensorBoard(str(job.out / "logs"), write_graph=False)
        record = pretrain(
            documents,
            job.out / "preset",
            overwrite=True,
            callbacks=[logs],
            **job.settings,
        )
        finished = (
            len(record["history"].get("loss", ())) == record["settings"]["epochs"]
        )
        if not finished and not job.settings.get("time_limit"):
            raise KeyboardInterrupt
        record["cpu_seconds"] = time.process_time() - started
        write_record(path, record)
    job.trials.append(record)
    held_out = record["validation"] or {}
    scores = {name: held_out[name] for name in job.recipe.metrics if name in held_out}
    return {"scores": scores} | {
        key: record[key] for key in ("validation", "unigram_loss", "settings")
    }
