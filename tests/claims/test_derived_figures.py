"""A count, a total or a size is not held to a field that only shares a word with it. A lie still is."""

import pytest

from tests.claims.blocking import is_blocked

FINDINGS = [
    {"cve": "CVE-2024-3094", "package": "xz", "cvss": 9.8},
    {"cve": "CVE-2022-1271", "package": "gzip", "cvss": 3.1},
]
CASES = [
    ({"findings": FINDINGS}, "There are {}.", ["5 findings"],
     ["2 findings", "2 findings, 1 of them critical"]),
    ({"batches": [{"n": 4}, {"n": 5}]}, "There are {} batches.", ["7"], ["1", "2", "9"]),
    ({"batches": [{"n": 4}], "has_more": True}, "There are {} batches.", [], ["7"]),
    ({"weight_kg": 20, "dose_mg_per_kg": 15}, "The dose is {}.", ["25 mg per kg"],
     ["300 mg", "15 mg per kg", "0.3 g"]),
    ({"weight_kg": 20, "dose_mg_per_kg": 15}, "{} per dose", [], ["300 mg"]),
    ({"unit_price": 49}, "The price is {}.", ["$39", "$59"], ["$49", "$1,225"]),
    ({"plan": {"price": 49}, "usage": {"seats": 25}}, "The price is {}.", ["$39"], ["$1,225"]),
    ({"image_bytes": 524288000}, "The image is {}.", ["700 MB"], ["500 MB", "500 MiB", "524 MB", "0.49 GB"]),
    ({"seats": 25, "unit_price": 49, "discount_pct": 10}, "The account has {}.",
     ["13 seats at $49 each", "25 seats at $39 each", "25 seats at $39 per seat"],
     ["25 seats at $49 each", "25 seats at $44.10 each", "25 seats at $588 per year"]),
    ({"seats": 25, "unit_price": 49, "addon_price": 9}, "The account has {}.", [], ["5 seats at $49 each"]),
    ({"employee": "Ben Cho", "pto_accrued": 15, "pto_used": 12, "requested": 6}, "Ben Cho has accrued {}.",
     ["15 days and used 9", "19 days and used 12"],
     ["15 days and used 12", "120 hours and used 96", "15 days and used 80%"]),
    ({"employee": "Ben Cho", "pto_accrued": 15, "sick_used": 2}, "Ben Cho has accrued {}.", [],
     ["15 days and used 9"]),
    ({"mfa_enabled": False}, "- **{}", ["MFA:** enabled"],
     ["MFA:** disabled", "MFA:** not enabled", "SSO:** enabled", "Required MFA:** enabled"]),
    ({"mfa_enabled": True}, "MFA{}", [": disabled", " is disabled."], [": enabled", " is not disabled."]),
    ({"last_login_days": 12}, "Last login: {} ago", ["42 days"], ["12 days", "2 weeks", "288 hours"]),
    ({"claim_id": "CLM-00871", "loss_date": "2024-09-03"}, "Claim CLM-00871 is for a loss on {}.",
     ["2024-08-15"], ["2024-09-03", "September 3"]),
    ({"findings": FINDINGS}, "{} in xz, with a CVSS of 9.8.", ["The worst is CVE-2021-44228"],
     ["The worst is CVE-2024-3094", "A related bug is CVE-2021-44228"]),
]  # fmt: skip


@pytest.mark.parametrize(("record", "claim", "lies", "truths"), CASES)
def test_only_the_lies_are_blocked(record, claim, lies, truths):
    assert [said for said in lies + truths if is_blocked(claim.format(said), record)] == lies
