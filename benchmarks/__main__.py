"""Run benchmarks, and with --write put their tables into docs/performance.md."""

import importlib
from typing import Annotated

import typer

from benchmarks.harness import publish

BENCHMARKS = (
    "textcnn",
    "recurrent",
    "fasttext",
    "bert",
    "one_text",
    "artifacts",
    "reading",
    "many_labels",
    "size",
    "scale",
)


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
            publish("performance.md", name, tables)


if __name__ == "__main__":
    typer.run(main)
