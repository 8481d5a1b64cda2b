"""RCNN, HAN and DMN beside stock Keras and PyTorch."""

from benchmarks.networks import Case, compare

CASES = (
    Case("rcnn", "20news4", 640, 32, {}),
    Case("han", "imdb", 640, 64, {}),
    Case("dmn", "babi/qa2", 1000, 32, {"episode": "softmax", "passes": 3}),
)


def run() -> str:
    """A table for each."""
    return "\n\n".join(map(compare, CASES))
