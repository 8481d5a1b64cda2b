"""Metrics as a person reads them."""

from typing import Any

from rich.console import Console
from rich.table import Column, Table


def summary_line(metrics: dict[str, Any]) -> str:
    """The main figures on one line."""
    return (
        f"accuracy {metrics['accuracy']:.2%}, macro-F1 {metrics['macro_f1']:.2%}, "
        f"micro-F1 {metrics['micro_f1']:.2%}, calibration error "
        f"{metrics['calibration_error']:.3f} ({metrics['examples']:,} examples)"
    )


def print_table(table: Table) -> None:
    """Print to standard output, taking users' text literally."""
    Console(markup=False, emoji=False, highlight=False).print(table)


def print_labels(metrics: dict[str, Any]) -> None:
    """A table of each label's scores."""
    shares = ("precision", "recall", "f1")
    numbers = (Column(name, justify="right") for name in (*shares, "examples"))
    table = Table("label", *numbers, box=None)
    for label, row in metrics["per_label"].items():
        table.add_row(label, *(f"{row[s]:.1%}" for s in shares), f"{row['examples']:,}")
    print_table(table)
