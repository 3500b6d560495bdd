"""Measures the grading of answers on labelled pairs, and fits the estimate of `compare_answers`."""
