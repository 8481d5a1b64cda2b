import csv
import gzip
import io
import json

import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from zoo.data import files
from zoo.data.reading import ReadOptions, read_examples, stream_texts
from zoo.errors import UserError

ROWS = [
    ("My parcel is late, where is it?", "delivery"),
    ('The app says "oops"; then it closes', "bug"),
    ("Café charged me twice | again", "billing"),
    ("Where's my box", "delivery"),
    ("Hello,\nthe screen is blank\nRegards, Sam", "bug"),
    ("NA", "billing"),
    ("null", "bug"),
    ("007", "delivery"),
]
FRAME = pd.DataFrame(ROWS, columns=["text", "label"])


def read(path, **options):
    examples = read_examples(path, ReadOptions(**options))
    return list(zip(examples.texts, map("+".join, examples.labels), strict=True))


def to_csv(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("quotechar", "\"'")
@pytest.mark.parametrize("header", [[], [("text", "label")], [("Anliegen", "Team")]])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_dialects(write, delimiter, quotechar, header, end):
    dialect = {"delimiter": delimiter, "quotechar": quotechar, "lineterminator": end}
    assert read(write(to_csv(header + ROWS, quoting=csv.QUOTE_ALL, **dialect))) == ROWS


@pytest.mark.parametrize(
    "top",
    [
        "\ufefftext,label\n",
        " Text , LABEL \n",
        "sep=,\ntext,label\n",
        "Tickets, March\nExported by us\n\n,\ntext,label\n",
        "Tickets\n\nAnliegen,Team\n",
        "Reviews\nAnliegen,Team\n",
        "text,label,,\n",
        "0,1\n",
        "What would you like to tell us about your last visit to the shop?,Category\n",
        "Tickets\n",
    ],
)
def test_what_stands_above_the_rows_changes_nothing(write, top):
    assert read(write(top + to_csv(ROWS) + "\n,\n")) == ROWS


def test_two_rows_of_names_and_a_total(write):
    rows = [(text, str(len(label))) for text, label in ROWS]
    path = write("Details,Values\nAnliegen,Team\n" + to_csv(rows) + "Total,47\n")
    assert read(path) == rows


def test_files_joined_end_to_end(write):
    assert read(write(2 * ("\ufefftext,label\n" + to_csv(ROWS)))) == 2 * ROWS


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.csv.gz", FRAME.to_csv),
        ("a.xlsx", lambda path: FRAME.to_excel(path, startrow=2, startcol=1)),
        ("a.parquet", FRAME.to_parquet),
        ("a.jsonl", lambda path: FRAME.to_json(path, orient="records", lines=True)),
        ("a.json.gz", lambda path: FRAME.to_json(path, orient="records", lines=True)),
        *(
            ("a.json", lambda path, orient=orient: FRAME.to_json(path, orient=orient))
            for orient in ("records", "columns", "index", "split", "table", "values")
        ),
    ],
)
def test_what_pandas_writes(tmp_path, name, save):
    save(tmp_path / name)
    assert read(tmp_path / name) == ROWS


def test_the_sheet_with_the_data_is_chosen(tmp_path, capsys):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"notes": range(30)}).to_excel(book, sheet_name="Notes")
        FRAME.to_excel(book, sheet_name="Tickets")
    assert read(tmp_path / "a.xlsx") == ROWS
    assert "'Tickets', not 'Notes'" in capsys.readouterr().err


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "json"])
def test_whole_numbers_stay_whole_beside_a_gap(tmp_path, suffix):
    frame = pd.DataFrame({"text": ["a b", "c d", "e f"], "label": [1, None, 2]})
    getattr(frame, f"to_{suffix.replace('xlsx', 'excel')}")(tmp_path / f"a.{suffix}")
    assert read(tmp_path / f"a.{suffix}") == [("a b", "1"), ("e f", "2")]


def test_nested_json_and_half_an_emoji(write):
    records = [{"post": {"body": "so good \ud83d"}, "tags": ["a", "b"]}]
    path = write(json.dumps({"count": 1, "items": records}), "a.json")
    assert read(path) == [("so good \ufffd", "a+b")]


@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize("label_first", [True, False])
@pytest.mark.parametrize(
    "texts",
    [
        ['"never closed', "plain one", "plain two", "plain three"],
        ["plain one", '"opens here', "plain two", 'a screen of 15"'],
        ['"opens here', "plain one", "plain two", 'a screen of 15"'],
        ['"Quoted" and then more', 'a 5" nail', '"', "plain one"],
    ],
)
def test_a_stray_quote_swallows_no_rows(write, separator, label_first, texts):
    rows = list(zip(texts, ["ham", "spam", "ham", "spam"], strict=True))
    lines = [row[::-1] if label_first else row for row in [("text", "label"), *rows]]
    assert read(write("".join(separator.join(line) + "\n" for line in lines))) == rows


def test_a_sign_off_inside_quotes_is_not_a_row(write):
    rows = [(f"Problem {n}\nRegards, Sam", "ab"[n % 2]) for n in range(6)]
    assert read(write(to_csv(row[::-1] for row in rows))) == rows


def test_quotes_escaped_with_a_backslash(write):
    path = write('text,label\n"say \\"hi\\", please",a\nplain words,b\n')
    assert read(path) == [('say "hi", please', "a"), ("plain words", "b")]


@settings(deadline=None, max_examples=150, derandomize=True)
@example(texts=[",','\n"])
@example(texts=['",\n'])
@example(texts=["x", ",\n", ",\n"])
@given(st.lists(st.text(" ,;\t\"'\nxyé", max_size=12), min_size=1, max_size=8))
def test_whatever_csv_writes_is_read_back(tmp_path_factory, texts):
    """Unless a cell holds the file's own labels, and so could be rows."""
    rows = [(f"w{text}w", "ab"[n % 2]) for n, text in enumerate(texts)]
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(to_csv([("text", "label"), *rows]).encode())
    assert read(path) == rows


def test_a_cell_that_could_be_rows_is_never_decided_in_silence(write, capsys):
    rows = [("text", "label"), ("one two", "a"), ("opens,a\ncloses", "b")]
    assert read(write(to_csv(rows)))[1:] == [('"opens', "a"), ('closes"', "b")]
    assert "lines 3 to 4 could be one quoted cell" in capsys.readouterr().err
    with pytest.raises(UserError, match="lines 3 to 4 .* quote every cell"):
        read(write(to_csv([*rows, ("quoted, with care", "a")])))
    assert read(write(to_csv(rows, quoting=csv.QUOTE_ALL))) == rows[1:]


@pytest.mark.parametrize(
    "content",
    [
        'id,text\n1,plain\n2,"opens\n3,plain\n4,closes"\n',
        'label,text\na,plain\nb,"opens\na,one, two\nb,closes"\n',
    ],
)
def test_stray_quotes_beside_ids_or_unquoted_commas(write, content):
    (chunk,) = stream_texts(write(content))
    assert chunk.texts[1::2] == ['"opens', 'closes"']


def test_a_header_that_could_be_an_example_is_announced(write, capsys):
    path = write(to_csv([("Thanks", "praise"), *ROWS]))
    assert read(path) == ROWS
    assert "line 1 is taken for the header" in capsys.readouterr().err
    read(path, label="praise")
    read(write(to_csv([("message", "team"), *ROWS])))
    assert "taken for" not in capsys.readouterr().err


def test_unquoted_commas_in_a_last_column_of_text_are_kept(write):
    path = write("label,text\na,one, two, three\nb,four five\n")
    assert read(path) == [("one, two, three", "a"), ("four five", "b")]


def test_a_usual_name_in_prose_does_not_choose_the_separator(write):
    path = write("ham\tNice, review\nspam\tWin a prize\nham\tSee you\n", "sms")
    assert read(path)[0] == ("Nice, review", "ham")


def test_a_headerless_file_s_text_columns_are_joined(write, capsys):
    rows = [
        (n + 100, n % 2, f"Title {n} here", f"Body {n} is longer") for n in range(6)
    ]
    assert read(write(to_csv(rows)))[1] == ("Title 1 here Body 1 is longer", "1")
    assert "column 3 + column 4, label from column 2" in capsys.readouterr().err


def test_columns_by_name_and_number(write):
    path = write("Subject,Body,Ask,Team,Urgent\nhi there,it broke,why so,it,yes\n")
    options = ReadOptions(text=["subject", "2"], text_pair="ASK", label="team")
    examples = read_examples(path, options)
    assert examples.texts == ["hi there it broke"]
    assert (examples.pairs, examples.labels) == (["why so"], [("it",)])


def test_known_labels_find_the_column_and_its_spelling(write):
    path = write("text,team,urgent\na b, BUG,yes\nc d,bug,no\ne f,1.0,no\n")
    examples = read_examples(path, known_labels=["Bug", "1"])
    assert examples.labels == [("Bug",), ("Bug",), ("1",)]


def test_spellings_are_merged_and_skipped_rows_counted(write, capsys):
    path = write("text,label\na,Bug\nb,bug \nc,Bug\n,Bug\nd,\ne,007\nf,NA\n")
    assert [label for _, label in read(path)] == ["Bug", "Bug", "Bug", "007", "NA"]
    notices = capsys.readouterr().err
    assert "'bug' as 'Bug'" in notices
    assert "1 of 7 rows with no text (first: line 5)" in notices
    assert "1 of 7 rows with no label (first: line 6)" in notices


@pytest.mark.parametrize(
    ("content", "separator"),
    [
        ('text,tags\nx y,"a, b"\ny z,\nz x,b\n', ","),
        ("text,tags\nx y,a|b|a\ny z,\nz x,b\n", "|"),
        ("text,tags\nx y,\"['a', 'b']\"\ny z,[]\nz x,['b']\n", ","),
        ("id,text,a,b\n1,x y,1,1\n2,y z,0,0\n3,z x,0,1\n", ","),
    ],
)
def test_multi_label(write, content, separator):
    rows = read(write(content), multi_label=True, label_separator=separator)
    assert rows == [("x y", "a+b"), ("y z", ""), ("z x", "b")]


def test_a_comma_in_a_label_s_name_is_kept(write):
    path = write('text,label\nx y,"Food, drink"\ny z,Travel\n')
    assert read(path)[0] == ("x y", "Food, drink")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding(write, encoding):
    assert read(write(to_csv(ROWS).encode(encoding)), encoding=encoding) == ROWS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "no examples"),
        ("a.csv", "text,label\n", "no examples"),
        ("a.csv", b"text,label\nok,a\ncaf\xe9,b\n", "line 3: .*--encoding"),
        ("a.csv", "text,label\n".encode("utf-16-le"), "line 1: .*--encoding"),
        ("a.csv", "text,label\nok go,a\nso, then,b\n", "line 3: 3 cells"),
        ("a.csv", 'text,label\n"Hi\nsaid "x" ok\nbye",a\n', "line 2: a quoted cell"),
        ("a.csv", "text\nhello there\n", "no label"),
        ("a.csv", "text,team,urgent\na b,x,no\nc d,y,no\n", "(?s)--label.*3. urgent"),
        ("a.csv", "subject,body,label\na b,c d e,x\n", "(?s)--text.*2. body"),
        ("a.csv", 'text,label\nx,a\ny,b\nz,"a,b"\n', "--multi-label"),
        ("a.jsonl", '{"text": "a", "label": 1}\n\n{"text": \n', "line 3: not valid"),
        ("a.txt", "__label__a one\ntwo\n__label__b three\n", "line 2: .*no label"),
        ("a.csv.gz", gzip.compress(b"text,label\n" * 99, mtime=0)[:-9], "gzip"),
        ("a.xlsx", "text,label\n", "workbook"),
        ("a.parquet", "text,label\n", "Parquet"),
        ("a.tar.gz", "", "Unpack"),
    ],
)
def test_mistakes_are_named(write, name, content, message):
    with pytest.raises(UserError, match=message) as error:
        read_examples(write(content, name))
    assert name in str(error.value)


def test_wrong_options_are_named(write):
    path = write("text,label\na b,c\n")
    with pytest.raises(UserError, match="(?s)no column 'txt'.*1. text"):
        read(path, text=["txt"])
    with pytest.raises(UserError, match="no encoding called"):
        read(path, encoding="utf-9")
    with pytest.raises(UserError, match="no file or folder"):
        read(path.with_name("missing.csv"))


@pytest.mark.parametrize("piece", ["words ", "two\nlines "])
def test_the_limit_on_a_text(write, piece):
    long = piece * (files.MAX_TEXT_CHARACTERS // len(piece) - 9)
    assert read(write(to_csv([("label", "text"), ("a", long)]))) == [(long, "a")]
    with pytest.raises(UserError, match="line 2: .*1,000,000 characters"):
        read(write(to_csv([("label", "text"), ("a", 2 * long)])))


def test_the_limit_on_a_file_counts_unpacked_bytes(write, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 1000)
    with pytest.raises(UserError, match="over the limit"):
        read(write(gzip.compress(b"some words,a\n" * 1000), "a.csv.gz"))


def test_a_label_merged_down_several_rows(tmp_path):
    rows = sorted(ROWS, key=lambda row: row[1])
    grouped = pd.DataFrame(rows, columns=["text", "label"]).assign(id=range(len(rows)))
    grouped.set_index(["label", "id"]).to_excel(tmp_path / "a.xlsx", merge_cells=True)
    assert read(tmp_path / "a.xlsx") == rows


def test_a_short_sentence_with_a_rare_label_is_not_a_header(write):
    rows = [("It broke.", "rare"), *ROWS]
    assert read(write(to_csv(rows))) == rows
