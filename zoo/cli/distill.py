"""`zoo distill`."""

from pathlib import Path
from typing import Annotated

import typer

from zoo.cli import options
from zoo.cli.train import Resume, check_names, print_run


def distill(
    teacher: Annotated[Path, typer.Argument(help="Any artifact; usually a BERT.")],
    data: Annotated[str, typer.Argument(help="Labelled texts.")],
    out: options.Out,
    model: Annotated[
        str, typer.Option(help="The student's architecture.")
    ] = "fasttext",
    unlabelled: Annotated[
        str | None, typer.Option(help="More texts to learn from.", metavar="DATA")
    ] = None,
    test: options.Test = None,
    max_size: options.MaxSize = None,
    seed: options.Seed = None,
    epochs: options.Epochs = None,
    vectors: options.Vectors = None,
    assignments: options.Set = None,
    overwrite: options.Overwrite = False,
    resume: Resume = False,
    text: options.Text = None,
    text_pair: options.TextPair = None,
    label: options.Label = None,
    multi_label: options.MultiLabel = False,
    label_separator: options.LabelSeparator = ",",
    encoding: options.Encoding = None,
) -> None:
    """Train a small model on a large one's soft labels."""
    settings = options.parse_settings(
        assignments, seed=seed, epochs=epochs, vectors=vectors, max_size=max_size
    )
    from export.runners import load
    from zoo.training import distillation

    check_names(settings, "unlabelled")
    predictor = load(teacher)
    multi_label = multi_label or predictor.info.multi_label
    distillation.distill(
        predictor,
        data,
        model,
        unlabelled=unlabelled,
        out=out,
        overwrite=overwrite,
        resume=resume,
        test=test,
        **options.reading(
            text, text_pair, label, multi_label, label_separator, encoding
        ),
        **settings,
    )
    print_run(out)
