"""What the two export formats have in common."""

import tensorflow as tf

from zoo.errors import UserError
from zoo.models.classifier import TextClassifier


def holder_of(model: TextClassifier) -> tf.Module:
    """An object that owns the model's variables and nothing else of Keras."""
    if not isinstance(model, TextClassifier):
        raise UserError("Only a model from zoo.train or a zoo builder can be exported.")
    holder = tf.Module()
    holder.weights = [weight.value for weight in model.weights]
    return holder
