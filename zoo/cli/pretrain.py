"""`zoo pretrain`."""

from typing import Annotated

import typer

from zoo.cli import options
from zoo.console import notify


def pretrain(
    corpus: Annotated[
        str, typer.Argument(help="Documents: one a line, a row or a file.")
    ],
    out: options.Out,
    preset: Annotated[
        str | None,
        typer.Option(help="A checkpoint to continue from.", metavar="NAME"),
    ] = None,
    seed: options.Seed = None,
    epochs: options.Epochs = None,
    time_limit: Annotated[
        float | None, typer.Option(help="Stop training by then.", metavar="SECONDS")
    ] = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option(
            "--set", help="Any setting, such as num_layers=4.", metavar="KEY=VALUE"
        ),
    ] = None,
    overwrite: options.Overwrite = False,
    text: options.Text = None,
    encoding: options.Encoding = None,
) -> None:
    """Pre-train a BERT on unlabelled text; write a folder for --preset."""
    settings = options.parse_settings(
        assignments, preset=preset, seed=seed, epochs=epochs, time_limit=time_limit
    )
    from zoo.training import pretraining
    from zoo.training.pretraining.settings import split_settings

    preset = settings.pop("preset", None)
    # Checked here too, or `--set out=...` would pass for one of the arguments below.
    split_settings(settings, from_scratch=preset is None)
    settings |= {"overwrite": overwrite, "text": text or (), "encoding": encoding}
    metrics = pretraining.pretrain(corpus, out, preset=preset, **settings)
    for moment in ("start", "validation"):
        if scores := metrics[moment]:
            line = "  ".join(f"{name} {value:.4f}" for name, value in scores.items())
            typer.echo(f"{moment}: {line}")
    if metrics["unigram_loss"]:
        typer.echo(f"word counts alone: mlm_loss {metrics['unigram_loss']:.4f}")
    notify(f"Wrote {out}. Fine-tune it with: zoo train --model bert --preset {out}")
