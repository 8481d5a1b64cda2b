"""Reading a file into checked examples, beside pandas reading it into a table."""

import functools
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.harness import Row, sample, seconds, table
from zoo.data.reading import read_examples

_ROWS = 100_000
_FORMATS = {
    "csv": (functools.partial(pd.DataFrame.to_csv, index=False), pd.read_csv),
    "jsonl": (
        functools.partial(pd.DataFrame.to_json, orient="records", lines=True),
        functools.partial(pd.read_json, lines=True),
    ),
    "parquet": (pd.DataFrame.to_parquet, pd.read_parquet),
}


def run() -> str:
    """The table."""
    examples = sample("ag_news")
    labels = [label for (label,) in examples.labels or []]
    frame = pd.DataFrame({"text": examples.texts, "label": labels})
    frame = frame.sample(_ROWS, replace=True, random_state=0, ignore_index=True)
    rows: dict[str, Row] = {}
    with tempfile.TemporaryDirectory() as folder:
        for suffix, (write, read) in _FORMATS.items():
            write(frame, path := Path(folder, f"rows.{suffix}"))
            ours, theirs = (
                seconds(functools.partial(reader, path), 2)
                for reader in (read_examples, read)
            )
            rows[suffix] = {
                "zoo, rows/s": _ROWS / ours,
                "pandas, rows/s": _ROWS / theirs,
                "lead": f"**{theirs / ours:.2f}x**",
            }
    return table(f"{_ROWS:,} rows of ag_news", rows)
