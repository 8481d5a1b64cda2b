"""Run benchmarks, and with --write put their tables into docs/performance.md."""

import importlib
import re
from pathlib import Path
from typing import Annotated

import typer

from zoo.atomic import atomic_path

BENCHMARKS = ("networks", "fasttext", "artifacts", "bert")
_PAGE = Path(__file__).parent.parent / "docs" / "performance.md"


def _publish(name: str, tables: str) -> None:
    section = re.compile(rf"(<!-- {name} -->\n).*?(<!-- /{name} -->)", re.DOTALL)
    page = section.sub(lambda m: f"{m[1]}{tables}\n{m[2]}", _PAGE.read_text("utf-8"))
    with atomic_path(_PAGE) as draft:
        draft.write_text(page, "utf-8")


def main(
    names: Annotated[
        list[str] | None, typer.Argument(help=f"Any of {', '.join(BENCHMARKS)}.")
    ] = None,
    write: Annotated[bool, typer.Option("--write", help="Update the docs.")] = False,
) -> None:
    """Time the zoo beside its peers. The machine should be otherwise idle."""
    for name in names or BENCHMARKS:
        tables = importlib.import_module(f"benchmarks.{name}").run()
        typer.echo(f"{tables}\n")
        if write:
            _publish(name, tables)


if __name__ == "__main__":
    typer.run(main)
