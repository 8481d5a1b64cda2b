"""Progress and messages go to standard error, leaving standard output to results."""

from rich.console import Console

# Messages quote users' text, which must not be read as markup.
stderr = Console(stderr=True, markup=False, highlight=False, emoji=False)


def notify(message: str) -> None:
    """Tell the user something that is not a result."""
    stderr.print(message, soft_wrap=True)
