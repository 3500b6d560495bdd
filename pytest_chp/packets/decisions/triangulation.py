"""An adversary's pass over one claim, as a case of its own."""

from collections.abc import Container
from itertools import count

from msgspec.structs import replace

from pytest_chp.core.errors import SetupError
from pytest_chp.packets.consensus.statuses import Status
from pytest_chp.packets.decisions.decision import Decision, joined
from pytest_chp.packets.decisions.inputs import Dossier, Proposal, Review
from pytest_chp.packets.decisions.locking import apply_floor
from pytest_chp.packets.decisions.opening import open_case, send_first_packet


def record_triangulation(checked: Decision, claim: str, review: Review, taken: Container[str]) -> Decision:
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


def _proposal(checked: Decision, claim: str, review: Review) -> Proposal:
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
