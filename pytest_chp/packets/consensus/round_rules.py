"""A case's rounds: each record, the packets in it, and their order."""

from pytest_chp.packets.consensus.envelope import ADDRESS, Address, open_envelope
from pytest_chp.packets.consensus.notes import Notes
from pytest_chp.packets.consensus.origin_rules import check_origin
from pytest_chp.packets.consensus.partner_rules import check_echo, check_reply, check_round, check_settled
from pytest_chp.packets.consensus.partner_text import read_partner
from pytest_chp.packets.consensus.records import Case, Round
from pytest_chp.packets.consensus.statuses import FIRST_IMPLEMENTATION_ROUND, LOCKS, Status
from pytest_chp.text.patterns import lazy_pattern

_ORIGIN_SENT = lazy_pattern(rf"{ADDRESS} ORIGIN_SENT")


def check_rounds(case: Case, at: str, notes: Notes) -> None:
    if not case.rounds:
        return
    for index, record in enumerate(case.rounds):
        place = f"{at}.rounds[{index}]"
        origin = check_embedded_origin(record.origin_packet, f"{place}.origin_packet", notes)
        _check_record(record, origin or (None if index else _first_sent(case)), place, notes)
        if index and record.round_number <= case.rounds[index - 1].round_number:
            notes.error("CH-ROUND-ORDER", f"{place}.round_number", "round numbers must rise")
    last = case.rounds[-1]
    for field, expected in (("current_phase", last.phase), ("current_round", last.round_number)):
        if getattr(case, field) != expected:
            notes.error("CH-ROUND-ORDER", f"{at}.{field}", f"the {field} is not that of the last round")
    _check_phase_gate(case, at, notes)


def check_embedded_origin(text: str, place: str, notes: Notes) -> Address | None:
    inner = notes.inside(place)
    envelope = open_envelope(text, inner) if text else None
    if envelope is None:
        return None
    check_origin(envelope, inner)
    return envelope.address


def _first_sent(case: Case) -> Address | None:
    for snapshot in case.state_snapshots:
        if sent := _ORIGIN_SENT.fullmatch(snapshot.payload_echo.strip()):
            return Address(sent[1], sent[2])
    return None


def _check_record(record: Round, origin: Address | None, at: str, notes: Notes) -> None:
    snapshot, place = record.state_snapshot, f"{at}.state_snapshot"
    check_round(snapshot.round_number, snapshot.phase, f"{place}.ROUND", notes)
    if (record.round_number, record.phase) != (snapshot.round_number, snapshot.phase):
        check_round(record.round_number, record.phase, f"{at}.round_number", notes)
    for number in {record.round_number, snapshot.round_number}:
        check_settled(number, snapshot.status, f"{place}.STATUS", notes)
    check_echo(snapshot.payload_echo, origin, f"{place}.PAYLOAD_ECHO", notes)
    if origin is None:
        message = "the echo cannot be compared: the round keeps no origin packet"
        notes.warn("CH-ECHO-UNCHECKED", f"{place}.PAYLOAD_ECHO", message)
    if not record.payload_echo_confirmed:
        notes.error(
            "CH-ECHO", f"{at}.payload_echo_confirmed", "the round says that its echo was not confirmed"
        )
    inner = notes.inside(f"{at}.partner_packet")
    if record.partner_packet and (envelope := open_envelope(record.partner_packet, inner)):
        check_reply(read_partner(envelope, inner), origin, inner, in_case=True)


def _check_phase_gate(case: Case, at: str, notes: Notes) -> None:
    before = None
    for snapshot in case.state_snapshots:
        if snapshot.round_number >= FIRST_IMPLEMENTATION_ROUND:
            break
        before = snapshot.status
    if before is Status.PROVISIONAL_LOCK or before in LOCKS:
        return
    for index, record in enumerate(case.rounds):
        if record.round_number >= FIRST_IMPLEMENTATION_ROUND:
            message = "implementation began before the spec reached PROVISIONAL_LOCK"
            notes.error("CH-PHASE-GATE", f"{at}.rounds[{index}]", message)
            return
