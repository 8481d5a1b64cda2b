"""`zoo export`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from zoo.cli import options
from zoo.cli.scores import summary_line
from zoo.console import notify
from zoo.errors import UserError


def _check_options(
    out: Path, file_format: str | None, is_compressed: bool, golden: Path | None
) -> None:
    if file_format is None and out.suffix != ".tflite":
        raise UserError("Give --format tflite or --format savedmodel.")
    if file_format == "savedmodel" and is_compressed:
        raise UserError("--quantize and --max-size apply only to --format tflite.")
    if out.suffix == ".keras":
        raise UserError(f"{out} is a Keras model's name. Give another --out.")
    if golden and golden.suffix != ".json":
        raise UserError(f"--golden must end in .json, unlike {golden}.")


def export(
    model: Annotated[Path, typer.Argument(help="A model.keras, or its run's folder.")],
    out: Annotated[Path, typer.Option(help="The file or folder to write.")],
    file_format: Annotated[
        Literal["tflite", "savedmodel"] | None,
        typer.Option("--format", help="By default tflite if OUT ends in .tflite."),
    ] = None,
    quantize: Annotated[
        Literal["none", "float16", "int8"] | None,
        typer.Option(
            help="Store a .tflite's weights in fewer bits. By default none, or the "
            "mildest that meets --max-size."
        ),
    ] = None,
    max_size: options.MaxSize = None,
    data: Annotated[
        str | None,
        typer.Option(help="Labelled texts, to score the export beside the model."),
    ] = None,
    golden: Annotated[
        Path | None,
        typer.Option(help="Also write texts with their scores, for an app's tests."),
    ] = None,
    text: options.Text = None,
    text_pair: options.TextPair = None,
    label: options.Label = None,
    multi_label: options.MultiLabel = False,
    label_separator: options.LabelSeparator = ",",
    encoding: options.Encoding = None,
) -> None:
    """Write a .tflite or a SavedModel that takes raw text, and check it."""
    is_compressed = quantize not in (None, "none") or max_size is not None
    _check_options(out, file_format, is_compressed, golden)

    from export.golden import write_golden
    from export.runners import load
    from export.saved_model import to_saved_model
    from export.signatures import exportable
    from export.tflite_writer import write_tflite
    from zoo.data.reading import ReadOptions, read_examples
    from zoo.evaluation.metrics import measure, measure_and_report
    from zoo.predictor import predict_examples

    classifier = exportable(load(model))
    info = classifier.info
    # First, so that a mistake in the data stops the command before it writes.
    if data is not None:
        multi_label = multi_label or info.multi_label
        reading = ReadOptions(
            text or (), text_pair, label, multi_label, label_separator, encoding
        )
        examples = read_examples(data, reading, known_labels=info.labels)
        answers = predict_examples(classifier, examples)
        before = measure_and_report(info, answers, examples)

    if file_format == "savedmodel":
        to_saved_model(classifier, out)
        notify(f"Wrote {out}")
    else:
        _, classifier, quantize = write_tflite(classifier, out, quantize, max_size)
        notify(f"Wrote {out} ({out.stat().st_size / 1e6:.2f} MB)")
    if golden:
        write_golden(classifier, out, golden, quantize or "none")
    if data is not None:
        answers = predict_examples(load(out), examples)
        after = measure(info, answers, examples.labels or [])
        paid = 100 * (before["accuracy"] - after["accuracy"])
        typer.echo(f"Model:  {summary_line(before)}\nExport: {summary_line(after)}")
        typer.echo(f"Accuracy paid: {paid:.2f} points")
