"""`zoo evaluate`."""

import json
from typing import Annotated

import typer

from zoo.cli import options
from zoo.cli.scores import print_labels, summary_line


def evaluate(
    model: options.Model,
    data: Annotated[str, typer.Argument(help="Labelled texts.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one object.")] = False,
    text: options.Text = None,
    text_pair: options.TextPair = None,
    label: options.Label = None,
    multi_label: options.MultiLabel = False,
    label_separator: options.LabelSeparator = ",",
    encoding: options.Encoding = None,
) -> None:
    """Score a model on labelled texts."""
    from export.runners import load
    from zoo.data.reading import ReadOptions, read_examples
    from zoo.evaluation.metrics import measure_and_report
    from zoo.predictor import predict_examples

    predictor = load(model)
    multi_label = multi_label or predictor.info.multi_label
    reading = ReadOptions(
        text or (), text_pair, label, multi_label, label_separator, encoding
    )
    examples = read_examples(data, reading, known_labels=predictor.info.labels)
    probabilities = predict_examples(predictor, examples)
    metrics = measure_and_report(predictor.info, probabilities, examples)
    if as_json:
        typer.echo(json.dumps(metrics))
    else:
        print_labels(metrics)
        typer.echo(f"\n{summary_line(metrics)}")
