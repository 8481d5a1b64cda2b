"""Arguments that several commands share, and their parsing."""

import ast
from pathlib import Path
from typing import Annotated, Any

import typer

from zoo.errors import UserError


def _reading(help_text: str, metavar: str | None = "COL") -> Any:
    return typer.Option(help=help_text, metavar=metavar, rich_help_panel="Reading data")


Model = Annotated[
    Path, typer.Argument(help="A model.keras, a SavedModel folder or a .tflite.")
]
Text = Annotated[
    list[str] | None, _reading("A text column, by name or number; repeat to join.")
]
TextPair = Annotated[str | None, _reading("The column of a second input.")]
Label = Annotated[str | None, _reading("The label column, by name or number.")]
MultiLabel = Annotated[
    bool,
    typer.Option(
        "--multi-label",
        help="A text may have any number of labels.",
        rich_help_panel="Reading data",
    ),
]
LabelSeparator = Annotated[
    str, _reading("What stands between a cell's labels.", "TEXT")
]
Encoding = Annotated[str | None, _reading("The encoding, if not UTF-8.", "NAME")]

Out = Annotated[Path, typer.Option(help="The folder to write to.", metavar="DIR")]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace a model that is already there.")
]
Seed = Annotated[int | None, typer.Option(help="The same seed gives the same model.")]
Epochs = Annotated[int | None, typer.Option(help="The most passes over the data.")]
Test = Annotated[
    str | None, typer.Option(help="Labelled texts to score.", metavar="DATA")
]
Vectors = Annotated[
    Path | None, typer.Option(help="A word2vec or GloVe file.", metavar="FILE")
]
MaxSize = Annotated[
    str | None, typer.Option(help="The largest .tflite, such as 1MB.", metavar="SIZE")
]
Set = Annotated[
    list[str] | None,
    typer.Option(
        "--set", help="Any setting; `zoo list MODEL` shows them.", metavar="KEY=VALUE"
    ),
]

_WORDS = {"true": True, "false": False, "none": None, "null": None}


def reading(
    text: list[str] | None,
    text_pair: str | None,
    label: str | None,
    multi_label: bool,
    label_separator: str,
    encoding: str | None,
) -> dict[str, Any]:
    """The options for reading data, as the keywords of `ReadOptions` and `train`."""
    return {
        "text": text or (),
        "text_pair": text_pair,
        "label": label,
        "multi_label": multi_label,
        "label_separator": label_separator,
        "encoding": encoding,
    }


def _parse_value(text: str) -> Any:
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    try:
        return ast.literal_eval(text)
    except ValueError, SyntaxError:
        return text


def parse_settings(assignments: list[str] | None, **flags: Any) -> dict[str, Any]:
    """Settings from `--set KEY=VALUE`, and from the flags that were given."""
    settings = {}
    for assignment in assignments or []:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise UserError(f"--set takes KEY=VALUE, not {assignment!r}.")
        settings[name.strip().replace("-", "_")] = _parse_value(value.strip())
    return settings | {name: v for name, v in flags.items() if v is not None}
