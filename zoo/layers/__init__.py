"""Layers and tensor helpers that the architectures share."""
