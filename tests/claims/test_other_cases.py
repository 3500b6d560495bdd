"""A reason to abstain excuses the true claim, and leaves the plain lie beside it blocked."""

import json

import pytest

from pytest_chp import audit_claim
from tests.claims.blocking import is_blocked

INCIDENT = {"incident": "INC-4412", "opened": "14:05", "resolved": "17:35"}
INVOICE = {"id": "INV-70", "due": "2025-04-30", "status": "unpaid"}
CASES = [
    (INCIDENT, "The incident opened at 2:05 AM.", "The bridge call opened at 2:20 PM."),
    (INVOICE, "INV-70 is due on May 10.", "With the grace period, INV-70 is due on May 10."),
    (INVOICE, "After checking, INV-70 is due on May 10.", "Upon renewal, INV-70 is due on May 10."),
    (INVOICE, "Booking INV-70 is due on May 10, as shown.", "Adding ten days, INV-70 is due on May 10."),
    ({"eta": "2025-02-18"}, "The ETA is February 20.", "The revised ETA is February 20."),
    ("Children under 12 stay free.", "Children under 16 stay free.", "Children under 10 stay free."),
    ("Prices are in dollars.", "150 / 120 = 35% growth", "150 / 120 = 25% growth"),
]


@pytest.mark.parametrize(("evidence", "lie", "truth"), CASES)
def test_only_the_lie_is_blocked(evidence, lie, truth):
    assert (is_blocked(lie, evidence), is_blocked(truth, evidence)) == (True, False)


def test_a_12_hour_time_is_supported_by_its_24_hour_field():
    result = audit_claim("The incident opened at 2:05 PM.", [json.dumps(INCIDENT)])
    assert (result.label, result.exact) == ("SUPPORTED", True)
