"""Classify with a keras-text-zoo .tflite, needing only ai-edge-litert and NumPy.

python classify.py model.tflite TEXT [TEXT_PAIR]
"""

import json
import sys

import numpy as np
from ai_edge_litert.interpreter import Interpreter

FORMAT_VERSION = 1


class Classifier:
    """One model. Not thread-safe: make one for each thread."""

    def __init__(self, path: str) -> None:
        interpreter = Interpreter(path)
        description = interpreter.get_signature_runner("zoo_info")()["json"]
        self.info = json.loads(description.tobytes())
        if self.info["format_version"] > FORMAT_VERSION:
            raise ValueError(f"The format of {path} is newer than this client.")
        self._serve = interpreter.get_signature_runner("serving_default")

    def scores(self, *texts: str) -> np.ndarray:
        """A probability for each label, from a text for each of the model's inputs."""
        names, size = self.info["inputs"], self.info["max_bytes"]
        if len(texts) != len(names):
            raise ValueError(f"This model takes: {', '.join(names)}.")
        encoded = (text.encode("utf-8", "ignore")[:size] for text in texts)
        buffers = (np.frombuffer(data.ljust(size, b"\0"), "uint8") for data in encoded)
        return self._serve(**dict(zip(names, buffers, strict=True)))["probabilities"][0]

    def decide(self, scores: np.ndarray) -> list[str]:
        """The best label, or if multi-label, each that reaches its threshold."""
        labels = self.info["labels"]
        if self.info["multi_label"]:
            applies = scores >= np.array(self.info["thresholds"], "float32")
            return [labels[index] for index in np.flatnonzero(applies)]
        return [labels[scores.argmax()]]


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    classifier = Classifier(sys.argv[1])
    scores = classifier.scores(*sys.argv[2:])
    by_label = dict(zip(classifier.info["labels"], scores.tolist(), strict=True))
    result = {"labels": classifier.decide(scores), "scores": by_label}
    sys.stdout.write(json.dumps(result) + "\n")
