"""`zoo export`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from zoo.console import notify
from zoo.errors import UserError


def export(
    model: Annotated[Path, typer.Argument(help="A model.keras, or its run's folder.")],
    out: Annotated[Path, typer.Option(help="The file or folder to write.")],
    file_format: Annotated[
        Literal["tflite", "savedmodel"] | None,
        typer.Option("--format", help="By default tflite if OUT ends in .tflite."),
    ] = None,
    quantize: Annotated[
        Literal["none", "float16", "int8"],
        typer.Option(help="Store a .tflite's weights in fewer bits."),
    ] = "none",
    golden: Annotated[
        Path | None,
        typer.Option(help="Also write texts with their scores, for an app's tests."),
    ] = None,
) -> None:
    """Write a .tflite or a SavedModel that takes raw text, and check it."""
    import export as writers

    if file_format is None and out.suffix != ".tflite":
        raise UserError("Give --format tflite or --format savedmodel.")
    if file_format == "savedmodel" and quantize != "none":
        raise UserError("--quantize applies only to --format tflite.")
    if out.suffix == ".keras":
        raise UserError(f"{out} is a Keras model's name. Give another --out.")
    if golden and golden.suffix != ".json":
        raise UserError(f"--golden must end in .json, unlike {golden}.")
    classifier = writers.load(model)
    if file_format == "savedmodel":
        writers.to_saved_model(classifier, out)
        notify(f"Wrote {out}")
    else:
        writers.to_tflite(classifier, out, quantize)
        notify(f"Wrote {out} ({out.stat().st_size / 1e6:.2f} MB)")
    if golden:
        from export.golden import write_golden

        write_golden(classifier, out, golden, quantize)  # type: ignore[arg-type]
