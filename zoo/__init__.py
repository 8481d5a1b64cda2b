"""Text classifiers in Keras."""
