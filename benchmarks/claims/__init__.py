"""Fit and measure the claim audit. See docs/measurements.md."""
