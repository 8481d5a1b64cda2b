"""`zoo train`."""

import inspect
import json
from pathlib import Path
from typing import Annotated, Any

import typer

from zoo.cli import options
from zoo.cli.scores import summary_line
from zoo.console import notify
from zoo.errors import UserError

Resume = Annotated[
    bool, typer.Option("--resume", help="Continue from the last finished epoch.")
]


def check_names(settings: dict[str, Any], *also_taken: str) -> None:
    """Refuse a `--set` that would stand in for one of the command's own options."""
    from zoo.training import api

    taken = {*inspect.signature(api.train).parameters, *also_taken}
    for name in settings.keys() & taken:
        raise UserError(f"{name} is not a setting; see `zoo list` and `--help`.")


def print_run(out: Path) -> None:
    """Say where a run is and how it scored."""
    from zoo.training.replicas import distributed, is_chief

    with distributed():
        if not is_chief():
            return
    metrics = json.loads((out / "metrics.json").read_text("utf-8"))
    for split in ("validation", "test"):
        if metrics[split]:
            typer.echo(f"{split}: {summary_line(metrics[split])}")
    notify(f"Wrote {out / 'model.keras'} and {out / 'report.html'}")


def train(
    out: options.Out,
    data: Annotated[
        str | None, typer.Argument(help="Labelled texts; by default a small sample.")
    ] = None,
    model: Annotated[
        str, typer.Option(help="An architecture from `zoo list`, or auto.")
    ] = "fasttext",
    test: options.Test = None,
    validation: Annotated[
        str | None,
        typer.Option(help="Labelled texts to stop early on.", metavar="DATA"),
    ] = None,
    seed: options.Seed = None,
    epochs: options.Epochs = None,
    vectors: options.Vectors = None,
    preset: Annotated[
        str | None,
        typer.Option(help="BERT's checkpoint: a name or a folder.", metavar="NAME"),
    ] = None,
    time_limit: Annotated[
        float | None, typer.Option(help="Stop training by then.", metavar="SECONDS")
    ] = None,
    max_size: options.MaxSize = None,
    assignments: options.Set = None,
    overwrite: options.Overwrite = False,
    resume: Resume = False,
    mirror: Annotated[
        bool, typer.Option("--mirror", help="Train on all of this machine's GPUs.")
    ] = False,
    text: options.Text = None,
    text_pair: options.TextPair = None,
    label: options.Label = None,
    multi_label: options.MultiLabel = False,
    label_separator: options.LabelSeparator = ",",
    encoding: options.Encoding = None,
) -> None:
    """Train a classifier; write its model, scores and TensorBoard logs."""
    settings = options.parse_settings(
        assignments,
        seed=seed,
        epochs=epochs,
        vectors=vectors,
        preset=preset,
        time_limit=time_limit,
        max_size=max_size,
    )
    from export.footprint import measure_footprint
    from zoo.data.reading import SAMPLE_PATH
    from zoo.training import api

    check_names(settings)
    if data is None:
        notify("Using the sample of support messages: model-written, model-labelled.")
    api.train(
        data or SAMPLE_PATH,
        model,
        out=out,
        overwrite=overwrite,
        resume=resume,
        mirror=mirror,
        test=test,
        validation=validation,
        footprint=measure_footprint,
        **options.reading(
            text, text_pair, label, multi_label, label_separator, encoding
        ),
        **settings,
    )
    print_run(out)
