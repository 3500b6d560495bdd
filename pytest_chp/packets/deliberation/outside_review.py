"""What outsiders do to a case: a third party's validation, the only way to a lock, and an adversary's pass.

The accuracy floor can withhold a lock after either.
"""

from collections.abc import Container
from itertools import count

import msgspec
from msgspec.structs import replace

from pytest_chp.core.errors import SetupError, suggest
from pytest_chp.packets.consensus import records
from pytest_chp.packets.consensus.lock_rules import DEFAULT_FLOOR, FINANCE_DOMAINS, floor_misses
from pytest_chp.packets.consensus.vocabulary import FINAL, Status
from pytest_chp.packets.deliberation.inputs import Dossier, Proposal, Review, Validation
from pytest_chp.packets.deliberation.opening import open_case, send_first_packet
from pytest_chp.packets.deliberation.rounds import agreed_items
from pytest_chp.packets.deliberation.state import Deliberation, joined


def record_validation(deliberation: Deliberation, validation: Validation) -> None:
    case, item = deliberation.case, validation.item
    if case.status is not Status.PROVISIONAL_LOCK:
        problem = f"{deliberation.id!r} is {case.status}, and only a PROVISIONAL_LOCK can be validated"
        raise SetupError(problem, "Receive a reply in which the partner agrees first.")
    if (agreed := agreed_items(case)) and item not in agreed:
        raise SetupError(f"the partner has not agreed to {item!r}", suggest(item, agreed))
    parties = (case.origin_system, case.origin_model, case.partner_system, case.partner_model)
    if _bare(validation.validator) in map(_bare, parties):
        problem = f"{validation.validator!r} is a party to this decision"
        raise SetupError(problem, "Have someone else validate it.")
    case.third_party_log.append(records.Validation(**msgspec.structs.asdict(validation)))
    if validation.result == "CONFIRM":
        case.status = Status.LOCKED
        case.locked_decisions = joined(case.locked_decisions, [item])
        apply_floor(deliberation)
    else:
        case.status = Status.EXPLORING
        case.locked_decisions = [locked for locked in case.locked_decisions if locked != item]
        case.flip_criteria = joined(case.flip_criteria, [f"Validation rejected: {item}"])


def apply_floor(deliberation: Deliberation) -> None:
    case, floor = deliberation.case, deliberation.working.accuracy_floor
    if floor is None and case.domain in FINANCE_DOMAINS:
        floor = DEFAULT_FLOOR
    if floor is None or case.status in FINAL:
        return
    if misses := floor_misses(case, floor):
        case.status = Status.REQUIRES_HUMAN_VERIFICATION
        deliberation.working.reason = f"it misses the accuracy floor, with {' and '.join(misses)}"


def _bare(name: str) -> str:
    """A model is the same party with or without its provider."""
    return name.rpartition("/")[2].strip().casefold()


def record_triangulation(
    checked: Deliberation, claim: str, review: Review, taken: Container[str]
) -> Deliberation:
    """Returns the new case. `taken` are the ids in use."""
    proposal = _proposal(checked, claim, review)
    ids = (f"triangulation-{checked.id}-{number}" for number in count(1))
    own = open_case(replace(proposal, decision_id=next(id for id in ids if id not in taken)), ())
    if own.status == Status.HALT:
        remedy = "Nothing was changed. Choose an adversary of the origin's tier, and a case that passed R0."
        raise SetupError(f"the triangulation halts: {own.reason}", remedy)
    findings = review.findings
    if own.status == Status.REFRAME_REQUIRED:
        findings = [*findings, f"{claim} ({own.reason})"]
    else:
        send_first_packet(own)
    own.case.blind_spots = joined(findings)
    checked.case.blind_spots = joined(checked.case.blind_spots, findings)
    apply_floor(checked)
    return own


def _proposal(checked: Deliberation, claim: str, review: Review) -> Proposal:
    case, tiers = checked.case, checked.working.tiers
    if review.adversary is None:
        raise SetupError("the review has no `adversary`", "Name the person or the model that wrote it.")
    known = case.dossier
    if known is None:
        raise SetupError(
            f"{case.decision_id!r} has no dossier to test a claim against", "Choose another case."
        )
    return Proposal(
        title=f"Triangulation: {claim}",
        domain="finance_adversary",
        owner=case.owner,
        solvable=True,
        high_stakes=True,
        origin_system=case.origin_system,
        origin_model=case.origin_model,
        partner_system="Adversary",
        partner_model=review.adversary,
        origin_tier=tiers.get(case.origin_model),
        partner_tier=tiers.get(review.adversary),
        dossier=Dossier(
            claim,
            known.goal_state,
            known.current_state,
            constraints=known.constraints,
            unknowns=known.unknowns,
            scope=[review.vcl_diagnosis.item],
        ),
        foundation_disclosure=review.foundation_disclosure,
        foundation_attack=review.foundation_attack,
        devils_advocate=review.devils_advocate,
        vcl_diagnoses=[review.vcl_diagnosis],
    )
