"""Metrics as a person reads them."""

from typing import Any

from rich.table import Column, Table

from zoo.cli.terminal import printable, stdout
from zoo.console import notify

_MOST_LABELS_SHOWN = 1_000


def summary_line(metrics: dict[str, Any]) -> str:
    """The main figures on one line."""
    return (
        f"accuracy {metrics['accuracy']:.2%}, macro-F1 {metrics['macro_f1']:.2%}, "
        f"micro-F1 {metrics['micro_f1']:.2%}, calibration error "
        f"{metrics['calibration_error']:.3f} ({metrics['examples']:,} examples)"
    )


def print_labels(metrics: dict[str, Any]) -> None:
    """A table of each label's scores; of thousands of labels, the commonest."""
    rows = metrics["per_label"]
    commonest = sorted(rows, key=lambda label: -rows[label]["examples"])
    shown = set(commonest[:_MOST_LABELS_SHOWN])
    shares = ("precision", "recall", "f1")
    numbers = (Column(name, justify="right") for name in (*shares, "examples"))
    table = Table("label", *numbers, box=None)
    for label, row in rows.items():
        if label in shown:
            scores = (f"{row[share]:.1%}" for share in shares)
            table.add_row(printable(label), *scores, f"{row['examples']:,}")
    stdout().print(table)
    if len(shown) < len(rows):
        notify(f"The commonest {len(shown):,} of {len(rows):,} labels; --json has all.")
