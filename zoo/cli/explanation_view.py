"""An explanation as shaded text and bars in a terminal."""

from rich.table import Column, Table
from rich.text import Text

from zoo.cli.terminal import printable, stdout
from zoo.evaluation.explanation import Explanation
from zoo.evaluation.shading import Piece, excerpt, shade_attention, shade_words

_FOR, _AGAINST, _ATTENTION = (70, 140, 240), (245, 130, 40), (170, 120, 245)
_BAR_WIDTH = 20
_EXCERPT_CHARACTERS = 2_000
_ATTENDED_SPANS = 3


def _shaded(pieces: list[Piece], colour: tuple[int, ...]) -> Text:
    line = Text()
    for text, _, shade in excerpt(pieces, _EXCERPT_CHARACTERS):
        full = colour if shade > 0 else _AGAINST
        tint = ",".join(str(round(255 - (255 - c) * abs(shade))) for c in full)
        line.append(printable(text), f"black on rgb({tint})" if shade else None)
    return line


def _word_table(explanation: Explanation, top: int) -> Table:
    words = explanation.strongest(top)
    largest = max((abs(word.weight) for word in words), default=0)
    table = Table("word", Column("weight", justify="right"), "", box=None)
    for word in words:
        repeats = f" ×{len(word.spans)}" * (len(word.spans) > 1)
        sign, colour = ("+", _FOR) if word.weight > 0 else ("-", _AGAINST)
        bar = sign * round(_BAR_WIDTH * abs(word.weight) / largest)
        table.add_row(
            printable(word.text) + repeats + " (pair)" * word.input,
            f"{word.weight:+.2f}",
            Text(bar, "rgb({},{},{})".format(*colour)),
        )
    return table


def print_explanation(explanation: Explanation, top: int) -> None:
    """Print the shaded text, its `top` words, and the model's attention."""
    console = stdout()
    verdict = "" if explanation.label in explanation.given else ", not given"
    label = (printable(explanation.label), "bold")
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
            line = f" {piece.weight:.2f}  {printable(' '.join(piece.text.split()))}"
            console.print(line, no_wrap=True, overflow="ellipsis")
        console.print()
