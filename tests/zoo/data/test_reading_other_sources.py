import collections

import numpy as np
import pandas as pd
import pytest

from zoo.data.examples import Examples
from zoo.data.reading import SAMPLE_PATH, read_examples
from zoo.errors import UserError


def test_fasttext_lines(write):
    path = write("\ufeff__label__a __label__b one two\n\nthree __label__b", "a.txt")
    assert read_examples(path) == Examples(
        ["one two", "three"], [("a", "b"), ("b",)], multi_label=True
    )


def test_a_folder_for_each_class_inside_an_unpacked_archive(write, tmp_path):
    write("good\nfilm", "set/pos/1.txt")
    write("\ufeffbad", "set/neg/1.txt")
    write(b"\xff", "set/neg/.DS_Store")
    write("About this set", "set/README")
    assert read_examples(tmp_path) == Examples(
        ["bad", "good\nfilm"], [("neg",), ("pos",)]
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("tags.txt", "__label__a one two\n__label__b three"),
        ("rows.csv", "text,label\none two,a\nthree,b"),
    ],
)
def test_a_folder_with_one_data_file_is_that_file(
    write, tmp_path, capsys, name, content
):
    write(content, name)
    write("About this set", "README.txt")
    write("1\n2", "rows.id")
    assert read_examples(tmp_path) == Examples(["one two", "three"], [("a",), ("b",)])
    assert name in capsys.readouterr().err


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["train/pos/1.txt", "test/pos/1.txt"], "not a class"),
        (["train/a.csv", "test/a.csv"], "not a plain text"),
        (["a.txt", "b.txt"], "no folder for each class"),
        (["train.txt", "test.csv"], "it holds test.csv, train.txt"),
        (["license_requests.csv", "test.csv"], "it holds license_requests.csv"),
        (["readme.txt"], "no folder for each class"),
    ],
)
def test_folders_that_are_not_classes(write, tmp_path, names, message):
    for name in names:
        write("some words", name)
    with pytest.raises(UserError, match=message):
        read_examples(tmp_path)


def test_a_folder_may_have_the_odd_bad_byte_but_not_many(write, tmp_path, capsys):
    for number in range(100):
        write("fine", f"a/{number}.txt")
    write(b"one\n\xa35", "b/0.txt")
    assert read_examples(tmp_path).texts[-1] == "one\n\ufffd5"
    assert "0.txt, line 2" in capsys.readouterr().err
    write(b"\xa35", "b/1.txt")
    with pytest.raises(UserError, match="0.txt, line 2: .*--encoding"):
        read_examples(tmp_path)


@pytest.mark.parametrize("container", [list, tuple, np.array, pd.Series])
@pytest.mark.parametrize(
    ("labels", "names"),
    [([1, 0], "1 0"), ([1.0, 2.5], "1 2.5"), ([True, False], "True False")],
)
def test_texts_and_labels(container, labels, names):
    examples = read_examples((container(["None", "nan"]), container(labels)))
    assert examples == Examples(["None", "nan"], [(name,) for name in names.split()])


@pytest.mark.parametrize("labels", [[[0, 2], []], np.array([[1, 0, 1], [0, 0, 0]])])
def test_lists_of_labels_and_multi_hot_rows(labels):
    assert read_examples((["a", "b"], labels)) == Examples(
        ["a", "b"], [("0", "2"), ()], multi_label=True
    )


def test_pairs():
    texts = {"text": ["story"], "text_pair": ["question"]}
    assert read_examples((texts, ["x"])) == Examples(["story"], [("x",)], ["question"])


def test_a_data_frame_with_gaps():
    frame = pd.DataFrame({"note": ["a b", None, "c d"], "y": pd.array([1, 2, None])})
    assert read_examples(frame) == Examples(["a b"], [("1",)])


def test_counts_must_match():
    with pytest.raises(UserError, match="2 texts, 1 labels"):
        read_examples((["a", "b"], ["x"]))


def test_the_sample_is_balanced_and_has_no_duplicates():
    examples = read_examples(SAMPLE_PATH)
    assert len(set(examples.texts)) == 420
    assert list(collections.Counter(examples.labels).values()) == [70] * 6
