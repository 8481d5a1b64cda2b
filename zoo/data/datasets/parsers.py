"""One small function per file format, from a split's files to its rows.

Prepared rows are cached: raise the builder's `VERSION` when any output changes.
"""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import NamedTuple

from zoo.data.datasets.files import Files


class Row(NamedTuple):
    text: str
    labels: tuple[str, ...]
    pair: str = ""
    supporting_facts: tuple[int, ...] = ()


Rows = Iterator[Row]

_TREC_CLASSES = {
    "ABBR": "abbreviation",
    "DESC": "description",
    "ENTY": "entity",
    "HUM": "human",
    "LOC": "location",
    "NUM": "numeric",
}
_NEWSGROUP_TOPICS = {
    "comp.": "comp",
    "rec.": "rec",
    "talk.politics.": "politics",
    "alt.atheism": "religion",
    "soc.religion.christian": "religion",
    "talk.religion.misc": "religion",
}
_TREE_PART = re.compile(r"\((?P<grade>\d) (?P<word>[^()]+)?|\)")


def _documents(files: Files, encoding: str) -> list[tuple[PurePath, str]]:
    """Whole files by name, so that the order does not depend on the packing."""
    documents = [(path, file.read().decode(encoding)) for path, file in files]
    return sorted(documents, key=lambda document: document[0].parts)


def _split_lines(text: str) -> list[str]:
    # Not splitlines(), which also splits at control characters inside sentences.
    return re.split(r"\r?\n", re.sub(r"\r?\n\Z", "", text)) if text else []


def _lines(files: Files, encoding: str = "utf-8-sig") -> Iterator[str]:
    for _, text in _documents(files, encoding):
        yield from _split_lines(text)


def _csv_records(files: Files) -> Iterator[tuple[PurePath, list[str]]]:
    # Some Sogou articles are longer than the default limit.
    csv.field_size_limit(max(csv.field_size_limit(), 2**30))
    for path, file in files:
        for record in csv.reader(io.TextIOWrapper(file, "utf-8-sig", newline="")):
            yield path, record


def file_per_class(files: Files, classes: Mapping[str, str]) -> Rows:
    """A text a line, blank ones included, as Kim counts them."""
    for path, text in _documents(files, "cp1252"):
        for line in _split_lines(text):
            yield Row(line, (classes[path.name],))


def trec(files: Files) -> Rows:
    """`COARSE:fine question` lines."""
    for line in _lines(files, "latin-1"):
        label, question = line.split(" ", 1)
        yield Row(question, (_TREC_CLASSES[label.partition(":")[0]],))


def _tree_nodes(tree: str) -> Iterator[tuple[str, int]]:
    """The text and grade of each node of a bracketed tree; the root comes last."""
    words: list[str] = []
    open_nodes = []
    for part in _TREE_PART.finditer(tree):
        if part["grade"]:
            open_nodes.append((len(words), int(part["grade"])))
            if part["word"]:
                words.append(part["word"])
        else:
            start, grade = open_nodes.pop()
            yield " ".join(words[start:]), grade


def sst(files: Files, classes: Sequence[str | None], phrases: bool = False) -> Rows:
    """Sentences, or distinct phrases; a grade whose class is None is left out."""
    trees = [list(_tree_nodes(line)) for line in _lines(files)]
    if phrases:
        nodes = list(dict(node for tree in trees for node in tree).items())
    else:
        nodes = [tree[-1] for tree in trees]
    for text, grade in nodes:
        if label := classes[grade]:
            yield Row(text, (label,))


def zhang(files: Files, classes: Sequence[str]) -> Rows:
    """CSV of a class number and one or more text columns, which are joined."""
    numbered = {first: dict(enumerate(classes, first)) for first in (0, 1)}
    for path, (number, *texts) in _csv_records(files):
        # The tokenised DBpedia extract counts its classes from 0.
        first = 0 if path.name.endswith("_tokenized.csv") else 1
        yield Row(" ".join(filter(None, texts)), (numbered[first][int(number)],))


def imdb(files: Files) -> Rows:
    for path, text in _documents(files, "utf-8"):
        yield Row(text, ({"neg": "negative", "pos": "positive"}[path.parent.name],))


def newsgroups(files: Files) -> Rows:
    for path, text in _documents(files, "latin-1"):
        yield Row(text, (path.parent.name,))


def newsgroup_topics(files: Files) -> Rows:
    """The four classes of Lai et al. (2015), which leave out five groups."""
    for row in newsgroups(files):
        for prefix, topic in _NEWSGROUP_TOPICS.items():
            if row.labels[0].startswith(prefix):
                yield Row(row.text, (topic,))


def cooking(files: Files, rows: slice) -> Rows:
    """fastText's format: `__label__` tags, then the question."""
    for line in list(_lines(files))[rows]:
        tags = re.findall(r"__label__(\S+)", line)
        yield Row(re.sub(r"__label__\S+ ?", "", line), tuple(tags))


def reuters(files: Files) -> Rows:
    """A file a document, with the topics of all in `cats.txt`."""
    texts = {
        "cats" if path.name == "cats.txt" else "/".join(path.parts[-2:]): text
        for path, text in _documents(files, "latin-1")
    }
    for line in _split_lines(texts["cats"]):
        name, *topics = line.split()
        if name in texts:
            yield Row(texts[name], tuple(topics))


def banking77(files: Files) -> Rows:
    for _, (text, category) in _csv_records(files):
        if (text, category) != ("text", "category"):
            yield Row(text, (category,))


def babi(files: Files) -> Rows:
    """A row a question. Lines are numbered, and number 1 begins a story."""
    story: dict[str, str] = {}
    for line in _lines(files):
        number, content = line.split(" ", 1)
        if number == "1":
            story = {}
        if "\t" not in content:
            story[number] = content
            continue
        question, answer, supports = content.split("\t")
        facts = tuple(map(list(story).index, supports.split()))
        yield Row(" ".join(story.values()), (answer,), question.strip(), facts)


def glue(
    files: Files,
    classes: Mapping[str, str],
    label: int,
    texts: tuple[int, ...],
    header: bool = True,
) -> Rows:
    """Unquoted TSV; `label` and `texts` are column numbers."""
    for line in list(_lines(files))[int(header) :]:
        fields = line.split("\t")
        text, *pair = (fields[column] for column in texts)
        yield Row(text, (classes[fields[label]],), "".join(pair))
