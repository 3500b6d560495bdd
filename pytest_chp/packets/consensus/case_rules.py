"""The rules of a case: its shape, the gates that it opens with, and its rounds."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any, TypeVar

import msgspec

from pytest_chp.packets.consensus.envelope import ADDRESS, Address, open_envelope
from pytest_chp.packets.consensus.notes import Notes
from pytest_chp.packets.consensus.origin_rules import check_diagnosis, check_origin
from pytest_chp.packets.consensus.partner_rules import check_echo, check_reply, check_round, check_settled
from pytest_chp.packets.consensus.partner_text import read_partner
from pytest_chp.packets.consensus.records import Case, Dossier, Round
from pytest_chp.packets.consensus.vocabulary import (
    FIRST_IMPLEMENTATION_ROUND,
    FOUNDATION_PASS,
    LOCKS,
    Delta,
    Status,
    parity,
)
from pytest_chp.text.patterns import lazy_pattern

T = TypeVar("T")

_ALWAYS_WORTH_IT = ("capital_allocation", "board_decision")
_MOST_VULNERABILITIES = 3

_ORIGIN_SENT = lazy_pattern(rf"{ADDRESS} ORIGIN_SENT")


def is_case(data: Any) -> bool:
    return isinstance(data, dict) and "decision_id" in data and "title" in data and "domain" in data


def typed(data: Any, kind: type[T], at: str, notes: Notes) -> T | None:
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        problem, marker, path = str(error).rpartition(" - at `$")
        if not marker:
            problem, path = path, ""
        if problem.startswith("Invalid enum value"):
            problem = "this is not one of the values that the field allows"
        elif "matching regex" in problem:
            problem = "a round is written as 2/5"
        notes.error("CH-SCHEMA", at + path.removesuffix("`"), problem)
    except UnicodeError:
        notes.error("CH-SCHEMA", at, "a key or a value holds half of a surrogate pair")
    return None


def is_sound(case: Case, key: str | None, at: str, notes: Notes) -> bool:
    """What types cannot say. `key` is the case's key in its registry."""
    before = len(notes.errors)
    if key is not None and key != case.decision_id:
        notes.error("CH-SCHEMA", f"{at}.decision_id", "the id differs from the case's key in the registry")
    for index, record in enumerate(case.rounds):
        if record.decision_id != case.decision_id:
            notes.error("CH-SCHEMA", f"{at}.rounds[{index}].decision_id", "the id differs from the case's")
    try:
        datetime.fromisoformat(case.created_at)
    except ValueError:
        notes.error("CH-SCHEMA", f"{at}.created_at", "this is not an ISO 8601 time")
    return len(notes.errors) == before


def went_on(case: Case) -> bool:
    stopped = case.status in (Status.HALT, Status.REFRAME_REQUIRED)
    return bool(case.rounds or case.third_party_log or not stopped)


def failed_r0_tests(case: Case) -> list[str]:
    """`Solvable` is the caller's word, so it cannot be recomputed."""
    dossier = case.dossier or Dossier("")
    tests = {
        "Scoped": dossier.scope,
        "Valid": dossier.current_state,
        "Worth_it": case.high_stakes or case.domain in _ALWAYS_WORTH_IT,
    }
    return [name for name, passed in tests.items() if not passed]


def check_opening(case: Case, at: str, tiers: Mapping[str, str], notes: Notes) -> None:
    if case.model_parity:
        delta = parity(case.origin_model, case.partner_model, tiers)
        if case.model_parity.delta is not delta:
            notes.warn("CH-PARITY-RECORD", f"{at}.model_parity.delta", f"the two models' tiers give {delta}")
    for index, diagnosis in enumerate(case.vcl_diagnoses):
        check_diagnosis(diagnosis, f"{at}.vcl_diagnoses[{index}]", notes)
    _check_devils_advocate(case, f"{at}.devil_advocate_rounds", notes)
    if not went_on(case):
        return
    failed = [*_failed_gates(case)]
    for rule, field, reason in failed:
        notes.error(rule, f"{at}.{field}", f"the case went on although {reason}")
    if failed and case.rounds:
        notes.error("CH-AFTER-HALT", f"{at}.rounds", "the case has rounds although it failed a gate")
    for field in ("context_check", "model_parity", "dossier", "foundation_score"):
        if getattr(case, field) is None:
            notes.error("CH-OPENING", f"{at}.{field}", f"the case went on with no {field}")
    if all(snapshot.round_number != 0 for snapshot in case.state_snapshots):
        notes.error("CH-OPENING", f"{at}.state_snapshots", "the case went on with no round 0 snapshot")
    if not case.vcl_diagnoses:
        notes.error("CH-OPENING", f"{at}.vcl_diagnoses", "the case went on with no VCL diagnosis")
    _check_dossier(case.dossier or Dossier(""), f"{at}.dossier", notes)
    if not case.structural_vulnerabilities:
        notes.warn("CH-CARRY", f"{at}.structural_vulnerabilities", "the case carries no vulnerabilities")


def _failed_gates(case: Case) -> Iterator[tuple[str, str, str]]:
    if case.context_check and case.context_check.action == "HALT_DUPLICATE":
        yield "CH-DUPLICATE", "context_check.action", "it duplicates an earlier one"
    if case.model_parity and case.model_parity.delta is Delta.SIGNIFICANT:
        yield "CH-PARITY", "model_parity.delta", "its models are more than one tier apart"
    for test in failed_r0_tests(case):
        yield "CH-R0", "high_stakes" if test == "Worth_it" else "dossier", f"it fails the R0 test {test}"
    if case.foundation_score is not None and case.foundation_score < FOUNDATION_PASS:
        yield "CH-FOUNDATION-SCORE", "foundation_score", f"its foundation scored under {FOUNDATION_PASS}"


def _check_dossier(dossier: Dossier, at: str, notes: Notes) -> None:
    if dossier.core_problem.strip() in ("", "UNKNOWN"):
        notes.error("CH-DOSSIER", f"{at}.core_problem", "the core problem is not stated")
    if sum(map(bool, (dossier.goal_state, dossier.current_state, dossier.constraints, dossier.scope))) < 3:
        notes.error(
            "CH-DOSSIER", at, "three of goal_state, current_state, constraints and scope must be filled"
        )
    if not dossier.unknowns:
        notes.warn("CH-CARRY", f"{at}.unknowns", "the case carries no unknowns")


def _check_devils_advocate(case: Case, at: str, notes: Notes) -> None:
    argued = {entry.round_number for entry in case.devil_advocate_rounds}
    implementing = any(record.round_number == FIRST_IMPLEMENTATION_ROUND for record in case.rounds)
    for number, due in ((0, went_on(case)), (FIRST_IMPLEMENTATION_ROUND, implementing)):
        if due and number not in argued:
            notes.error("CH-DEVIL", at, f"there is no devil's advocate for round {number}")
    for index, entry in enumerate(case.devil_advocate_rounds):
        for field in ("why_direction_wrong", "what_not_seeing", "false_consensus_risk"):
            if not getattr(entry, field).strip():
                notes.error("CH-DEVIL", f"{at}[{index}].{field}", "this argument is empty")
        if len(entry.structural_vulnerabilities) > _MOST_VULNERABILITIES:
            message = f"an entry names at most {_MOST_VULNERABILITIES} vulnerabilities"
            notes.error("CH-DEVIL", f"{at}[{index}].structural_vulnerabilities", message)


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
