"""`zoo explain`."""

import dataclasses
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from zoo.cli import options
from zoo.console import notify
from zoo.errors import UserError

if TYPE_CHECKING:
    from zoo.evaluation.explanation import Explanation


def _texts(arguments: list[str]) -> Iterator[str]:
    from zoo.data.reading import stream_texts

    for text in arguments:
        if text == "-":
            yield from (line for chunk in stream_texts("-") for line in chunk.texts)
            continue
        if re.fullmatch(r"\S+\.(txt|csv|tsv|jsonl?|xlsx)", text):
            notify("Explaining that name as a text. For a file's lines, use < FILE.")
        yield text


def _explanations(
    model: Any, texts: Iterable[str], label: str | None, **request: Any
) -> Iterator[Explanation]:
    """One for `label`; without it, one for each label that a text is given."""
    from zoo.evaluation.explanation import explain

    for text in texts:
        yield (first := explain(model, text, label=label, **request))
        for other in first.given if label is None else ():
            if other != first.label:
                yield explain(model, text, label=other, **request)


def explain(
    model: Annotated[Path, typer.Argument(help="A model.keras, or a run's folder.")],
    texts: Annotated[
        list[str] | None,
        typer.Argument(help="Texts; by default standard input, one a line."),
    ] = None,
    text_pair: Annotated[
        str | None, typer.Option(help="The second input, for pairs.", metavar="TEXT")
    ] = None,
    label: Annotated[
        str | None,
        typer.Option(help="Explain this label, not the model's.", metavar="NAME"),
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="List K words.", metavar="K")] = 10,
    passes: Annotated[
        int | None,
        typer.Option(help="The most variants of a text to score.", metavar="N"),
    ] = None,
    html: Annotated[
        Path | None, typer.Option(help="Also write a page.", metavar="FILE.html")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print one JSON line an explanation.")
    ] = False,
) -> None:
    """Show which words drove a decision, and where HAN and DMN looked."""
    if html and html.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"--html must end in .html, unlike {html}.")
    from export.runners import load
    from zoo.cli.explanation_view import print_explanation
    from zoo.evaluation.pages import write_explanations

    request = options.parse_settings(None, text_pair=text_pair, passes=passes)
    shown = []
    for explanation in _explanations(
        load(model), _texts(texts or ["-"]), label, **request
    ):
        if as_json:
            typer.echo(json.dumps(dataclasses.asdict(explanation)))
        else:
            print_explanation(explanation, top)
        if html:
            shown.append(explanation)
    if html:
        write_explanations(html, shown, top)
        notify(f"Wrote {html}")
