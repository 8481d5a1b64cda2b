"""`zoo explain`."""

import dataclasses
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from zoo.cli import options
from zoo.console import notify
from zoo.errors import UserError

if TYPE_CHECKING:
    from zoo.evaluation.explanation import Explanation
    from zoo.evaluation.shading import Piece

_FOR, _AGAINST, _ATTENTION = (70, 140, 240), (245, 130, 40), (170, 120, 245)
_BAR_WIDTH = 20
_EXCERPT_CHARACTERS = 2_000
_ATTENDED_SPANS = 3
# Codes that would command the terminal or reorder the line, or cannot be encoded.
_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def _printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r", " "))


def _shaded(pieces: list["Piece"], colour: tuple[int, ...]) -> Text:
    from zoo.evaluation.shading import excerpt

    line = Text()
    for text, _, shade in excerpt(pieces, _EXCERPT_CHARACTERS):
        full = colour if shade > 0 else _AGAINST
        tint = ",".join(str(round(255 - (255 - c) * abs(shade))) for c in full)
        line.append(_printable(text), f"black on rgb({tint})" if shade else None)
    return line


def _word_table(explanation: "Explanation", top: int) -> Table:
    words = explanation.strongest(top)
    largest = max((abs(word.weight) for word in words), default=0)
    table = Table("word", Column("weight", justify="right"), "", box=None)
    for word in words:
        repeats = f" ×{len(word.spans)}" * (len(word.spans) > 1)
        sign, colour = ("+", _FOR) if word.weight > 0 else ("-", _AGAINST)
        bar = sign * round(_BAR_WIDTH * abs(word.weight) / largest)
        table.add_row(
            _printable(word.text) + repeats + " (pair)" * word.input,
            f"{word.weight:+.2f}",
            Text(bar, "rgb({},{},{})".format(*colour)),
        )
    return table


def _print_explanation(explanation: "Explanation", top: int) -> None:
    from zoo.evaluation.shading import shade_attention, shade_words

    console = Console(markup=False, emoji=False, highlight=False)
    verdict = "" if explanation.label in explanation.given else ", not given"
    label = (_printable(explanation.label), "bold")
    console.print(Text.assemble(label, f"  score {explanation.score:.3f}{verdict}"))
    for pieces in shade_words(explanation.texts, explanation.words):
        console.print(_shaded(pieces, _FOR))
    console.print("", _word_table(explanation, top), "")
    for view in explanation.attention:
        pieces = shade_attention(explanation.texts[0], view)
        console.print(f"Attention: {view.title}", style="bold")
        if console.color_system and not console.no_color:
            console.print(_shaded(pieces, _ATTENTION))
        attended = sorted((p for p in pieces if p.weight), key=lambda p: -p.weight)
        for piece in attended[:_ATTENDED_SPANS]:
            line = f" {piece.weight:.2f}  {_printable(' '.join(piece.text.split()))}"
            console.print(line, no_wrap=True, overflow="ellipsis")
        console.print()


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
) -> Iterator["Explanation"]:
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
    from zoo.evaluation.pages import write_explanations

    request = options.parse_settings(None, text_pair=text_pair, passes=passes)
    shown = []
    for explanation in _explanations(
        load(model), _texts(texts or ["-"]), label, **request
    ):
        if as_json:
            typer.echo(json.dumps(dataclasses.asdict(explanation)))
        else:
            _print_explanation(explanation, top)
        if html:
            shown.append(explanation)
    if html:
        write_explanations(html, shown, top)
        notify(f"Wrote {html}")
