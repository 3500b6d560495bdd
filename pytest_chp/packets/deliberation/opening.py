"""From a proposal to a case: context, parity, R0, foundation and the first devil's advocate."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

import msgspec

from pytest_chp.core.errors import SetupError
from pytest_chp.packets.consensus import records
from pytest_chp.packets.consensus.case_rules import failed_r0_tests
from pytest_chp.packets.consensus.envelope import ADDRESS
from pytest_chp.packets.consensus.records import ContextCheck
from pytest_chp.packets.consensus.vocabulary import FOUNDATION_PASS, Delta, Status, parity, tier_of
from pytest_chp.packets.deliberation.inputs import Attack, Diagnosis, Disclosure, Proposal
from pytest_chp.packets.deliberation.origin_text import origin_packet
from pytest_chp.packets.deliberation.registry import Stored
from pytest_chp.packets.deliberation.rounds import add_devils_advocate, snapshot
from pytest_chp.packets.deliberation.state import Deliberation, Working

MOST_DIAGNOSES = 5
_R0_NEEDS = {
    "Scoped": "the dossier's `scope` is empty",
    "Valid": "the dossier's `current_state` is empty",
    "Worth_it": "it is not `high_stakes`, nor a capital_allocation or board_decision",
}

SHARED_KEYWORDS = 3
_COMMON = {"with", "this", "that", "from", "into", "should", "would", "could", "team", "quarter"}


def screen(proposal: Proposal, earlier: Iterable[Stored]) -> Deliberation:
    """The three gates that need nobody's judgement. The status is HALT if one fails."""
    if proposal.partner_model is None:
        raise _missing("partner_model")
    origin, partner = proposal.origin_model, proposal.partner_model
    stated = ((origin, proposal.origin_tier), (partner, proposal.partner_tier))
    tiers = {model: tier for model, tier in stated if tier}
    delta = parity(origin, partner, tiers)
    gap = f"{origin} has the tier {tier_of(origin, tiers)}, and {partner} has {tier_of(partner, tiers)}"
    context = _check_context(proposal, earlier)
    dossier = msgspec.convert(proposal.dossier, records.Dossier, from_attributes=True)
    dossier.prior_decisions = [*dossier.prior_decisions, *context.related_locks]
    case = records.Case(
        proposal.decision_id or "-".join(re.findall(r"\w+", proposal.title.lower())) or "decision",
        proposal.title,
        proposal.domain,
        datetime.now(UTC).isoformat(),
        proposal.owner,
        high_stakes=proposal.high_stakes,
        origin_system=proposal.origin_system,
        origin_model=origin,
        partner_system=proposal.partner_system,
        partner_model=partner,
        context_check=context,
        model_parity=records.ModelParity(origin, partner, delta, gap if delta is Delta.MINOR else None),
        dossier=dossier,
        blind_spots=list(proposal.blind_spots),
    )
    halts = [f"R0 {test}: {_R0_NEEDS[test]}" for test in failed_r0_tests(case)]
    if not proposal.solvable:
        halts.insert(0, "R0 Solvable: `solvable` is false")
    if delta is Delta.SIGNIFICANT:
        halts.insert(0, f"parity: {gap}")
    if context.action == "HALT_DUPLICATE":
        halts.insert(0, "duplicate: a related case has this title, so this one is not stored")
    if reason := "; ".join(halts):
        case.status = Status.HALT
    elif not (dossier.goal_state or dossier.constraints):
        raise SetupError("the dossier is too thin", "Fill in its `goal_state` or its `constraints`.")
    working = Working(
        reason=reason,
        tiers=tiers,
        accuracy_floor=proposal.accuracy_floor,
        foundation_disclosure=proposal.foundation_disclosure,
    )
    return Deliberation(case, working)


def open_case(proposal: Proposal, earlier: Iterable[Stored]) -> Deliberation:
    deliberation = screen(proposal, earlier)
    case, attack = deliberation.case, proposal.foundation_attack
    if case.status is Status.HALT:
        return deliberation
    if attack is None:
        raise _missing("foundation_attack")
    require_thorough(attack, proposal.foundation_disclosure)
    assert case.dossier
    deliberation.working.foundation_attack = attack
    case.foundation_score = case.dossier.foundation_score = attack.foundation_score
    if attack.foundation_score < FOUNDATION_PASS:
        case.status = Status.REFRAME_REQUIRED
        score = f"the foundation scored {attack.foundation_score}, under {FOUNDATION_PASS}"
        deliberation.working.reason = f"{score}: {attack.attack_summary}"
        return deliberation
    if proposal.vcl_diagnoses is None:
        raise _missing("vcl_diagnoses")
    if proposal.devils_advocate is None:
        raise _missing("devils_advocate")
    require_one_each(proposal.vcl_diagnoses, case.dossier.scope)
    case.vcl_diagnoses = msgspec.convert(
        proposal.vcl_diagnoses, list[records.Diagnosis], from_attributes=True
    )
    add_devils_advocate(case, proposal.devils_advocate, 0)
    return deliberation


def send_first_packet(deliberation: Deliberation) -> None:
    """The snapshot names the packet's id, so the two are written together."""
    deliberation.working.waiting_packet = origin_packet(deliberation, 0)
    address = re.search(ADDRESS, deliberation.packet)
    assert address
    deliberation.case.state_snapshots = [snapshot(deliberation.case, 0, f"{address[0]} ORIGIN_SENT")]


def require_thorough(attack: Attack, disclosure: Disclosure) -> None:
    attacks, assumptions = len(attack.assumption_attacks), len(disclosure.weakest_assumptions)
    if attacks < assumptions:
        problem = f"there are {attacks} assumption_attacks for {assumptions} weakest_assumptions"
        raise SetupError(problem, "Attack each assumption.")


def require_one_each(diagnoses: Sequence[Diagnosis], scope: Sequence[str]) -> None:
    wanted = sorted(scope[:MOST_DIAGNOSES])
    if sorted(diagnosis.item for diagnosis in diagnoses) != wanted:
        raise SetupError(f"the items of vcl_diagnoses must be {wanted}", "Diagnose each scope item once.")


def _missing(field: str) -> SetupError:
    return SetupError(f"the proposal has no `{field}`", "Add it, or name a model with --model.")


def _check_context(proposal: Proposal, earlier: Iterable[Stored]) -> ContextCheck:
    """Whether the question was taken up before."""
    related = [case for case in earlier if _is_related(proposal.dossier.core_problem.lower(), case)]
    repeated = any(str(case["title"]).lower() == proposal.title.lower() for case in related)
    return ContextCheck(
        memory_tools="AVAILABLE",
        prior_sessions_count=len(related),
        prior_lock_versions=["chp-v1"] if related else [],
        related_locks=[str(case["title"]) for case in related if case.get("status") == "LOCKED"],
        assessment="DUPLICATE" if repeated else "RELATED" if related else "SPARSE",
        action="HALT_DUPLICATE" if repeated else "AUTO_POPULATE" if related else "PROCEED",
    )


def _is_related(problem: str, case: Stored) -> bool:
    dossier = case.get("dossier")
    earlier_problem = dossier.get("core_problem", "") if isinstance(dossier, dict) else ""
    text = f"{case['title']} {case['domain']} {earlier_problem}".lower()
    return problem in text or len(_keywords(problem) & _keywords(text)) >= SHARED_KEYWORDS


def _keywords(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]{4,}", text)) - _COMMON
