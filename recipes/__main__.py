"""`python -m recipes`: record finished runs, and write docs/results.md."""

from pathlib import Path
from typing import Annotated

import typer

from recipes.harness.results_page import record_runs, render_page
from zoo.atomic import atomic_path
from zoo.cli.main import run
from zoo.console import notify

RESULTS = Path(__file__).with_name("results")
PAGE = Path(__file__).parents[1] / "docs" / "results.md"

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def publish(
    runs: Annotated[
        list[Path] | None, typer.Argument(help="Folders that hold finished runs.")
    ] = None,
) -> None:
    """Copy the runs' results into recipes/results, and write docs/results.md."""
    record_runs(runs or [], RESULTS)
    with atomic_path(PAGE) as draft:
        draft.write_text(render_page(RESULTS), "utf-8")
    notify(f"Wrote {PAGE}")


if __name__ == "__main__":
    run(app)
