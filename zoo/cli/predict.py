"""`zoo predict`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from zoo.cli import options
from zoo.errors import UserError


def predict(
    model: options.Model,
    data: Annotated[
        str, typer.Argument(help="Texts; by default standard input, one a line.")
    ] = "-",
    top: Annotated[
        int | None, typer.Option(min=1, help="Add the K likeliest labels.", metavar="K")
    ] = None,
    min_score: Annotated[
        float | None,
        typer.Option(min=0, max=1, help="Give no label below this score.", metavar="P"),
    ] = None,
    output: Annotated[
        Path | None, typer.Option(help="Write a .csv or .jsonl file.", metavar="FILE")
    ] = None,
    text: options.Text = None,
    text_pair: options.TextPair = None,
    label: options.Label = None,
    label_separator: options.LabelSeparator = ",",
    encoding: options.Encoding = None,
) -> None:
    """Classify texts: one JSON line for each record, in order."""
    from export.runners import load
    from zoo.data.reading import ReadOptions, stream_texts
    from zoo.evaluation.predictions import (
        save_records,
        stream_records,
        write_json_lines,
    )

    if output and output.suffix.lower() not in (".csv", ".jsonl"):
        raise UserError(f"--output must end in .csv or .jsonl, unlike {output}.")
    if output and output.resolve() == Path(data).resolve():
        raise UserError(f"--output would replace the input {data}. Choose a new name.")
    predictor = load(model)
    info = predictor.info
    reading = ReadOptions(
        text or (), text_pair, label, info.multi_label, label_separator, encoding
    )
    texts = stream_texts(data, reading, known_labels=info.labels)
    # A file is read apart from its input, so it repeats the texts.
    blocks = stream_records(predictor, texts, top, min_score, with_texts=bool(output))
    if output:
        save_records(blocks, output, label_separator)
    else:
        write_json_lines(blocks, sys.stdout)
