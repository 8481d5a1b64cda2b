"""The `zoo` command."""

import io
import sys

import typer

from zoo.cli.distill import distill
from zoo.cli.embed import analogy, embed, neighbours
from zoo.cli.evaluate import evaluate
from zoo.cli.explain import explain
from zoo.cli.export import export
from zoo.cli.listing import list_models
from zoo.cli.predict import predict
from zoo.cli.pretrain import pretrain
from zoo.cli.train import train
from zoo.console import notify
from zoo.errors import UserError
from zoo.quiet import native_stderr_silenced

app = typer.Typer(
    help="From labelled text to a classifier that runs in an app or on a phone.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(train)
app.command()(evaluate)
app.command()(predict)
app.command()(explain)
app.command()(export)
app.command()(distill)
app.command()(pretrain)
app.command()(embed)
app.command()(neighbours)
app.command()(analogy)
app.command("list")(list_models)


def run(command: typer.Typer) -> None:
    """Run a command line; a user's mistake exits 2 with one message."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        with native_stderr_silenced():
            command()
    except (UserError, OSError) as error:
        notify(f"Error: {error}")
        sys.exit(2)


def main() -> None:
    """The entry point."""
    run(app)
