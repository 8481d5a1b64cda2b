"""The command line of every recipe."""

import itertools
from pathlib import Path
from typing import Annotated

import typer

from recipes.harness.recipe import Recipe
from zoo.cli import options
from zoo.cli.main import run
from zoo.errors import UserError


def _variants(recipe: Recipe, chosen: list[str] | None) -> list[str]:
    known = list(recipe.variants)
    for name in set(chosen or ()) - {"all", *known}:
        raise UserError(
            f"There is no variant {name!r}. Give {', '.join(known)} or all."
        )
    return known if "all" in (chosen or ()) else chosen or known[:1]


def main(recipe: Recipe, script: str) -> None:
    """Run `recipe`, which the file `script` states, as the command line asks."""
    name = Path(script).stem
    variant_help = f"{', '.join(recipe.variants)} or all; by default the first."

    def command(
        out: Annotated[
            Path | None,
            typer.Option(help="The folder to write; one under runs/.", metavar="DIR"),
        ] = None,
        variant: Annotated[
            list[str] | None, typer.Option(help=variant_help, metavar="NAME")
        ] = None,
        seed: Annotated[
            list[int] | None,
            typer.Option(help="By default 0; repeat for more.", min=0, max=2**32 - 1),
        ] = None,
        quick: Annotated[
            bool, typer.Option("--quick", help="A smoke run on a few examples.")
        ] = False,
        epochs: options.Epochs = None,
        vectors: options.Vectors = None,
        assignments: options.Set = None,
        overwrite: options.Overwrite = False,
    ) -> None:
        changes = options.parse_settings(assignments, epochs=epochs)
        for flag in changes.keys() & {"seed", "vectors"}:
            raise UserError(f"Give {flag} as --{flag}, not with --set.")
        runs = list(itertools.product(_variants(recipe, variant), seed or [0]))
        from recipes.harness.job import Job, Request

        for each, number in runs:
            folder = (
                out or Path("runs", name)
            ) / f"{each}-seed{number}{'-quick' * quick}"
            request = Request(name, each, number, quick, changes, vectors)
            job = Job(recipe, request, out if out and len(runs) == 1 else folder)
            typer.echo(job.summary(job.run(overwrite)))

    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command(help=f"{name}: {recipe.paper.title}. See docs/recipes.md.")(command)
    run(app)
