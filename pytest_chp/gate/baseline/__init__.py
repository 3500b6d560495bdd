"""Judging a run against an earlier one."""

from pytest_chp.gate.baseline.comparison import compare, require_comparable
from pytest_chp.gate.baseline.failures import baseline_of, tolerate

__all__ = ["baseline_of", "compare", "require_comparable", "tolerate"]
