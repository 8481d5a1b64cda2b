"""The validation split."""

from collections import Counter

import pytest

from zoo.data.examples import Examples
from zoo.training.splitting import split_examples


def examples_of(**counts):
    rows = [(f"{x} {i}", (x,)) for x, count in counts.items() for i in range(count)]
    return Examples(*map(list, zip(*rows, strict=True)))


def counts_in(examples):
    return Counter(label for row in examples.labels for label in row)


def test_each_label_gives_its_share_and_nothing_is_lost():
    examples = examples_of(a=500, b=100, c=20)
    training, validation = split_examples(examples, 0.1, 0)
    assert counts_in(validation) == {"a": 50, "b": 10, "c": 2}
    assert sorted(training.texts + validation.texts) == sorted(examples.texts)
    rows = zip(validation.texts, validation.labels, strict=True)
    assert all(text[0] == label for text, (label,) in rows)


def test_the_seed_decides_the_split():
    first, again, other = (
        split_examples(examples_of(a=50, b=50), 0.2, seed)[1] for seed in (1, 1, 2)
    )
    assert first == again != other


def test_duplicates_stay_on_one_side():
    examples = examples_of(a=60, b=60)
    copies = [f" {text.upper()}\n" for text in examples.texts]
    examples += Examples(copies, examples.labels[::-1])
    training, validation = (
        {text.lower().strip() for text in part.texts}
        for part in split_examples(examples, 0.25, 0)
    )
    assert len(validation) == pytest.approx(30, abs=1)
    assert not training & validation


def test_one_story_with_several_questions_is_not_a_duplicate():
    asked = examples_of(a=50, b=50)
    examples = Examples(["story"] * 100, asked.labels, pairs=asked.texts)
    assert counts_in(split_examples(examples, 0.2, 0)[1]) == {"a": 10, "b": 10}


@pytest.mark.parametrize("seed", range(3))
def test_classes_of_one_or_two_are_all_trained_on(seed):
    training, _ = split_examples(examples_of(a=40, b=1, c=2, d=2, e=1), 0.5, seed)
    assert counts_in(training) == {"a": 20, "b": 1, "c": 2, "d": 2, "e": 1}


def test_a_rare_label_beside_a_common_one_is_stratified():
    labels = [("common", "rare")] * 20 + [("common",)] * 160 + [()] * 20
    examples = Examples(list(map(str, range(200))), labels, multi_label=True)
    held = Counter(split_examples(examples, 0.1, 0)[1].labels)
    assert held == {("common", "rare"): 2, ("common",): 16, (): 2}


@pytest.mark.parametrize(("count", "share"), [(100, 0), (4, 0.1)])
def test_nothing_is_held_out_when_asked_or_when_data_is_scarce(count, share):
    examples = examples_of(a=count, b=count)
    training, validation = split_examples(examples, share, 0)
    assert (training, len(validation)) == (examples, 0)
