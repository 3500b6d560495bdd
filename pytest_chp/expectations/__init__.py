"""Checking a run against what its golden expects."""
