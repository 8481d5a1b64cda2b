"""One of the zoo's networks beside stock Keras and PyTorch, at the same sizes."""

import dataclasses
import functools
import importlib
from typing import Any

import numpy as np

from benchmarks.harness import Row, isolated, lead, sample, seconds, table, timed_epochs
from benchmarks.peers.batches import Batcher
from zoo.console import notify
from zoo.data.examples import Examples

RATES = ("train texts/s", "predict texts/s", "predict, best batch")
_OTHER_BATCH_SIZES = (16, 256)
# On whole newsgroup posts, stock Keras takes many minutes and gigabytes an epoch.
_MOST_CHARACTERS = 4000


@dataclasses.dataclass(frozen=True)
class Case:
    """A network, a sample of a data set, and settings that match the peers."""

    network: str
    dataset: str
    texts: int
    batch_size: int
    settings: dict[str, Any]
    repeats: int = 1  # Every contender keeps its best time.

    def examples(self) -> Examples:
        """The sample, in random order."""
        drawn = sample(self.dataset, "train", self.texts)
        texts = [text[:_MOST_CHARACTERS] for text in drawn.texts]
        return dataclasses.replace(drawn, texts=texts, supporting_facts=None)


def _ours(case: Case) -> Row:
    examples = case.examples()
    model, epochs = timed_epochs(
        examples,
        case.network,
        epochs=1 + case.repeats,
        batch_size=case.batch_size,
        min_count=1,
        **case.settings,
    )
    x = {"text": examples.texts, "text_pair": examples.pairs}
    model.predict(x)
    times = (
        min(epochs[1:]),
        seconds(lambda: model.predict(x, batch_size=case.batch_size), case.repeats),
        seconds(lambda: model.predict(x), case.repeats),
    )
    return dict(zip(RATES, len(examples) / np.array(times), strict=True))


def _peer(module: str, case: Case) -> Row:
    examples = case.examples()
    batcher = Batcher(case.network, examples)
    train, predict = importlib.import_module(f"benchmarks.peers.{module}").build(
        case.network, batcher.vocabulary_size, len(batcher.labels)
    )
    batches = batcher.labelled(examples, case.batch_size)
    train(batches[:2])
    predict(arrays for arrays, _ in batches[:2])

    def predict_all(size: int) -> None:
        predict(batcher.inputs(examples, size))

    training = seconds(lambda: train(batches), case.repeats)
    predicting = [
        seconds(functools.partial(predict_all, size), case.repeats)
        for size in (case.batch_size, *_OTHER_BATCH_SIZES)
    ]
    times = (training, predicting[0], min(predicting))
    return dict(zip(RATES, len(examples) / np.array(times), strict=True))


def compare(case: Case) -> str:
    """One case's table."""
    ours = isolated(_ours, case)
    peers = {
        "stock Keras": isolated(_peer, "stock_keras", case),
        "PyTorch": isolated(_peer, "pytorch", case),
    }
    rows = {"zoo": ours, **peers, "lead": lead(ours, list(peers.values()), RATES)}
    title = f"{case.network}, {case.texts:,} of {case.dataset}, batch {case.batch_size}"
    notify(f"Timed {title}.")
    return table(title, rows)
