"""Test scores of the defaults on real data, and how closely the exports follow.

`python -m benchmarks.accuracy [CASE]...` trains each case, keeps its result under
benchmarks/results/, and rewrites the table in docs/accuracy.md from all results.
"""

import dataclasses
import json
import os
import tempfile
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from sklearn.metrics import accuracy_score, f1_score

import export
import zoo
from benchmarks.harness import Row, publish, table
from benchmarks.peers.svm import make_svm
from zoo.atomic import atomic_path
from zoo.data.datasets import load_dataset
from zoo.data.examples import Examples
from zoo.data.reading import read_examples
from zoo.evaluation.metrics import measure
from zoo.predictor import Predictor, predict_examples

_RESULTS = Path(__file__).parent / "results" / "accuracy"
# Sets with no test split of their own; a fifth of each is held out.
_FILES = {"sms": "sms_spam/SMSSpamCollection", "waimai": "waimai/waimai_10k.csv"}
_VECTORS = "vectors/GoogleNews-vectors-negative300.subset.bin.gz"


@dataclasses.dataclass(frozen=True)
class Case:
    """A model with default settings but for `settings`, and the score to report."""

    dataset: str
    model: str = "fasttext"
    metric: str = "accuracy"
    settings: dict[str, Any] = dataclasses.field(default_factory=dict)

    @property
    def name(self) -> str:
        """How the command line and the result file name it."""
        return f"{self.model}-{self.dataset.replace('/', '-')}"


_SINGLE_LABEL = ("banking77", "trec", "ag_news", "imdb", "20news", "waimai")
CASES = [
    *(Case(name) for name in _SINGLE_LABEL),
    Case("sms", metric="macro_f1"),
    Case("cooking", metric="precision_at_1"),
    Case("reuters", metric="micro_f1"),
    *(Case(name, "auto") for name in _SINGLE_LABEL),
    Case("sms", "auto", "macro_f1"),
    Case("trec", "textcnn", settings={"vectors": _VECTORS}),
    Case("20news4", "rcnn", "macro_f1"),
    Case("imdb", "han"),
    Case("babi/qa1", "dmn"),
    Case("babi/qa2", "dmn"),
    Case("babi10k/qa2", "dmn"),
]


def _local(path: str) -> Path:
    return Path(os.environ["ZOO_DATA"], path)


def load_splits(dataset: str) -> tuple[Examples, Examples]:
    """A set's training and test examples."""
    from zoo.training.splitting import split_examples

    if dataset in _FILES:
        return split_examples(read_examples(_local(_FILES[dataset])), 0.2, seed=1)
    return load_dataset(dataset), load_dataset(dataset, "test")


def svm_score(train: Examples, test: Examples, metric: str) -> float:
    """The baseline's test score."""
    svm = make_svm().fit(train.texts, np.ravel(train.labels or []))
    truth, given = np.ravel(test.labels or []), svm.predict(test.texts)
    if metric == "macro_f1":
        return f1_score(truth, given, average="macro")
    return accuracy_score(truth, given)


def score_artifacts(model: Any, test: Examples, metric: str) -> Row:
    """The test score of a model and of its int8 file, and its float exports' gaps."""

    def score(probabilities: np.ndarray) -> dict[str, Any]:
        return measure(model.info, probabilities, test.labels or [])

    def gap(exported: Predictor) -> str:
        return f"{np.abs(predict_examples(exported, test) - expected).max():.0e}"

    expected = predict_examples(model, test)
    with tempfile.TemporaryDirectory() as folder:
        small = export.to_tflite(model, Path(folder, "int8.tflite"), "int8")
        rounded = predict_examples(export.load(small), test)
        return {
            "test": f"{100 * score(expected)[metric]:.2f}",
            "int8": f"{100 * score(rounded)[metric]:.2f}",
            "int8 MB": f"{small.stat().st_size / 1e6:.2f}",
            "calibration error": f"{score(expected)['calibration_error']:.3f}",
            ".tflite gap": gap(
                export.load(export.to_tflite(model, Path(folder, "m.tflite")))
            ),
            "SavedModel gap": gap(
                export.load(export.to_saved_model(model, Path(folder, "m")))
            ),
        }


def run_case(case: Case) -> Row:
    """Train, and score on the test split."""
    train, test = load_splits(case.dataset)
    settings = {k: _local(v) if k == "vectors" else v for k, v in case.settings.items()}
    model = zoo.train(train, case.model, **settings)
    has_peer = case.model in ("fasttext", "auto") and not train.multi_label
    peer = f"{100 * svm_score(train, test, case.metric):.2f}" if has_peer else None
    return {"metric": case.metric, "SVM": peer} | score_artifacts(
        model, test, case.metric
    )


def main(
    names: Annotated[list[str] | None, typer.Argument(help="By default, all.")] = None,
) -> None:
    """Run cases, and update docs/accuracy.md."""
    cases = {case.name: case for case in CASES}
    for name in names or cases:
        if name not in cases:
            raise typer.BadParameter(f"Choose from {', '.join(cases)}.")
        row = run_case(cases[name])
        typer.echo(table("case", {name: row}))
        with atomic_path(_RESULTS / f"{name}.json") as draft:
            draft.write_text(json.dumps(row, indent=2) + "\n")
    paths = (_RESULTS / f"{name}.json" for name in cases)
    rows = {path.stem: json.loads(path.read_text()) for path in paths if path.exists()}
    publish("accuracy.md", "accuracy", table("case", rows))


if __name__ == "__main__":
    typer.run(main)
