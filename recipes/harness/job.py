"""One variant of a recipe at one seed: its data, its settings and its folder."""

import dataclasses
import json
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from recipes.harness.hardware import describe_machine
from recipes.harness.recipe import Recipe, Settings
from recipes.harness.records import RESULT, Record, as_json, read_record, write_record
from recipes.harness.vectors import VectorFiles
from zoo.console import notify
from zoo.data.datasets import DATASETS, is_partial, load_dataset
from zoo.data.examples import Examples
from zoo.errors import UserError
from zoo.models.registry import find_architecture
from zoo.training.settings import check_settings

_QUICK_EXAMPLES = 200


class Request(NamedTuple):
    """What the command line asked for. `changes` are settings that the user gave."""

    recipe: str
    variant: str
    seed: int
    quick: bool
    changes: Settings
    vectors: Path | None

    def command(self) -> str:
        """A command that repeats it; the vectors go by their file's name."""
        words = ["python", f"recipes/{self.recipe}.py", "--variant", self.variant]
        words += ["--seed", str(self.seed), *["--quick"] * self.quick]
        words += ["--vectors", self.vectors.name] if self.vectors else []
        for name, value in self.changes.items():
            words += ["--set", f"{name}={value}"]
        return shlex.join(words)


@dataclasses.dataclass
class Job:
    """What a protocol works with."""

    recipe: Recipe
    request: Request
    out: Path

    def __post_init__(self) -> None:
        request, paper = self.request, self.recipe.paper
        self.variant = self.recipe.variants[request.variant]
        self.settings: dict[str, Any] = {**paper.settings, **self.variant.settings}
        if request.vectors and self.settings.get("vectors"):
            self.settings["vectors"] = request.vectors
        elif request.vectors:
            notify(f"{request.variant} uses no word vectors, so --vectors is ignored.")
        if request.quick:
            self.settings |= {"epochs": 1, **paper.quick}
        self.settings |= {**request.changes, "seed": request.seed}
        if paper.architecture:
            check_settings(find_architecture(paper.architecture), request.changes)
        self.vector_files = VectorFiles(self.out / "vectors", request.quick)
        self.trials: list[Record] = []
        self._splits: dict[str, Examples] = {}

    def has(self, split: str) -> bool:
        """Whether the data set has this split."""
        return split in DATASETS[self.variant.dataset].splits

    def load(self, split: str) -> Examples:
        """A split of the data set; in a quick run, a random few of its examples."""
        if split not in self._splits:
            examples = load_dataset(self.variant.dataset, split)
            if self.request.quick:
                rows = np.random.default_rng(0).permutation(len(examples))
                examples = examples.take(rows[:_QUICK_EXAMPLES])
            self._splits[split] = examples
        return self._splits[split]

    def several[Item](self, items: Sequence[Item]) -> Sequence[Item]:
        """The folds or candidates to try: all, or in a quick run the first."""
        return items[:1] if self.request.quick else items

    def trainer_settings(self, trial: Settings) -> dict[str, Any]:
        """The settings of one trial, with its vectors as a file."""
        settings = {**self.settings, **trial}
        if settings.get("vectors"):
            settings |= self.vector_files.settings_for(settings, self._splits)
        return settings

    def _claim(self, overwrite: bool) -> None:
        """Keep what the same request left in the folder; refuse anything else."""
        marker = self.out / "request.json"
        asked = self.request._asdict() | {"settings": self.settings}
        earlier = read_record(marker)
        if overwrite and earlier:
            for folder in ("trials", "vectors", "logs"):
                shutil.rmtree(self.out / folder, ignore_errors=True)
            (self.out / RESULT).unlink(missing_ok=True)
        taken = earlier or (self.out / "model.keras").exists()
        if taken and not overwrite and earlier != json.loads(as_json(asked)):
            raise UserError(
                f"{self.out} holds a different run. Choose another folder with --out, "
                "or give --overwrite."
            )
        write_record(marker, asked)

    def run(self, overwrite: bool) -> Record:
        """Follow the protocol, skipping finished trials, and write the result."""
        self._claim(overwrite)
        try:
            outcome = self.recipe.protocol(self)
        except UserError:
            # A mistake in the request must not bar the corrected one from the folder.
            if not self.trials and not (self.out / "model.keras").exists():
                (self.out / "request.json").unlink()
                shutil.rmtree(self.out / "vectors", ignore_errors=True)
            raise
        result = self.request._asdict() | {
            "command": self.request.command(),
            "dataset": self.variant.dataset,
            "partial": is_partial(self.variant.dataset),
            "vectors": self.vector_files.descriptions,
            **outcome,
            **{
                clock: round(sum(trial[clock] for trial in self.trials), 1)
                for clock in ("seconds", "cpu_seconds")
            },
            "environment": describe_machine(),
        }
        write_record(self.out / RESULT, result)
        notify(f"Wrote {self.out / RESULT}")
        return result

    def summary(self, result: Record) -> str:
        """One line: the scores, and the published one if it compares."""
        scores = (f"{name} {100 * x:.1f}" for name, x in result["scores"].items())
        if result["quick"] or result["partial"]:
            remark = "a quick run" if result["quick"] else "partial data"
            remark += ": not comparable"
        elif self.variant.published is None:
            remark = "no published score"
        else:
            remark = f"published: {self.variant.published}"
            remark += ", with other settings" * bool(result["changes"])
        title = f"{result['recipe']} {result['variant']} seed {result['seed']}"
        return f"{title}: {', '.join(scores)} ({remark})"
