import random

import numpy as np
import pytest

import zoo
from tests import samples
from tests.shelf import PAIR_ARCHITECTURES
from zoo.evaluation.explanation import remove_spans
from zoo.evaluation.occlusion import removal_effects
from zoo.evaluation.shading import Piece, excerpt, shade_words
from zoo.models.registry import ARCHITECTURES


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_removing_top_words_costs_more_than_random_ones(shelf, architecture):
    model, generator = shelf.model(architecture), random.Random(0)
    top_falls, random_falls = [], []
    for text in samples.topics(8, seed=9)[0]:
        found = zoo.explain(model, text)
        removed = (found.words[0], generator.choice(found.words))
        scores = model.predict([remove_spans(text, word.spans) for word in removed])
        top, other = found.score - scores[:, model.labels.index(found.label)]
        top_falls.append(top)
        random_falls.append(other)
    assert np.mean(top_falls) > np.mean(random_falls) + 0.1


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_hard_texts_are_shown_whole(shelf, architecture):
    model = shelf.model(architecture)
    for text in ["", "ÉCOLE école «x» 我爱你 ﬁ\0👍🏽", samples.LONG_TEXT * 2]:
        found = zoo.explain(model, text, passes=8)
        (pieces,) = shade_words(found.texts, found.words)
        assert "".join(piece.text for piece in pieces) == text
        assert np.isfinite([word.weight for word in found.words]).all()


@pytest.mark.parametrize("architecture", PAIR_ARCHITECTURES)
def test_the_deciding_word_is_found_in_the_pair(shelf, architecture):
    model = shelf.model(architecture, "questions")
    best = zoo.explain(model, "ban goal ber", "kin pizza mot", label="food").words[0]
    assert (best.text, best.input, best.spans) == ("pizza", 1, [(4, 9)])


def test_full_stops_stay_in_place(shelf):
    words = zoo.explain(shelf.model("han"), "ban soup. ber。kin?").words
    assert {word.text for word in words} == {"ban", "soup", "ber", "kin", "?"}


def test_each_of_several_labels_has_its_own_words(shelf):
    model, text = shelf.model("fasttext", "tags"), "pizza ban goal"
    assert sorted(zoo.explain(model, text).given) == ["food", "sport"]
    assert zoo.explain(model, text, label="food").words[0].text == "pizza"
    assert zoo.explain(model, text, label="sport").words[0].text == "goal"


def test_saturated_probabilities_still_single_out_a_word(shelf):
    model = shelf.train("fasttext", samples.topics(200), epochs=3)
    model.calibration.scale.assign(1e4)
    assert model.predict(["ban pizza soup", "ban soup"]).max(axis=1).tolist() == [1, 1]
    weights = {w.text: w.weight for w in zoo.explain(model, "ban pizza soup").words}
    assert weights["pizza"] > max(weights["ban"], 0)


def test_a_long_text_takes_few_passes_and_yields_its_keyword(shelf, monkeypatch):
    model, sizes = shelf.model("fasttext"), []
    predict = type(model).predict_encoded

    def counting(self, ids, **kwargs):
        sizes.append(len(ids[0]))
        return predict(self, ids, **kwargs)

    monkeypatch.setattr(type(model), "predict_encoded", counting)
    text = " ".join([*samples.FILLERS[:60], "Pizza", *samples.FILLERS[60:], "pizza"])
    best = zoo.explain(model, text, label="food", passes=40).words[0]
    assert (best.text, len(best.spans)) == ("Pizza", 2)
    assert sum(sizes) <= 40 + 1  # One more gives the probabilities.


def test_strong_parts_are_isolated_among_thousands():
    truth, seen = np.zeros(5000), []
    truth[[7, 2500, 4999]] = [3, -2, 1]

    def fall_without(groups):
        seen.extend(groups)
        return np.array([truth[group].sum() for group in groups])

    np.testing.assert_allclose(removal_effects(fall_without, 5000, 255), truth)
    assert len(seen) <= 255


def test_an_excerpt_surrounds_the_strongest_piece():
    peak = Piece("peak", 2, 1)
    pieces = [Piece("weak", 1, 0.5), Piece("a" * 99), peak, Piece("b" * 99)]
    assert "".join(piece.text for piece in excerpt(pieces, 10)) == "…aaapeakbbb…"
    assert [piece.text for piece in excerpt(pieces[:3], 6)] == ["…", "aa", "peak"]


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"text": ["a", "b"]}, "one text"),
        ({"text": "a", "text_pair": "b"}, "not pairs"),
        ({"text": "a", "label": "fod"}, "closest are 'food'"),
        ({"text": "a", "passes": 1}, "at least 8"),
    ],
)
def test_mistaken_requests_are_refused(shelf, request_, message):
    with pytest.raises(zoo.UserError, match=message):
        zoo.explain(shelf.model("fasttext"), **request_)
