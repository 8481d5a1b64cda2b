import collections

import pytest

from zoo.data.datasets import is_partial, load_dataset
from zoo.errors import UserError


def trec(train=5_452, test=500):
    return {
        name: "".join(f"HUM:ind Who is {n} ?\n" for n in range(rows)).encode()
        for name, rows in [
            ("trec/train_5500.label", train),
            ("trec/TREC_10.label", test),
        ]
    }


def test_a_whole_copy_loads_in_order_silently_and_offline(
    local_copy, capfd, hosts_looked_up
):
    local_copy(trec())
    assert load_dataset("trec").texts == [f"Who is {n} ?" for n in range(5_452)]
    assert not is_partial("trec")
    assert capfd.readouterr() == ("", "")
    assert hosts_looked_up == []


def test_a_partial_copy_says_so_every_time(local_copy, capfd):
    local_copy(trec(train=3))
    for _ in range(2):
        assert len(load_dataset("trec")) == 3
        assert "partial: 3 of 5,452 train rows" in capfd.readouterr().err
    assert is_partial("trec")


def test_the_cache_follows_zoo_data_and_its_files(local_copy):
    for folder, word in [("first", "a"), ("second", "b"), ("second", "c")]:
        local_copy({"trec/TREC_10.label": f"HUM:ind {word}\n".encode()}, folder)
        assert load_dataset("trec", "test").texts == [word]


@pytest.mark.parametrize(
    ("files", "problem"),
    [
        (trec(test=501), "501 test rows, not 500"),
        ({"trec/train_5500.label": b"HUM:ind Who ?\n"}, "no rows in TREC_10.label"),
        ({"trec/TREC_10.label": b"HUM:ind Who ?\n<html>\n"}, "damaged after row 1"),
        ({"trec/TREC_10.label.gz": b"not gzip"}, "damaged"),
    ],
)
def test_a_bad_copy_is_refused(local_copy, files, problem):
    local_copy(files)
    with pytest.raises(UserError, match=f"test split of trec from .*{problem}"):
        load_dataset("trec", "test")


def test_a_missing_split_lists_the_others():
    with pytest.raises(UserError, match="It has train, validation."):
        load_dataset("glue/rte", "test")


def test_zoo_data_must_be_a_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("ZOO_DATA", str(tmp_path / "typo"))
    with pytest.raises(UserError, match="typo, which is no folder"):
        load_dataset("mr")


def test_an_unusable_cache_names_the_cure(local_copy, cache):
    local_copy(trec(1, 1))
    cache.write_text("a file")
    with pytest.raises(UserError, match="Set TFDS_DATA_DIR"):
        load_dataset("trec")


@pytest.mark.parametrize(
    ("name", "split", "counts"),
    [
        ("mr", "train", {"negative": 5_331, "positive": 5_331}),
        ("cr", "train", {"negative": 1_368, "positive": 2_407}),
        ("sst2", "test", {"negative": 912, "positive": 909}),
        ("glue/mrpc", "validation", {"not_equivalent": 129, "equivalent": 279}),
    ],
)
def test_published_counts(real_data, name, split, counts):
    labels = load_dataset(name, split).labels
    assert collections.Counter(label for (label,) in labels) == counts
