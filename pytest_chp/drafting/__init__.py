"""Drafting goldens from logged conversations."""
