"""Tell the words that state an answer from the reasoning that leads to it."""

from pytest_chp.interventions.answer_statements.answers import restate
from pytest_chp.interventions.answer_statements.assertions import is_assertion
from pytest_chp.interventions.answer_statements.locate import answer_statement

__all__ = ["answer_statement", "is_assertion", "restate"]
