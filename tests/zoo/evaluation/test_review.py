import tracemalloc

import numpy as np
import pytest

from zoo.data.examples import Examples
from zoo.evaluation.charts import (
    Axis,
    coverage_curve,
    learning_curves,
    reliability_curve,
)
from zoo.evaluation.metrics import measure
from zoo.evaluation.review import Review
from zoo.model_info import ModelInfo


def review_of(names, labels, scores, multi_label=False, min_score=None):
    thresholds = [0.5] * len(names) if multi_label else None
    info = ModelInfo("x", list(names), multi_label, thresholds, min_score, ["text"], 9)
    labels, scores = [tuple(row) for row in labels], np.array(scores, "float32")
    examples = Examples([f"text {row}" for row in range(len(labels))], labels)
    return Review("test", info, examples, scores, measure(info, scores, labels))


def test_rows_are_true_labels_even_one_the_model_lacks():
    review = review_of("ab", "aaaz", [[0.9, 0.1], [0.4, 0.6], [0.2, 0.8], [0.7, 0.3]])
    assert review.matrix() == (["a", "b", "z"], [[1, 2, 0], [0, 0, 0], [1, 0, 0]])
    found = [(x.texts, x.given) for x in review.mistakes(9)]
    assert found == [(["text 2"], "b"), (["text 3"], "a"), (["text 1"], "b")]


def test_of_many_labels_the_matrix_leads_with_the_most_confused():
    names = [f"label {number}" for number in range(736)]
    scores = np.eye(736)[[*range(736), 700, 700, 3]]
    labels = [[name] for name in [*names, "label 500", "label 500", "label 9"]]
    shown, counts = review_of(names, labels, scores).matrix()
    assert len(shown) == 20
    assert shown[:4] == ["label 500", "label 700", "label 9", "label 3"]
    assert counts[0][:3] == [1, 2, 0]


def test_a_missed_label_is_confused_only_with_a_wrongly_given_one():
    review = review_of("abc", ["ab", "c"], [[0.9, 0.1, 0.7], [0.1, 0.1, 0.1]], True)
    assert review.confusions == [("b", "c", 1)]
    assert [(x.true, x.given) for x in review.mistakes(9)] == [(("a", "b"), "c")]


def test_coverage_counts_tied_scores_together():
    scores = [[0.9, 0.1], [0.8, 0.2], [0.8, 0.2], [0.6, 0.4]]
    chart = coverage_curve(review_of("ab", "aabb", scores, min_score=0.8))
    points = [(point.x, point.y) for point in chart.lines[""]]
    np.testing.assert_allclose(points, [(0.25, 1), (0.75, 2 / 3), (1, 0.5)])
    assert "keeps 75.0% of the texts, and 66.7%" in chart.caption


def test_there_is_no_coverage_curve_when_no_label_is_given():
    assert coverage_curve(review_of("ab", ["a"], [[0.1, 0.1]], True)) is None


@pytest.mark.parametrize("values", [[1], [0, 0], [0.903, 0.917], [0, 1e9], [3, 41]])
def test_an_axis_covers_its_values(values):
    axis = Axis.around("", values)
    assert 2 <= len(axis.ticks) <= 8
    assert all(-1e-6 <= axis.place(value) <= 1 + 1e-6 for value in values)


def test_a_diverged_epoch_is_left_off_the_curve():
    (chart,) = learning_curves({"loss": [0.5, np.nan, np.inf]}, 1)
    assert [point[:2] for point in chart.lines["training"]] == [(1, 0.5)]


def test_twenty_thousand_labels_need_less_memory_than_their_scores():
    names, texts = [f"label {number}" for number in range(20_000)], 1_000
    scores = np.eye(texts, len(names), dtype="float32")
    labels = [[names[row - row % 2]] for row in range(texts)]
    review = review_of(names, labels, scores)
    tracemalloc.start()
    drawn = reliability_curve(review), coverage_curve(review), review.matrix()
    mistakes = review.mistakes(texts)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < scores.nbytes / 4
    assert [mistake.given for mistake in mistakes] == names[1:texts:2]
    assert drawn[1].lines[""][-1].y == 0.5
