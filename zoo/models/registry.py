"""Every architecture, by name. Importing this registers their layers with Keras."""

from zoo.errors import UserError
from zoo.models.architecture import Architecture
from zoo.models.fasttext import FASTTEXT
from zoo.models.textcnn import TEXTCNN

ARCHITECTURES: dict[str, Architecture] = {
    "fasttext": FASTTEXT,
    "textcnn": TEXTCNN,
}


def find_architecture(name: str) -> Architecture:
    """The entry for `name`."""
    if name not in ARCHITECTURES:
        names = ", ".join(ARCHITECTURES)
        raise UserError(f"There is no model named {name!r}. Choose from {names}.")
    return ARCHITECTURES[name]
