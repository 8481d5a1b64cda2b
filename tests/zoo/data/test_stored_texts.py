import errno
import gzip
import io
import json
import tempfile
import tracemalloc

import numpy as np
import pytest

from zoo.data import reading, scratch, spool, stored_texts
from zoo.data.examples import Examples
from zoo.data.reading import read_examples
from zoo.data.stored_texts import StoredTexts
from zoo.errors import UserError

TEXTS = [f"é東😀\0\n{n}" * (n % 7) for n in range(1500)]


@pytest.fixture(autouse=True)
def everything_is_large(monkeypatch):
    monkeypatch.setattr(stored_texts, "MAX_LISTED_BYTES", 0)
    monkeypatch.setattr(scratch, "MAX_UNWRITTEN_BYTES", 1)


@pytest.mark.parametrize(
    "rows",
    [range(1500), range(1, 1500, 3), [1499, 3, 3, -2], range(1499, 0, -1), []],
)
def test_a_view_reads_as_a_list_does(rows):
    view = StoredTexts.of(TEXTS).take(np.array(rows, int))
    expected = [TEXTS[row] for row in rows]
    assert list(view) == [view[row] for row in range(len(view))] == expected
    assert view[-2::-3] == expected[-2::-3]
    assert view.utf8(1, 9999) == [text.encode() for text in expected[1:]]
    assert view.sizes.tolist() == [len(text.encode()) for text in expected]
    with pytest.raises(IndexError):
        view[len(view)]


def test_taking_and_adding_examples_leaves_the_texts_stored(monkeypatch):
    stored = Examples(StoredTexts.of("abc"), [("1",), ("2",), ("3",)])
    listed, other = Examples(["d"], [("4",)]), Examples(StoredTexts.of("e"), [("5",)])
    mixed = listed + stored + other + listed
    assert isinstance(mixed.texts, StoredTexts)
    assert list(mixed.texts) == list("dabced")
    monkeypatch.delattr(scratch.ScratchFile, "read")
    views = stored.take(np.array([2, 1, 0])[::2]) + stored.take([]) + stored.take([1])
    monkeypatch.undo()
    assert views == Examples(list("cab"), [("3",), ("1",), ("2",)])


def test_gaps_spellings_and_a_late_field_across_chunks(write, monkeypatch, capsys):
    monkeypatch.setattr(reading, "HEAD_ROWS", 2)
    rows = [("a", "q"), ("b", "r"), ("", ""), ("c", "s", "x"), ("", "t", "X ")]
    rows += [(" ", "", "y"), ("d", "u", "x")]
    names = ("text", "text_pair", "label")
    lines = [json.dumps(dict(zip(names, row, strict=False))) for row in rows]
    examples = read_examples(write("\n".join(lines), "a.jsonl"))
    assert examples == Examples(["c", "", "d"], [("x",)] * 3, ["s", "t", "u"])
    assert isinstance(examples.pairs, StoredTexts)
    assert len(set(map(id, examples.labels))) == 1
    notices = capsys.readouterr().err
    assert "1 of 6 rows with no text (first: line 6)" in notices
    assert "2 of 6 rows with no label (first: line 1)" in notices


def test_columns_are_chosen_on_rows_from_the_whole_file(write, monkeypatch):
    monkeypatch.setattr(reading, "HEAD_ROWS", 50)
    monkeypatch.setattr(spool, "HEAD_ROWS", 50)
    rows = [f"note {n} here,web,{'abc'[n // 200]}\n" for n in range(600)]
    examples = read_examples(write("text,via,team\n" + "".join(rows)))
    assert examples.labels[::200] == [("a",), ("b",), ("c",)]


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("a.csv.gz", "{},a\n"),
        ("a.jsonl.gz", '{{"text": "{}", "label": "a"}}\n'),
        ("a.txt.gz", "__label__a {}\n"),
    ],
)
def test_memory_does_not_grow_with_the_texts(write, monkeypatch, name, line):
    monkeypatch.setattr(reading, "HEAD_ROWS", 100)
    monkeypatch.setattr(spool, "HEAD_ROWS", 100)
    short, long = line.format("so short"), line.format("so long" + "g" * 2000)
    # The head of a file is held while its layout is found.
    path = write(gzip.compress((2000 * short + 5000 * long).encode(), 1), name)
    tracemalloc.start()
    try:
        examples = read_examples(path)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 5_000_000 < 10_000_000 < examples.texts.sizes.sum()


def test_a_full_disk_is_named(write, monkeypatch):
    class Full(io.BytesIO):
        def write(self, content):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: Full())
    with pytest.raises(UserError, match="temporary folder.*No space left.*TMPDIR"):
        read_examples(write("text,label\nsome words,a\n"))
