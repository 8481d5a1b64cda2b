"""A text cut into pieces, each shaded by its weight, for a page or a terminal."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from zoo.evaluation.explanation import Span, Word
from zoo.models.architecture import Attention

# Fainter shades than this would only tint the whole text.
_FAINTEST = 0.06


class Piece(NamedTuple):
    """Some text, its weight, and that weight from -1 to 1 beside the strongest."""

    text: str
    weight: float = 0.0
    shade: float = 0.0


def _pieces(
    text: str, weighted: Iterable[tuple[Span, float]], strongest: float
) -> list[Piece]:
    pieces, done = [], 0
    for (start, end), weight in sorted(weighted):
        # Two words can come from one character, as from a ligature.
        start = max(start, done)
        if abs(weight) > _FAINTEST * strongest and start < end:
            shaded = Piece(text[start:end], weight, weight / strongest)
            pieces += [Piece(text[done:start]), shaded]
            done = end
    return [piece for piece in [*pieces, Piece(text[done:])] if piece.text]


def shade_words(texts: Sequence[str], words: Sequence[Word]) -> list[list[Piece]]:
    """Each input's pieces, on one scale. A word's occurrences share its weight."""
    weighted: list[list[tuple[Span, float]]] = [[] for _ in texts]
    for word in words:
        weighted[word.input] += [(s, word.weight / len(word.spans)) for s in word.spans]
    strongest = max((abs(w) for part in weighted for _, w in part), default=0.0)
    return [_pieces(*pair, strongest) for pair in zip(texts, weighted, strict=True)]


def shade_attention(text: str, view: Attention) -> list[Piece]:
    """The pieces of one view of a model's attention."""
    weighted = zip(view.spans, view.weights, strict=True)
    return _pieces(text, weighted, max(view.weights, default=0.0))


def excerpt(pieces: Sequence[Piece], length: int) -> list[Piece]:
    """About `length` characters around the piece most in favour; cuts show as `…`."""
    sizes = [len(piece.text) for piece in pieces]
    if sum(sizes) <= length:
        return list(pieces)
    peak = max(range(len(pieces)), key=lambda i: pieces[i].shade)
    before = max(length - sizes[peak], 0) // 2
    first = min(max(sum(sizes[:peak]) - before, 0), sum(sizes) - length)
    kept, offset = [], first
    for piece in pieces:
        if text := piece.text[max(offset, 0) : max(offset + length, 0)]:
            kept.append(piece._replace(text=text))
        offset -= len(piece.text)
    return [Piece("…")] * (first > 0) + kept + [Piece("…")] * (offset + length < 0)
