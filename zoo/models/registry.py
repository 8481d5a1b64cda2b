"""Every architecture, by name. Importing this registers their layers with Keras."""

from zoo.errors import UserError
from zoo.models.architecture import Architecture, Attention
from zoo.models.bert import BERT
from zoo.models.classifier import TextClassifier
from zoo.models.dmn import DMN
from zoo.models.fasttext import FASTTEXT
from zoo.models.han import HAN
from zoo.models.rcnn import RCNN
from zoo.models.textcnn import TEXTCNN

ARCHITECTURES: dict[str, Architecture] = {
    "fasttext": FASTTEXT,
    "textcnn": TEXTCNN,
    "rcnn": RCNN,
    "han": HAN,
    "dmn": DMN,
    "bert": BERT,
}


def find_architecture(name: str) -> Architecture:
    """The entry for `name`."""
    if name not in ARCHITECTURES:
        names = ", ".join(ARCHITECTURES)
        raise UserError(f"There is no model named {name!r}. Choose from {names}.")
    return ARCHITECTURES[name]


def attention(model: TextClassifier, text: str, text_pair: str = "") -> list[Attention]:
    """Where in `text` a model looks: HAN's two levels, or each of DMN's passes.

    The list is empty for an architecture with no attention to show.
    """
    read = find_architecture(model.info.architecture).attention
    return read(model, [text, text_pair][: len(model.info.inputs)]) if read else []
