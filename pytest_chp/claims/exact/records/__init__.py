"""Exact checks of a claim against structured evidence: tool results, facts and tables."""

from pytest_chp.claims.exact.records.verdict import rule

__all__ = ["rule"]
