"""`--model auto`: a ladder of models, cheapest first, within a time and a size."""

import dataclasses
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pydantic import ByteSize
from rich.table import Column, Table

from zoo.checking import Positive, check_setting
from zoo.console import notify, stderr
from zoo.data.examples import Examples
from zoo.errors import UserError
from zoo.evaluation.metrics import measure
from zoo.models.architecture import BYTES_A_WORD, FIXED_BYTES
from zoo.models.bert import DEFAULT_PRESET, build_bert
from zoo.models.classifier import TextClassifier
from zoo.text.wordpiece import UNKNOWN
from zoo.training.replicas import has_workers
from zoo.training.teaching import Teacher
from zoo.training.trainer import Run, fit_classifier

DEFAULT_TIME_LIMIT = 600.0
# A costlier model must lower the validation loss by this share: less may be luck.
_CLEAR_GAIN = 0.03
# An epoch of fine-tuning takes about as long as predicting this many times.
_TUNING_COST = 4.0
_MOST_TUNING_EPOCHS = 5
# An encoder that cannot spell this share of the words is for another language.
_MOST_UNKNOWN = 0.05
_PROBE_TEXTS = 64
_SHARED_SETTINGS = ("seed", "validation_split", "class_weight", "max_bytes")


class Footprint(NamedTuple):
    """What a model costs to ship: bytes with int8 weights, and seconds a text."""

    size: int
    latency: float


FootprintOf = Callable[[TextClassifier, Examples], Footprint]


def seconds_a_text(predict: Callable[[dict], object], examples: Examples) -> float:
    """The median time of `predict` on single texts, after one call to warm up."""
    times = []
    for row in range(min(len(examples), 11)):
        one = examples.take([row])
        started = time.perf_counter()
        predict({"text": one.texts, "text_pair": one.pairs})
        times.append(time.perf_counter() - started)
    return float(np.median(times))


def estimate_footprint(model: TextClassifier, examples: Examples) -> Footprint:
    """Without exporting: a byte a weight, four an index entry, and Keras's latency."""
    weights = sum(
        np.prod(w.shape) * (1 if "float" in w.dtype else 4) for w in model.weights
    )
    tokenizer = FIXED_BYTES + BYTES_A_WORD * model.vectorizer.vocabulary_size()
    return Footprint(int(weights) + tokenizer, seconds_a_text(model.predict, examples))


class Rung(NamedTuple):
    """A model to try."""

    title: str
    architecture: str
    settings: dict[str, Any]
    teacher: Teacher | None = None


class Trial(NamedTuple):
    """A rung that was trained."""

    title: str
    run: Run
    footprint: Footprint

    @property
    def loss(self) -> float:
        """The kept epoch's calibrated validation loss."""
        return self.run.history["val_loss"][self.run.best_epoch - 1]

    @property
    def score(self) -> float:
        """Validation accuracy; for a multi-label task, micro-F1."""
        run = self.run
        labels = run.validation.labels or []
        return measure(run.model.info, run.validation_probabilities, labels)["micro_f1"]


def _best(trials: list[Trial]) -> Trial | None:
    best = None
    for trial in trials:
        if best is None or (
            trial.loss < best.loss * (1 - _CLEAR_GAIN) and trial.score >= best.score
        ):
            best = trial
    return best


@dataclasses.dataclass
class Search:
    """One climb. Every rung is scored on the same validation examples.

    Attributes:
        examples: The labelled texts.
        chosen: `time_limit`, `max_size`, `preset`, and settings that all rungs share.
        validation: Held-out examples, in place of a split.
        footprint: How a trained model's size and latency are found.
        options: Further keywords of `fit_classifier`.
    """

    examples: Examples
    chosen: Mapping[str, Any]
    validation: Examples | None = None
    footprint: FootprintOf = estimate_footprint
    options: dict[str, Any] = dataclasses.field(default_factory=dict)

    def __post_init__(self) -> None:
        chosen = dict(self.chosen)
        limit = chosen.pop("time_limit", DEFAULT_TIME_LIMIT)
        self._deadline = time.monotonic() + check_setting("time_limit", limit, Positive)
        self._max_size = check_setting(
            "max_size", chosen.pop("max_size", None), ByteSize | None
        )
        self._preset = chosen.pop("preset", DEFAULT_PRESET)
        for name in chosen.keys() - set(_SHARED_SETTINGS):
            raise UserError(
                f"auto chooses {name} itself. Leave it out, or name a model."
            )
        if self.validation is None and chosen.get("validation_split") == 0:
            raise UserError(
                "auto compares models on validation data, so it needs some."
            )
        if has_workers():
            raise UserError("auto runs on one machine. Name a model for TF_CONFIG.")
        self._shared = chosen
        self.trials: list[Trial] = []

    @property
    def _seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def _fits(self, trial: Trial) -> bool:
        return self._max_size is None or trial.footprint.size <= self._max_size

    def _encoder_pass(self) -> float | None:
        """Seconds for the pretrained encoder to read all the data, if it can."""
        if not Path(self._preset).is_dir():
            notify(f"Using {self._preset}: it is downloaded now unless it is cached.")
        try:
            pairs = self.examples.pairs is not None
            model = build_bert(self._preset, ["a", "b"], pairs=pairs)
        except UserError as error:
            notify(f"Leaving out the pretrained encoder. {error}")
            return None
        step = len(self.examples) // _PROBE_TEXTS + 1
        sample = self.examples.take(range(0, len(self.examples), step))
        ids = model.vectorizer.encode(sample.texts).values
        if np.mean(ids == model.vectorizer.id_of(UNKNOWN)) > _MOST_UNKNOWN:
            notify(f"{self._preset} is for another language; --preset names another.")
            return None
        x = {"text": sample.texts, "text_pair": sample.pairs}
        model.predict({name: texts and texts[:1] for name, texts in x.items()})
        started = time.monotonic()
        model.predict(x)
        return (time.monotonic() - started) * len(self.examples) / len(sample)

    def _encoder_rungs(self) -> Iterator[Rung]:
        one_pass = self._encoder_pass()
        if one_pass is None:
            return
        preset = {"preset": self._preset}
        # With a size limit the encoder may be only a teacher, and needs time to teach.
        share = 0.8 if self._max_size is None else 0.4

        def epochs(cost: float, most: int) -> int:
            return min(int(self._seconds_left * share / (one_pass * cost)), most)

        # A head alone is worth its time if data is scarce or tuning does not fit.
        is_scarce = len(self.examples) < 1_000
        if (is_scarce or not epochs(_TUNING_COST, 1)) and (count := epochs(1.5, 10)):
            frozen = preset | {"freeze_encoder": True, "epochs": count}
            yield Rung("frozen encoder", "bert", frozen)
        most = _MOST_TUNING_EPOCHS * (2 if is_scarce else 1)
        if count := epochs(_TUNING_COST, most):
            # Before the rate has decayed, a low loss on a small split is mostly luck.
            tuned = preset | {"epochs": count, "monitor": "last"}
            yield Rung("fine-tuned encoder", "bert", tuned)

        best = _best(self.trials)
        if best and not self._fits(best) and self.examples.pairs is None:
            copies = min(int(self._seconds_left * 0.4 / one_pass), 10) - 1
            if copies >= 0:
                teacher = Teacher(best.run.model, copies=copies)
                yield Rung("distilled fasttext", "fasttext", {}, teacher)

    def _ladder(self) -> Iterator[Rung]:
        """Each rung is chosen when it is reached, from the time that is then left."""
        if self.examples.pairs is not None:
            yield Rung("dmn", "dmn", {})
            yield from self._encoder_rungs()
            return
        yield Rung("fasttext", "fasttext", {})
        first = self.trials[0].run.seconds
        if self._seconds_left > 10 * first:
            yield Rung("fasttext, trigrams", "fasttext", {"ngrams": 3})
        before = len(self.trials)
        yield from self._encoder_rungs()
        if len(self.trials) == before and self._seconds_left > 10 * first:
            yield Rung("textcnn", "textcnn", {})

    def _try(self, rung: Rung) -> Trial:
        notify(f"Trying {rung.title}.")
        settings = self._shared | rung.settings | {"max_size": self._max_size}
        options = dict(self.options)
        name = rung.title.replace(",", "").replace(" ", "-")
        if options.get("log_dir"):
            options["log_dir"] /= name
        if options.get("checkpoint"):
            # Epochs and a teacher's copies came from the time that was left then.
            fit = f"{name}-{rung.teacher.copies}" if rung.teacher else name
            options["checkpoint"] = dataclasses.replace(options["checkpoint"], name=fit)
            if epochs := options["checkpoint"].epochs():
                settings |= {"epochs": epochs}
        started = time.monotonic()
        run = fit_classifier(
            self.examples,
            rung.architecture,
            settings | {"time_limit": max(self._seconds_left * 0.95, 1e-3)},
            validation=self.validation,
            teacher=rung.teacher,
            **options,
        )
        # A resumed run's seconds include those from before.
        self._deadline -= max(run.seconds - (time.monotonic() - started), 0)
        if not run.validation:
            raise UserError("There are too few examples to compare models. Name one.")
        return Trial(rung.title, run, self.footprint(run.model, run.validation))

    def _report(self, best: Trial | None) -> None:
        score = "micro-F1" if self.examples.multi_label else "accuracy"
        names = (score, "loss", "int8 size", "a text", "training")
        table = Table(
            "model", *(Column(n, justify="right") for n in names), "", box=None
        )
        for trial in self.trials:
            table.add_row(
                trial.title,
                f"{trial.score:.2%}",
                f"{trial.loss:.3f}",
                f"{trial.footprint.size / 1e6:.2f} MB",
                f"{trial.footprint.latency * 1e3:.2f} ms",
                f"{trial.run.seconds:.0f} s",
                "kept" if trial is best else "" if self._fits(trial) else "too large",
            )
        stderr.print(table)

    def run(self) -> Run:
        """Climb until the ladder or the time ends, or Ctrl-C; return the best run."""
        interrupted = False
        try:
            for rung in self._ladder():
                self.trials.append(self._try(rung))
                interrupted = self.trials[-1].run.interrupted
                if interrupted or self._seconds_left <= 0:
                    break
        except KeyboardInterrupt:
            interrupted = True
            if not self.trials:
                raise
            notify("Interrupted: keeping the best model so far.")
        best = _best([trial for trial in self.trials if self._fits(trial)])
        self._report(best)
        if best is None:
            raise UserError(
                f"No model fits in {self._max_size:,} bytes. Raise --max-size."
            )
        return dataclasses.replace(best.run, interrupted=interrupted)
