"""Working through `[texts, labels]` scores in blocks, however many labels there are."""

_MOST_SCORES = 1 << 22


def row_blocks(texts: int, labels: int) -> list[slice]:
    """Consecutive runs of rows, each of a few million scores at most."""
    size = max(_MOST_SCORES // labels, 1)
    return [slice(row, min(row + size, texts)) for row in range(0, texts, size)]
