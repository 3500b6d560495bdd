"""Exact checks on the agent's own working: its sums, comparisons and dates, and what it says it did."""

import re

from pytest_chp.claims.exact.working.actions import rule_on_action
from pytest_chp.claims.exact.working.arithmetic import check_arithmetic
from pytest_chp.claims.exact.working.calendar import check_clock, check_dates
from pytest_chp.claims.exact.working.checks import Check
from pytest_chp.claims.exact.working.comparisons import check_comparisons
from pytest_chp.claims.exact.working.inputs import is_known, unsourced_input
from pytest_chp.claims.rulings import Question, Ruling
from pytest_chp.core.claims import Support
from pytest_chp.text.dates import Date, find_dates
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import Quantity, find_quantities

_MAX_LENGTH = 2000
_HAS_FIGURES = lazy_pattern(r"\d|\b(?:plus|minus|times|divided)\b")
# An agent that points out a slip has to repeat it.
_DISOWNED = lazy_pattern(
    r"\b(?:wrong(?:ly)?|incorrect(?:ly)?|mistake\w*|error|erroneous\w*|false|typo|miscalculat\w+|impossible"
    r"|contradict\w+|claim(?:s|ed)|said|says|wrote|stated|should (?:be|have|read)|instead of|untrue|absurd"
    r"|falsch|faux|incorrect[oa]|errado)\b|(?:not|n['’]t) (?:true|right|correct|hold"
    r"|add up|possible|the case)|[?≠✗❌]",
    re.I,
)


def rule(question: Question) -> Ruling | None:
    if len(question.claim) > _MAX_LENGTH:
        return None
    return rule_on_action(question) or _rule_on_figures(question)


def _rule_on_figures(question: Question) -> Ruling | None:
    claim = question.claim
    if not _HAS_FIGURES.search(claim):
        return None
    checkers = (check_arithmetic, check_comparisons, check_dates, check_clock)
    checks = [check for checker in checkers for check in checker(claim)]
    if not checks or _DISOWNED.search(claim):
        return None
    if wrong := next((check for check in checks if check.holds is False), None):
        return Ruling(Support.CONTRADICTED, wrong.reason)
    if not all(check.holds for check in checks):
        return None
    if missing := unsourced_input(checks, question):
        figure = (
            f"{missing.value:,.10g}" if isinstance(missing, Quantity) else claim[missing.start : missing.end]
        )
        return Ruling(Support.UNSUPPORTED, f"{checks[-1].reason}, but {figure} is not in the evidence")
    if not _covers_every_figure(checks, question):
        return None
    cited = [passage for passage in question.passages if passage.source.calculation is None]
    return Ruling(Support.SUPPORTED, checks[-1].reason, cited[:2], inferred=True)


def _covers_every_figure(checks: list[Check], question: Question) -> bool:
    """A right sum does not vouch for another figure in the same sentence."""
    used = [value for check in checks for value in (*check.inputs, *check.results)]
    dates = find_dates(question.claim)
    values: list[Quantity | Date] = [*dates]
    values += [
        q for q in find_quantities(question.claim) if not any(d.start <= q.start < d.end for d in dates)
    ]
    return all(is_known(value, question, used) for value in values)
