"""Fit and measure the claim audit. See docs/accuracy.md."""
