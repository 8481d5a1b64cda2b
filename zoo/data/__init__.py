"""Labelled text, from users' files and the papers' data sets."""
