"""Writing the origin's packet for a round."""

import json
import secrets
import string
from collections.abc import Iterable, Iterator

import msgspec

from pytest_chp.packets.consensus.envelope import BEGIN, END
from pytest_chp.packets.consensus.vocabulary import FOUNDATION_PASS, ITEM_LOCK_SCORE, LAST_ROUND, phase_of
from pytest_chp.packets.deliberation.state import Deliberation

_ID_LENGTH = 6
_STYLE = ("ASCII only", "Judge the proposal on its evidence, and agree only where it holds")
_FOUNDATION_SHAPE = (
    "Section FOUNDATION_ATTACK has the lines '- score: <0-100>', '- verdict: <PASS or REFRAME>' and "
    f"'- summary: <text>'. PASS needs {FOUNDATION_PASS}.",
    f"The status is EXPLORING, or REFRAME_REQUIRED under {FOUNDATION_PASS}.",
)
_ROUND_SHAPE = (
    "Section ITEM_AGREEMENTS has, for each item, '- <name>: <score>% | <STATUS>'. "
    f"From {ITEM_LOCK_SCORE} the status is PROVISIONAL_LOCK. Below, it is PROVISIONAL, and the lines "
    "'- Disagreement: <text>' and '- Flip criteria: <what would change your mind>' follow.",
    "Section WINNER_FRAMING says why the best option wins.",
    "Section SCORING_TABLE has, for each option, '- <name>: clarity=<0-10> leverage=<0-10> risk=<0-10>'. "
    "A higher risk score is safer. No two sums are equal. Exactly one line ends with ' | WINNER'.",
    "Sections OBJECTIONS, FRAMEWORKS and CONVERGENCE_PLAN have one entry a line, or NONE.",
    "The status is EXPLORING, PROVISIONAL, PROVISIONAL_LOCK or UNRESOLVED. Only a third party can lock.",
)


def origin_packet(deliberation: Deliberation, number: int) -> str:
    """Each call gives the packet a new id."""
    case = deliberation.case
    packet_id = "".join(secrets.choice(string.ascii_uppercase + string.digits) for _ in range(_ID_LENGTH))
    address = f"[RX] [{packet_id}]"
    lines = [
        f"{BEGIN} {address}",
        "1. CORE_PROBLEM_STATEMENT",
        case.dossier.core_problem if case.dossier else "",
        "",
        "2. PARTNER_SYSTEM_PACKET",
        f"From: {case.origin_system}",
        f"To: {case.partner_system}",
        f"Subject: CHP - Phase {phase_of(number)} Round {number}",
        *_block("STYLE_GUIDE", _STYLE),
        *_block("R0_GATE", ["verdict: PASS"]),
        *_foundation(deliberation),
        *_dossier(deliberation),
        *_block(
            "VCL_DIAGNOSIS",
            (
                f"{d.item}: symptom={d.symptom_altitude}; constraint={d.constraint_altitude}; "
                f"diagnosis={d.diagnosis}"
                for d in case.vcl_diagnoses
            ),
        ),
        *_block("SHAPE_LOCK", _shape(deliberation, number, address)),
        "",
        "3. TRANSMISSION_CHECKLIST",
        "[ ] Every section of the shape lock is returned",
        "[ ] Each unknown, blind spot and structural vulnerability is weighed",
        f"{END} {address}",
    ]
    # A line break in a user's text must not start a block of its own.
    return "".join(
        " ".join(line.split()).encode("ascii", "backslashreplace").decode() + "\n" for line in lines
    )


def _block(label: str, entries: Iterable[str]) -> list[str]:
    return ["", f"{label}:", *(f"- {entry}" for entry in entries)]


def _foundation(deliberation: Deliberation) -> Iterator[str]:
    if disclosure := deliberation.working.foundation_disclosure:
        for label, entries in (
            ("FOUNDATION_DISCLOSURE", disclosure.weakest_assumptions),
            ("INVALIDATION_CONDITIONS", disclosure.invalidation_conditions),
        ):
            yield from ("", f"{label}:", *(f"{n}. {entry}" for n, entry in enumerate(entries, 1)))
        yield f"KEY_VULNERABILITY: {disclosure.key_vulnerability}"
    if attack := deliberation.working.foundation_attack:
        stated = [f"score: {attack.foundation_score}", "verdict: PASS", f"summary: {attack.attack_summary}"]
        yield from _block("FOUNDATION_ATTACK", stated)


def _dossier(deliberation: Deliberation) -> list[str]:
    """The partner may have no memory, so the line carries everything that is still open."""
    case = deliberation.case
    carried = {
        "structural_vulnerabilities": case.structural_vulnerabilities,
        "blind_spots": case.blind_spots,
        "flip_criteria": case.flip_criteria,
        "locked_decisions": case.locked_decisions,
        "devil_advocate_rounds": case.devil_advocate_rounds,
        "third_party_log": case.third_party_log,
    }
    dossier = (msgspec.to_builtins(case.dossier) or {}) | {key: v for key, v in carried.items() if v}
    return ["", "DOSSIER:", json.dumps(msgspec.to_builtins(dossier))]


def _shape(deliberation: Deliberation, number: int, address: str) -> Iterator[str]:
    case, phase = deliberation.case, phase_of(number)
    yield f"The reply's first line is '{BEGIN} {address}' and its last is '{END} {address}'."
    yield (
        f"The lines 'From: {case.partner_system}', 'To: {case.origin_system}' and "
        f"'Subject: RE: CHP - Phase {phase} Round {number}' come first."
    )
    yield "Each section starts with its name and a colon, alone on a line."
    yield from _ROUND_SHAPE if number else _FOUNDATION_SHAPE
    if number == LAST_ROUND:
        yield "This is the last round: what is not at PROVISIONAL_LOCK is UNRESOLVED."
    yield (
        f"Section STATE_SNAPSHOT has the lines '- status: <STATUS>', '- phase: {phase}', '- round: {number}' "
        f"and '- payload_echo: {address} CONFIRMED'."
    )
