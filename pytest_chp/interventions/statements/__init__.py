"""Tell the words that state an answer from the reasoning that leads to it."""

from pytest_chp.interventions.statements.answers import restate
from pytest_chp.interventions.statements.assertions import is_assertion
from pytest_chp.interventions.statements.locate import answer_statement

__all__ = ["answer_statement", "is_assertion", "restate"]
