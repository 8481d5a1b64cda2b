"""Probabilities as the records that `zoo predict` writes."""

import csv
import itertools
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from zoo.atomic import atomic_path
from zoo.data.examples import Examples
from zoo.evaluation.blocks import row_blocks
from zoo.model_info import ModelInfo
from zoo.predictor import Predictor, count_cut, predict_examples, report_cut

Record = dict[str, Any]

# A spreadsheet runs a cell that starts so as a formula, unless it is a number.
_FORMULA = re.compile(r"(?![-+]?\d+(\.\d+)?\Z)\s*[-+=@]")


def _by_score(row: np.ndarray, chosen: np.ndarray) -> list[int]:
    """The columns that are `chosen`, likeliest first."""
    columns = np.flatnonzero(chosen)
    return columns[np.argsort(-row[columns], kind="stable")].tolist()


def _rounded(row: np.ndarray, column: int) -> float:
    return round(row.item(column), 6)


def records(
    info: ModelInfo, probabilities: np.ndarray, top: int | None, min_score: float | None
) -> Iterator[Record]:
    """One record a text.

    Below `min_score` a single label is None, and one of several is left out. `top`
    adds that many of the likeliest labels, whatever their scores.
    """
    passes = info.decide(probabilities) & (probabilities >= np.float32(min_score or 0))
    best = probabilities.argmax(axis=1).tolist()
    # Only what is printed is rounded: the unlikely labels would all tie at zero.
    for row, passed, first in zip(probabilities, passes, best, strict=True):
        record: Record
        if info.multi_label:
            given = _by_score(row, passed)
            record = {
                "labels": [info.labels[i] for i in given],
                "scores": [_rounded(row, i) for i in given],
            }
        else:
            label = info.labels[first] if passed[first] else None
            record = {"label": label, "score": _rounded(row, first)}
        if top:
            least = np.partition(row, place := -min(top, len(row)))[place]
            record["top"] = [
                {"label": info.labels[i], "score": _rounded(row, i)}
                for i in _by_score(row, row >= least)[:top]
            ]
        yield record


def stream_records(
    model: Predictor,
    chunks: Iterable[Examples],
    top: int | None,
    min_score: float | None,
    with_texts: bool,
) -> Iterator[list[Record]]:
    """The `records` of any number of texts, a block at a time."""
    info, cut = model.info, 0
    for chunk in chunks:
        cut += count_cut(chunk, info.max_bytes)
        for rows in row_blocks(len(chunk), len(info.labels)):
            examples = chunk.take(range(rows.start, rows.stop))
            block = records(info, predict_examples(model, examples), top, min_score)
            if with_texts:
                texts = zip(*examples.text_columns(), strict=True)
                block = (
                    dict(zip(info.inputs, inputs, strict=True)) | record
                    for inputs, record in zip(texts, block, strict=True)
                )
            yield list(block)
    report_cut(cut, info.max_bytes)


def write_json_lines(blocks: Iterable[list[Record]], file: TextIO) -> None:
    """One JSON object a line, flushed, so that a pipe's reader need not wait."""
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for block in blocks:
        file.write("".join(f"{encode(row)}\n" for row in block))
        file.flush()


def _cell(value: Any, separator: str) -> Any:
    if isinstance(value, list):
        value = separator.join(map(str, value))
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _write_csv(rows: Iterable[Record], file: TextIO, separator: str) -> None:
    """A header and a line a record. Text that looks like a formula stays text."""
    writer = csv.writer(file)
    for number, row in enumerate(rows):
        for rank, entry in enumerate(row.pop("top", ()), 1):
            row |= {f"{name}_{rank}": value for name, value in entry.items()}
        if number == 0:
            writer.writerow(row)
        writer.writerow(_cell(value, separator) for value in row.values())


def save_records(blocks: Iterable[list[Record]], path: Path, separator: str) -> None:
    """Write JSON lines, or a `.csv` with `separator` between a text's labels."""
    is_csv = path.suffix.lower() == ".csv"
    # Excel reads a CSV as UTF-8 only if it has the mark.
    codec = "utf-8-sig" if is_csv else "utf-8"
    with (
        atomic_path(path) as draft,
        draft.open("w", encoding=codec, newline="") as file,
    ):
        if is_csv:
            _write_csv(itertools.chain.from_iterable(blocks), file, separator)
        else:
            write_json_lines(blocks, file)
