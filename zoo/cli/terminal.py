"""Standard output, for results that quote users' text."""

import re

from rich.console import Console

# Codes that would command the terminal or reorder the line, or cannot be encoded.
_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def stdout() -> Console:
    """A console that takes text literally, never as markup."""
    return Console(markup=False, emoji=False, highlight=False)


def printable(text: str) -> str:
    """`text` with U+FFFD for each code that a terminal would act on."""
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r", " "))
