"""`zoo list`."""

from typing import Annotated

import typer
from rich.table import Table

from zoo.cli.scores import print_table


def list_models(
    model: Annotated[
        str | None, typer.Argument(help="Show this architecture's settings.")
    ] = None,
) -> None:
    """List the architectures, or one's settings."""
    from zoo.models.registry import ARCHITECTURES, find_architecture
    from zoo.training.settings import describe_settings

    if model is None:
        table = Table("model", "summary", box=None)
        for name, architecture in ARCHITECTURES.items():
            table.add_row(name, architecture.summary)
    else:
        table = Table("setting", "meaning", box=None)
        for name, meaning in describe_settings(find_architecture(model)).items():
            table.add_row(name, meaning)
    print_table(table)
