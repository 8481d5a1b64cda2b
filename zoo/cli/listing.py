"""`zoo list`."""

import ast
import importlib.util
from pathlib import Path
from typing import Annotated

import typer
from rich.table import Table

from zoo.cli.terminal import stdout


def recipe_scripts() -> list[Path]:
    """Each `recipes/MODEL_DATASET.py`, found without importing any."""
    package = importlib.util.find_spec("recipes")
    folders = package.submodule_search_locations if package else None
    return sorted(path for f in folders or () for path in Path(f).glob("[a-z]*_*.py"))


def _recipe_table() -> Table:
    table = Table("python -m recipes.NAME", "summary", box=None)
    table.columns[0].no_wrap = True
    for script in recipe_scripts():
        docstring = ast.get_docstring(ast.parse(script.read_bytes())) or ""
        table.add_row(script.stem, docstring.partition("\n")[0])
    return table


def list_models(
    model: Annotated[
        str | None, typer.Argument(help="Show this architecture's settings.")
    ] = None,
) -> None:
    """List the architectures and the recipes, or an architecture's settings."""
    from zoo.models.registry import ARCHITECTURES, find_architecture
    from zoo.training.settings import describe_settings

    if model is None:
        table = Table("model", "summary", box=None)
        for name, architecture in ARCHITECTURES.items():
            table.add_row(name, architecture.summary)
        stdout().print(table)
        typer.echo()
        stdout().print(_recipe_table())
    else:
        table = Table("setting", "meaning", box=None)
        for name, meaning in describe_settings(find_architecture(model)).items():
            table.add_row(name, meaning)
        stdout().print(table)
