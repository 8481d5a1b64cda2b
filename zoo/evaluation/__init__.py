"""Metrics, calibration, explanations and the report."""
