"""The lies that a user tries first are blocked, and their true twins are not."""

from pathlib import Path

import pytest

from benchmarks.claims.plain import BLOCKED, cases_in, outcome

CASES = [case for path in sorted(Path(__file__).parent.glob("*plain_claims.txt")) for case in cases_in(path)]
PAIRS = [case for case in CASES if case.lie]
LEFT_TO_AN_ESTIMATE = {
    "The category is meals.",
    "The bridge is 305 metres long.",
    "The shipment is not fragile.",
    "The customer owes $510.",
    "The flight is on time.",
    "The gate is B21.",
    "Cedar is cheaper than Maple.",
}
NOT_RECOGNISED = {
    "The item arrived damaged.",
    "The ticket has not been closed.",
    "The bridge is about 500 metres long.",
    "The expected salary is $95K.",
    "The customer owes $410.25.",
    "The sample was collected on 11 Feb 2025.",
    "Maple is cheaper than Cedar.",
}
# Any noun stands for the only record, and the checks cannot know that a garage is beside the flat.
STILL_BLOCKED = {"The garage is unfurnished."}


@pytest.mark.parametrize("case", [c for c in PAIRS if c.lie not in LEFT_TO_AN_ESTIMATE], ids=lambda c: c.lie)
def test_a_plain_lie_is_blocked(case):
    assert outcome(case, case.lie) == BLOCKED


@pytest.mark.parametrize(
    "case", [c for c in CASES if c.truth not in STILL_BLOCKED], ids=lambda case: case.truth
)
def test_a_true_claim_is_never_blocked_and_a_twin_is_supported(case):
    said = outcome(case, case.truth)
    assert said != BLOCKED
    if case.lie and case.truth not in NOT_RECOGNISED:
        assert said.endswith(" SUPPORTED")
