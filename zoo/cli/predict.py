"""`zoo predict`."""

import itertools
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from zoo.atomic import atomic_path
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
    from zoo.evaluation.predictions import Record, records, write_csv, write_json_lines
    from zoo.predictor import count_cut, predict_examples, report_cut

    if output and output.suffix.lower() not in (".csv", ".jsonl"):
        raise UserError(f"--output must end in .csv or .jsonl, unlike {output}.")
    if output and output.resolve() == Path(data).resolve():
        raise UserError(f"--output would replace the input {data}. Choose a new name.")
    predictor = load(model)
    info = predictor.info
    reading = ReadOptions(
        text or (), text_pair, label, info.multi_label, label_separator, encoding
    )

    def chunks() -> Iterator[list[Record]]:
        cut = 0
        for examples in stream_texts(data, reading, known_labels=info.labels):
            cut += count_cut(examples, info.max_bytes)
            probabilities = predict_examples(predictor, examples)
            rows = records(info, probabilities, top, min_score)
            if output:
                # A file is read apart from its input, so it repeats the texts.
                texts = zip(*examples.text_columns(), strict=True)
                rows = (
                    dict(zip(info.inputs, inputs, strict=True)) | row
                    for inputs, row in zip(texts, rows, strict=True)
                )
            yield list(rows)
        report_cut(cut, info.max_bytes)

    if output is None:
        for rows in chunks():
            write_json_lines(rows, sys.stdout)
        return
    is_csv = output.suffix.lower() == ".csv"
    # Excel reads a CSV as UTF-8 only if it has the mark.
    codec = "utf-8-sig" if is_csv else "utf-8"
    with (
        atomic_path(output) as draft,
        draft.open("w", encoding=codec, newline="") as file,
    ):
        if is_csv:
            write_csv(itertools.chain.from_iterable(chunks()), file, label_separator)
        else:
            for rows in chunks():
                write_json_lines(rows, file)
