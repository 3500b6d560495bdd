"""Finance calculations whose decision follows from the reasoning that is read back."""

from evals.pipeline.finance.analysis import Analysis, analyse, calculate
from evals.pipeline.finance.kinds import KINDS

__all__ = ["KINDS", "Analysis", "analyse", "calculate"]
