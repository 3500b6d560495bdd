"""Counterexample search: look through the ranges of a golden for facts that break a relation."""
