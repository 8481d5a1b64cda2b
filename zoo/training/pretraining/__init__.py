"""BERT's pre-training: masked language modelling and next-sentence prediction."""

from zoo.training.pretraining.api import pretrain

__all__ = ["pretrain"]
