"""Any input gives examples or a message."""

import json

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from zoo.data.reading import ReadOptions, read_examples, stream_texts
from zoo.errors import UserError

PIECES = [*",,\n\n\r\t;\"' []\\\0\ufeff²1a", "text", "label", "a b", "sep=", "['"]
PIECES += ["__label__", '{"', "Total"]
TABLES = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
KEYS = st.sampled_from(["text", "label", "columns", "data", "0", "1", "\ud800"])
DOCUMENTS = st.recursive(
    st.sampled_from([None, 1, 1.5, True, "a b", "\ud800"]),
    lambda values: st.lists(values) | st.dictionaries(KEYS, values),
    max_leaves=8,
).map(json.dumps)


@settings(deadline=None, max_examples=150, derandomize=True)
@given(
    st.tuples(st.sampled_from(["csv", "txt"]), TABLES)
    | st.tuples(st.just("json"), DOCUMENTS),
    st.booleans(),
)
def test_examples_or_a_message(tmp_path_factory, file, multi_label):
    path = tmp_path_factory.getbasetemp() / f"odd.{file[0]}"
    path.write_bytes(file[1].encode())
    options = ReadOptions(multi_label=multi_label)
    try:
        list(stream_texts(path, options))
        examples = read_examples(path, options)
    except UserError as error:
        assert path.name in str(error)
    else:
        assert len(examples.labels) == len(examples) > 0


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "text,label\n" + 'a","b\n' * 300, "not closed"),
        ("a.csv", "text,label" + ",c" * 20_000 + "\na b,c\n", "16,384 columns"),
        ("a.json", '[{"text": ' + "[" * 700 + "]" * 700 + "}]", "deeply nested"),
        ("a.json", '{"columns": ["a"], "data": [null]}', "no label"),
    ],
    ids=["reopened quotes", "wide", "deep", "rows that are not lists"],
)
def test_refusals(write, name, content, message):
    with pytest.raises(UserError, match=message):
        read_examples(write(content, name))


@pytest.mark.parametrize("label", ["['a',{[]}]", "['a'" + "+1" * 9000 + "]"], ids=len)
def test_a_label_that_only_starts_like_a_list(write, label):
    assert read_examples(write(f'text,label\na b,"{label}"\n')).labels == [(label,)]


def test_nested_lists_of_words_are_joined():
    assert read_examples(([[["it's", "a"], ["b"]]], ["x"])).texts == ["it's a b"]


def test_json_fields_without_end(write, capsys):
    records = [{"text": "a b", "label": "x", "by": {n: 1}} for n in range(1100)]
    assert len(read_examples(write(json.dumps(records), "a.json"))) == 1100
    assert capsys.readouterr().err.count("only the first 1,000 fields") == 1


def test_parquet_text_that_is_not_utf_8(tmp_path):
    texts = pa.array([b"caf\xe9"]).view(pa.string())
    parquet.write_table(pa.table({"text": texts}), tmp_path / "a.parquet")
    with pytest.raises(UserError, match="Parquet"):
        read_examples(tmp_path / "a.parquet")
