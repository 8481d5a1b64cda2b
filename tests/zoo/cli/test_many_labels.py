"""`zoo predict` and `zoo evaluate` with a model of 20,000 labels."""

import json
import tracemalloc

import numpy as np
import pytest

from zoo.model_info import ModelInfo

NAMES = [f"label {number}" for number in range(20_000)]
TEXTS = 3_000
ALL_SCORES_BYTES = 4 * TEXTS * len(NAMES)


class Counter:
    """Reads each text as the number of its label; the two before it are next."""

    info = ModelInfo("counter", NAMES, False, None, None, ["text"], 1024)

    def predict(self, x):
        columns = np.array([int(text.split()[-1]) for text in x["text"]])
        scores = np.zeros((len(columns), len(NAMES)), "float32")
        for distance, score in enumerate([1, 1e-8, 1e-9]):
            scores[np.arange(len(columns)), columns - distance] = score
        return scores


@pytest.fixture
def measured(command, monkeypatch, tmp_path):
    """Runs a command on `Counter` and its data; gives the result and peak memory."""
    monkeypatch.setattr("export.runners.load", lambda path: Counter())
    data = tmp_path / "data.csv"
    rows = (f"this is text {row},{NAMES[row - row % 2]}\n" for row in range(TEXTS))
    data.write_text("text,label\n" + "".join(rows))

    def run(name, *options):
        tracemalloc.start()
        result = command(name, "model", data, *options)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert result.status == 0, result.err
        return result, peak

    return run


def test_predict_holds_few_scores_at_a_time_and_ranks_before_rounding(measured):
    result, peak = measured("predict", "--top", 3)
    rows = [json.loads(line) for line in result.out.splitlines()]
    assert [row["label"] for row in rows] == NAMES[:TEXTS]
    assert [entry["label"] for entry in rows[9]["top"]] == NAMES[9:6:-1]
    assert peak < ALL_SCORES_BYTES / 2


def test_evaluate_lists_only_the_commonest_labels(measured):
    result, _ = measured("evaluate")
    assert "accuracy 50.00%" in result.out
    assert "label 2 " in result.out and "label 1 " not in result.out
    assert "1,000 of 3,000" in result.err
