"""Measures `compare_answers` on labelled pairs, and fits its free-text model."""
