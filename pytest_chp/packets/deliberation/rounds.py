"""What a partner's reply does to a case."""

from collections.abc import Sequence

import msgspec

from pytest_chp.core.errors import SetupError
from pytest_chp.packets.consensus import records
from pytest_chp.packets.consensus.envelope import open_envelope
from pytest_chp.packets.consensus.notes import Notes
from pytest_chp.packets.consensus.partner_text import parse_partner, read_partner
from pytest_chp.packets.consensus.records import Case, Item, PartnerPacket, Snapshot
from pytest_chp.packets.consensus.replies import ATTACK, is_none, number_in
from pytest_chp.packets.consensus.vocabulary import (
    FINAL,
    FIRST_IMPLEMENTATION_ROUND,
    FOUNDATION_PASS,
    LAST_ROUND,
    LOCKS,
    Status,
    phase_of,
)
from pytest_chp.packets.deliberation.inputs import DevilsAdvocate
from pytest_chp.packets.deliberation.origin_text import origin_packet
from pytest_chp.packets.deliberation.state import Deliberation, joined, require_valid
from pytest_chp.packets.formats import Given

_ASK_AGAIN = "Nothing was changed. Ask the partner for a corrected reply."


def next_round(case: Case) -> int:
    return case.rounds[-1].round_number + 1 if case.rounds else 0


def why_closed(case: Case, number: int) -> str:
    """Why round `number` cannot be held, or nothing."""
    if case.status in FINAL:
        return f"{case.status} is final"
    if number > LAST_ROUND:
        return f"all {LAST_ROUND} rounds are spent"
    entering = case.current_round < FIRST_IMPLEMENTATION_ROUND <= number
    agreed = case.state_snapshots and case.state_snapshots[-1].status in {Status.PROVISIONAL_LOCK, *LOCKS}
    if entering and not agreed:
        return "PHASE_GATE_FAIL: implementation rounds need a spec at PROVISIONAL_LOCK"
    return ""


def require_open(case: Case, number: int) -> None:
    if reason := why_closed(case, number):
        remedy = "Start a decision with a new title, or validate this one if it is at PROVISIONAL_LOCK."
        raise SetupError(f"{case.decision_id!r} takes no round {number}: {reason}", remedy)


def needs_devils_advocate(case: Case, number: int) -> bool:
    held = any(entry.round_number >= FIRST_IMPLEMENTATION_ROUND for entry in case.devil_advocate_rounds)
    return number >= FIRST_IMPLEMENTATION_ROUND and not held


def add_devils_advocate(case: Case, advocate: DevilsAdvocate, number: int) -> None:
    entry = records.DevilsAdvocate(phase_of(number), number, **msgspec.structs.asdict(advocate))
    case.devil_advocate_rounds.append(entry)
    case.structural_vulnerabilities = joined(
        case.structural_vulnerabilities, entry.structural_vulnerabilities
    )


def read_reply(deliberation: Deliberation, text: str) -> PartnerPacket:
    """Refuses whatever is not a sound answer to the waiting packet."""
    case, expected = deliberation.case, next_round(deliberation.case)
    require_open(case, expected)
    # A low score and a last round without agreement are outcomes, not faults of form.
    outcomes = ("CH-FINAL-PROVISIONAL", "CH-FOUNDATION-SCORE")
    require_valid(Given(text=text), "the reply is not valid", _ASK_AGAIN, deliberation.packet, outcomes)
    try:
        reply = parse_partner(text)
    except ValueError as error:
        raise SetupError(str(error), _ASK_AGAIN) from None
    state, items = reply.state_snapshot, reply.item_agreements
    if state.round_number < expected:
        raise SetupError(
            f"the reply is for round {state.round_number}, and round {expected} is next", _ASK_AGAIN
        )
    require_open(case, state.round_number)
    if state.status in LOCKS or any(i.status in LOCKS and i.item not in case.locked_decisions for i in items):
        raise SetupError(
            "the reply claims a lock, which only a third party's validation can give", _ASK_AGAIN
        )
    if state.status is Status.PROVISIONAL_LOCK and not _at(Status.PROVISIONAL_LOCK, items):
        raise SetupError("the reply's status is PROVISIONAL_LOCK, but no item's is", _ASK_AGAIN)
    return reply


def record_reply(deliberation: Deliberation, text: str, advocate: DevilsAdvocate | None) -> None:
    case, working = deliberation.case, deliberation.working
    reply = read_reply(deliberation, text)
    state, items, number = reply.state_snapshot, reply.item_agreements, reply.state_snapshot.round_number
    if advocate:
        add_devils_advocate(case, advocate, number)
    elif needs_devils_advocate(case, number):
        remedy = "Give one with --devils-advocate FILE, or name a model with --model."
        raise SetupError(f"round {number} needs a second devil's advocate", remedy)
    envelope = open_envelope(text, Notes())
    assert envelope
    attack = read_partner(envelope, Notes()).sections.get(ATTACK)
    score = number_in(dict(entry for _, entry in attack.content).get("score")) if attack else None

    case.status, working.reason = _outcome(reply, score)
    kept = text
    if working.reason:
        # As it stands the text breaks a rule, so a round's record may not hold it.
        working.closing_reply, kept = text, ""
    case.current_phase, case.current_round = phase_of(number), number
    case.structural_vulnerabilities = joined(
        case.structural_vulnerabilities, state.structural_vulnerabilities
    )
    case.blind_spots = joined(case.blind_spots, state.blind_spots_acknowledged.get("Partner", []))
    case.flip_criteria = joined(case.flip_criteria, _flips(items))
    if case.dossier:
        case.dossier.prior_round_summary.append(_summary(reply, attack.content if attack else []))
        case.dossier.unknowns_carried = list(case.dossier.unknowns)
    taken = snapshot(
        case, number, state.payload_echo, items, state.blind_spots_acknowledged.get("Partner", [])
    )
    case.state_snapshots.append(taken)
    case.rounds.append(
        records.Round(
            decision_id=case.decision_id,
            phase=case.current_phase,
            round_number=number,
            payload_id=envelope.address.id,
            origin_packet=deliberation.packet,
            partner_packet=kept,
            payload_echo_confirmed=True,
            state_snapshot=taken,
        )
    )
    closed = why_closed(case, number + 1)
    working.reason = working.reason or closed
    working.waiting_packet = "" if closed else origin_packet(deliberation, number + 1)


def _outcome(reply: PartnerPacket, foundation_score: object) -> tuple[Status, str]:
    """The case's new status, with a reason if the reply ends the case."""
    state = reply.state_snapshot
    if isinstance(foundation_score, int | float) and foundation_score < FOUNDATION_PASS:
        return Status.REFRAME_REQUIRED, f"the partner scored the foundation {foundation_score}"
    statuses = (state.status, *(item.status for item in reply.item_agreements))
    if state.round_number == LAST_ROUND and Status.PROVISIONAL in statuses:
        return Status.UNRESOLVED, "the last round ended without agreement"
    return state.status, ""


def snapshot(
    case: Case, number: int, echo: str, items: Sequence[Item] = (), partner_spots: Sequence[str] = ()
) -> Snapshot:
    agreed = _at(Status.PROVISIONAL_LOCK, items)
    return Snapshot(
        phase_of(number),
        f"{number}/{LAST_ROUND}",
        case.status,
        echo,
        case.foundation_score,
        locked=list(case.locked_decisions),
        provisional=_at(Status.PROVISIONAL, items),
        provisional_lock=agreed,
        flip_active=_flips(items),
        blind_spots_acknowledged={
            "Origin": [spot for spot in case.blind_spots if spot not in partner_spots],
            "Partner": list(partner_spots),
        },
        structural_vulnerabilities=list(case.structural_vulnerabilities),
        third_party_pending=agreed if case.status is Status.PROVISIONAL_LOCK else [],
    )


def agreed_items(case: Case) -> list[str]:
    """What the last reply put at PROVISIONAL_LOCK. Other tools' snapshots list the title instead."""
    try:
        return _at(Status.PROVISIONAL_LOCK, parse_partner(case.rounds[-1].partner_packet).item_agreements)
    except (IndexError, ValueError):
        return []


def _at(status: Status, items: Sequence[Item]) -> list[str]:
    return [item.item for item in items if item.status is status]


def _flips(items: Sequence[Item]) -> list[str]:
    stated = (item for item in items if not is_none(item.flip_criteria) and item.flip_criteria != "YES")
    return [f"{item.item}: {item.flip_criteria}" for item in stated]


def _summary(reply: PartnerPacket, attack: Sequence[tuple[str, tuple[str, str]]]) -> str:
    parts = [f"Round {reply.state_snapshot.round_number}: {reply.state_snapshot.status}"]
    parts += [f"{label}: {value}" for _, (label, value) in attack]
    for item in reply.item_agreements:
        stance = (f"{item.item}: {item.score}% {item.status}", item.disagreement, item.revision)
        parts.append(", ".join(filter(None, stance)))
    parts += [f"winner: {option.name}" for option in reply.scoring_table if option.winner]
    for label, entries in (("objection", reply.objections), ("plan", reply.convergence_plan)):
        parts += [f"{label}: {entry}" for entry in entries if not is_none(entry)]
    return "; ".join(parts)
