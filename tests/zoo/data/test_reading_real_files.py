import tarfile

import pytest

from zoo.data.reading import ReadOptions, read_examples, stream_texts
from zoo.errors import UserError


def check(path, rows, classes, start, **options):
    options = ReadOptions(**options)
    examples = read_examples(path, options)
    labels = sorted({label for labels in examples.labels for label in labels})
    assert (len(examples), len(labels)) == (rows, classes)
    assert examples.texts[0].startswith(start)
    chunks = stream_texts(path, options, known_labels=labels)
    assert [text for chunk in chunks for text in chunk.texts] == examples.texts


@pytest.mark.parametrize(
    ("name", "rows", "classes", "start"),
    [
        ("banking77/train.csv", 10_003, 77, "I am still waiting"),
        ("sms_spam/SMSSpamCollection", 5_574, 2, "Go until jurong"),
        ("waimai/waimai_10k.csv", 11_987, 2, "很快"),
        ("ag_news/train.csv.gz", 31_461, 4, "Wall St. Bears"),
        ("ag_news/train_extra.csv.gz", 26_531, 4, "Storm shows"),
        ("glue/SST-2/dev.tsv", 872, 2, "it 's a charming"),
    ],
)
def test_with_only_a_path(real_data, name, rows, classes, start):
    check(real_data / name, rows, classes, start)


@pytest.mark.parametrize(
    ("task", "rows", "start", "options"),
    [
        ("CoLA", 8_551, "Our friends", {"label": "2"}),
        ("MRPC", 3_668, "Amrozi", {"text": ["#1 String"], "text_pair": "#2 String"}),
        ("RTE", 2_490, "No Weapons", {"text": ["sentence1"], "text_pair": "sentence2"}),
    ],
)
def test_glue(real_data, task, rows, start, options):
    check(real_data / "glue" / task / "train.tsv", rows, 2, start, **options)


@pytest.mark.parametrize(
    ("archive", "name", "rows", "classes", "start"),
    [
        ("bbc_news/bbc", ".", 2_225, 5, "Ad sales boost"),
        (
            "cooking/cooking.stackexchange",
            "cooking.stackexchange.txt",
            15_404,
            736,
            "How",
        ),
    ],
)
def test_unpacked(real_data, tmp_path, archive, name, rows, classes, start):
    with tarfile.open(real_data / f"{archive}.tar.gz") as packed:
        packed.extractall(tmp_path, filter="data")
    check(tmp_path / name, rows, classes, start)


def test_latin_1(real_data):
    path = real_data / "sms_spam/spam.csv"
    with pytest.raises(UserError, match="spam.csv, line 7: .*--encoding"):
        read_examples(path)
    check(path, 5_572, 2, "Go until jurong", encoding="latin-1")
