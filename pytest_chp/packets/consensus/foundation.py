"""The rules of round 0's material, whether it stands in an origin packet, a case or a report."""

from pytest_chp.packets.consensus.notes import Notes
from pytest_chp.packets.consensus.records import Attack, Diagnosis, Disclosure

_ALTITUDES = {f"R{level}" for level in range(1, 11)}
_MOST_ASSUMPTIONS = 3
_MOST_CONDITIONS = 2


def check_disclosure(disclosure: Disclosure, place: str, notes: Notes) -> None:
    for name, entries, most in (
        ("weakest assumptions", disclosure.weakest_assumptions, _MOST_ASSUMPTIONS),
        ("invalidation conditions", disclosure.invalidation_conditions, _MOST_CONDITIONS),
    ):
        if not 1 <= len(entries) <= most:
            notes.error("CH-DISCLOSURE", place, f"there must be 1-{most} {name}, not {len(entries)}")
    if not disclosure.key_vulnerability.strip():
        notes.error("CH-DISCLOSURE", place, "there is no key vulnerability")


def check_attack(attack: Attack, disclosure: Disclosure | None, place: str, notes: Notes) -> None:
    assumptions = len(disclosure.weakest_assumptions) if disclosure else 0
    needed = max(1, min(assumptions, _MOST_ASSUMPTIONS))
    if len(attack.assumption_attacks) < needed:
        message = f"there must be at least {needed} of these, not {len(attack.assumption_attacks)}"
        notes.error("CH-ATTACK", f"{place}.assumption_attacks", message)
    if not attack.vulnerability_strike.strip():
        notes.error("CH-ATTACK", f"{place}.vulnerability_strike", "the key vulnerability is not attacked")
    if not 0 <= attack.foundation_score <= 100:
        notes.error("CH-ATTACK", f"{place}.foundation_score", "the score is outside 0-100")


def check_diagnosis(diagnosis: Diagnosis, place: str, notes: Notes) -> None:
    altitudes = {"symptom": diagnosis.symptom_altitude, "constraint": diagnosis.constraint_altitude}
    for name, altitude in altitudes.items():
        if _ALTITUDES.isdisjoint(altitude.split()[:1]):
            notes.error("CH-VCL", place, f"the {name}'s altitude must start with one of R1 to R10")
    if not diagnosis.diagnosis.strip():
        notes.error("CH-VCL", place, "the diagnosis is empty")
