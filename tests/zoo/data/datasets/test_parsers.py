import gzip

import pytest

from zoo.data.datasets import load_dataset
from zoo.data.examples import Examples

TREES = "(4 (2 A) (3 (3 fine) (2 8\xa01/2)))\n(2 (2 A) (0 dud))\n".encode()
NEWS = {
    "20news/20news-bydate-train/sci.med/2": b"From: b\n\nflu",
    "20news/20news-bydate-train/alt.atheism/1": b"From: a\n\nd\xe9j\xe0",
    "20news/20news-bydate-test/rec.autos/3": b"car",
}
LOOSE_FILES = [
    (
        "mr",
        "train",
        {
            "mr/rt-polarity.pos": b"so\x85 good \n\n",
            "mr/rt-polarity.neg": b"b\x0cad\r\n",
        },
        [("b\x0cad", "negative"), ("so… good ", "positive"), ("", "positive")],
    ),
    (
        "trec",
        "test",
        {"trec/TREC_10.label": b"NUM:dist How far\xf0 ?\n"},
        [("How farð ?", "numeric")],
    ),
    (
        "sst1",
        "train",
        {"sst/train.txt.gz": gzip.compress(TREES, mtime=0)},
        [("A fine 8\xa01/2", "very positive"), ("A dud", "neutral")],
    ),
    ("sst2", "validation", {"sst/dev.txt": TREES}, [("A fine 8\xa01/2", "positive")]),
    (
        "sst1",
        "phrases",
        {"sst/train.txt": b"(3 (2 A) (4 gem))\n(1 (2 A) (0 dud))\n"},
        [
            ("A", "neutral"),
            ("gem", "very positive"),
            ("A gem", "positive"),
            ("dud", "very negative"),
            ("A dud", "negative"),
        ],
    ),
    (
        "ag_news",
        "train",
        {
            "ag_news/train.csv": b'"3","Oil","Up, ""again"""\n',
            "ag_news/train_extra.csv": b'"1","","Vote"\n',
        },
        [('Oil Up, "again"', "Business"), ("Vote", "World")],
    ),
    (
        "dbpedia",
        "train",
        {"dbpedia_subset/train_tokenized.csv": b"0,Acme Inc .\n"},
        [("Acme Inc .", "Company")],
    ),
    (
        "sogou_news",
        "test",
        {"sogou_news/test.csv": b'"2","","' + b"x" * 200_000 + b'"\n'},
        [("x" * 200_000, "finance")],
    ),
    (
        "20news",
        "train",
        NEWS,
        [("From: a\n\ndéjà", "alt.atheism"), ("From: b\n\nflu", "sci.med")],
    ),
    ("20news4", "train", NEWS, [("From: a\n\ndéjà", "religion")]),
    (
        "banking77",
        "test",
        {"banking77/test.csv": b'text,category\r\n"My\ncard?",card_arrival\r\n'},
        [("My\ncard?", "card_arrival")],
    ),
    (
        "glue/cola",
        "validation",
        {"glue/CoLA/dev.tsv": b'gj04\t0\t*\t"Him go.\n'},
        [('"Him go.', "unacceptable")],
    ),
]


@pytest.mark.parametrize(
    ("name", "split", "files", "rows"), LOOSE_FILES, ids=[c[0] for c in LOOSE_FILES]
)
def test_texts_are_raw_and_labels_named(local_copy, name, split, files, rows):
    local_copy(files)
    assert load_dataset(name, split) == Examples(
        [text for text, _ in rows], [(label,) for _, label in rows]
    )


def test_order_does_not_depend_on_packing(local_copy, pack):
    files = {
        "aclImdb/train/pos/1_9.txt": b"Good.<br />",
        "aclImdb/train/pos/._1_9.txt": b"\xff",
        "aclImdb/train/unsup/0_0.txt": b"Unknown.",
        "aclImdb/train/neg/0_1.txt": b"Bad.",
        "aclImdb/test/neg/0_1.txt": b"Held out.",
    }
    expected = Examples(["Bad.", "Good.<br />"], [("negative",), ("positive",)])
    local_copy({"imdb/aclImdb_v1.tar.gz": pack(files)})
    assert load_dataset("imdb") == expected
    local_copy({f"imdb/{name}": text for name, text in files.items()}, "unpacked")
    assert load_dataset("imdb") == expected


def test_cooking_tests_on_the_last_rows(local_copy):
    lines = b"__label__a x\n" * 12_404 + b"__label__egg __label__pan Why  stick?\n"
    local_copy({"cooking/cooking.stackexchange.txt": lines})
    assert load_dataset("cooking", "test") == Examples(
        ["Why  stick?"], [("egg", "pan")], multi_label=True
    )


def test_reuters_takes_topics_from_its_index(local_copy, pack):
    files = {
        "reuters/cats.txt": b"test/1 corn wheat\ntraining/1 gold\n",
        "reuters/test/1": b"Harvest",
        "reuters/training/1": b"Mine",
    }
    local_copy({"reuters/reuters.zip": pack(files, "zip")})
    assert load_dataset("reuters", "test") == Examples(
        ["Harvest"], [("corn", "wheat")], multi_label=True
    )


def test_babi_facts_count_sentences_and_not_questions(local_copy, pack):
    story = (
        b"1 Jo got milk.\n2 What has Jo? \tmilk\t1\n3 Jo got an apple.\n"
        b"4 What has Jo? \tapple,milk\t3 1\n1 Al left.\n2 Who left?\tAl\t1\n"
    )
    files = {
        "tasks/en/qa1_lists_train.txt": story,
        "tasks/en/qa10_other_train.txt": story,
        "tasks/en-10k/qa1_lists_train.txt": story,
    }
    local_copy({"babi/tasks.tar.gz": pack(files)})
    assert load_dataset("babi/qa1") == Examples(
        ["Jo got milk.", "Jo got milk. Jo got an apple.", "Al left."],
        [("milk",), ("apple,milk",), ("Al",)],
        ["What has Jo?", "What has Jo?", "Who left?"],
        [(0,), (1, 0), (0,)],
    )


def test_glue_pairs(local_copy):
    local_copy(
        {
            "glue/MRPC/train.tsv": b"\xef\xbb\xbfQuality\ta\tb\tc\td\n1\t7\t8\tA\tB\n",
            "glue/RTE/train.tsv": b"index\ta\tb\tlabel\n0\tC\tD\tnot_entailment\n",
        }
    )
    assert load_dataset("glue/mrpc") == Examples(["A"], [("equivalent",)], ["B"])
    assert load_dataset("glue/rte") == Examples(["C"], [("not_entailment",)], ["D"])
