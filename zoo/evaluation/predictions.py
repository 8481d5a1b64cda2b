"""Probabilities as the records that `zoo predict` writes."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

import numpy as np

from zoo.model_info import ModelInfo

Record = dict[str, Any]

# A spreadsheet runs a cell that starts so as a formula, unless it is a number.
_FORMULA = re.compile(r"(?![-+]?\d+(\.\d+)?\Z)\s*[-+=@]")


def records(
    info: ModelInfo, probabilities: np.ndarray, top: int | None, min_score: float | None
) -> Iterator[Record]:
    """One record a text.

    Below `min_score` a single label is None, and one of several is left out. `top`
    adds that many of the likeliest labels, whatever their scores.
    """
    names = np.array(info.labels, object)
    scores = probabilities.astype("float64").round(6)
    # Scores are compared before rounding, as the model's own `min_score` was found.
    passes = info.decide(probabilities) & (probabilities >= np.float32(min_score or 0))
    best = probabilities.argmax(axis=1).tolist()
    for row, passed, first in zip(scores, passes, best, strict=True):
        record: Record
        if info.multi_label:
            given = np.flatnonzero(passed)
            given = given[np.argsort(-row[given], kind="stable")]
            record = {"labels": names[given].tolist(), "scores": row[given].tolist()}
        else:
            label = info.labels[first] if passed[first] else None
            record = {"label": label, "score": row.item(first)}
        if top:
            likeliest = np.argsort(-row, kind="stable")[:top].tolist()
            record["top"] = [
                {"label": names[i], "score": row.item(i)} for i in likeliest
            ]
        yield record


def write_json_lines(rows: Iterable[Record], file: TextIO) -> None:
    """One JSON object a line, flushed, so that a pipe's reader need not wait."""
    encode = json.JSONEncoder(ensure_ascii=False).encode
    file.write("".join(f"{encode(row)}\n" for row in rows))
    file.flush()


def _cell(value: Any, separator: str) -> Any:
    if isinstance(value, list):
        value = separator.join(map(str, value))
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def write_csv(rows: Iterable[Record], file: TextIO, separator: str) -> None:
    """A header and a line a record. Text that looks like a formula stays text."""
    writer = csv.writer(file)
    for number, row in enumerate(rows):
        for rank, entry in enumerate(row.pop("top", ()), 1):
            row |= {f"{name}_{rank}": value for name, value in entry.items()}
        if number == 0:
            writer.writerow(row)
        writer.writerow(_cell(value, separator) for value in row.values())
