"""What the two export formats have in common."""

import tensorflow as tf

from zoo.errors import UserError
from zoo.models.classifier import TextClassifier


def exportable(model: object) -> TextClassifier:
    """`model`, unless it is another kind of Keras model, or already an export."""
    if not isinstance(model, TextClassifier):
        raise UserError(
            "Only a model from zoo.train or a zoo builder, or its model.keras, can be "
            "exported."
        )
    return model


def holder_of(model: TextClassifier) -> tf.Module:
    """An object that owns the model's variables and nothing else of Keras."""
    holder = tf.Module()
    holder.weights = [weight.value for weight in model.weights]
    return holder
