"""TextCNN at Kim's sizes, beside stock Keras and PyTorch."""

from benchmarks.networks import Case, compare

_KIM = {"embedding_dim": 300, "optimizer": "adadelta", "learning_rate": 1.0}


def run() -> str:
    """The table."""
    return compare(Case("textcnn", "mr", 10_662, 50, _KIM, repeats=2))
