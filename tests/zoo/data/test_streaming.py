import io
import itertools

import pytest

from zoo.data.reading import CHUNK_ROWS, ReadOptions, stream_texts

TEXTS = ["Where is it", "It broke again", "Late again today"]


def stream(source, **options):
    chunks = stream_texts(source, ReadOptions(**options), known_labels=["so late", "1"])
    return [text for chunk in chunks for text in chunk.texts]


def test_one_text_a_line(write, monkeypatch):
    content = 'text\r\n\n"a, b\x85c\u2028d\re\n\tlast'
    expected = ["text", "", '"a, b\x85c\u2028d\re', "\tlast"]
    assert stream(write(content, "a.txt")) == expected
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    assert stream("-") == expected


def test_commas_do_not_make_a_table_of_plain_lines(write):
    lines = ["Hi, where is it", "Oh, it broke", "Well, late again"]
    assert stream(write("\n".join(lines), "a.txt")) == lines


@pytest.mark.parametrize(
    ("name", "header", "row"),
    [
        ("a.csv", "", "{text}"),
        ("a.csv", "Message\n", "{text}"),
        ("a.csv", "id,note,team\n", "{n},{text},so late"),
        ("a.csv", "", "T-{n},{text}"),
        ("a.csv", "", "so late,{text}"),
        ("a.txt", "", "1\t{text}"),
        ("a.txt", "", "__label__a {text}"),
        ("a.jsonl", "", '{{"id": {n}, "note": "{text}"}}'),
        ("a.jsonl", "", '"{text}"'),
    ],
)
def test_labels_and_ids_stay_out_of_the_text(write, name, header, row):
    rows = [row.format(n=n, text=text) for n, text in enumerate(TEXTS)]
    assert stream(write(header + "\n".join(rows), name)) == TEXTS


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'text\n"one\ntwo"\n\nthree, four'),
        ("a.csv", 'id,text\n1,"one\ntwo"\n2,\n\n3,"three, four"\n'),
        ("a.json", '[{"text": "one\\ntwo"}, {}, {"text": "three, four"}]'),
    ],
)
def test_blank_records_are_kept(write, name, content):
    assert stream(write(content, name)) == ["one\ntwo", "", "three, four"]


def test_one_column_with_no_header_and_unquoted_commas(write):
    lines = ["Where is it", "Oh dear, it broke", "Late again", "Hi there, any news"]
    lines += ["Thank you, it came"]
    assert stream(write("\n".join(lines))) == lines


def test_the_label_column_of_training_may_be_missing(write):
    assert stream(write("note\nhello\n"), text=["note"], label="team") == ["hello"]


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.jsonl"])
def test_an_empty_file_has_no_records(write, name):
    assert stream(write("", name)) == []


def test_endless_input_is_read_a_chunk_at_a_time(monkeypatch):
    class Endless(io.RawIOBase):
        def readable(self):
            return True

        def readinto(self, buffer):
            buffer[:6] = b"hello\n"
            return 6

    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(Endless())))
    for chunk in itertools.islice(stream_texts("-"), 2):
        assert chunk.texts == ["hello"] * CHUNK_ROWS


def test_a_file_of_blank_lines(write):
    assert stream(write("\n\n")) == ["", ""]
