"""Telling the protocol's forms apart, and applying each one's rules."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pytest_chp.core.packets import WHOLE, PacketCheck
from pytest_chp.packets.consensus.case_rules import (
    check_embedded_origin,
    check_opening,
    check_rounds,
    is_case,
    is_sound,
    typed,
)
from pytest_chp.packets.consensus.envelope import Address, has_envelope, open_envelope
from pytest_chp.packets.consensus.lock_rules import check_status
from pytest_chp.packets.consensus.notes import Notes
from pytest_chp.packets.consensus.origin_rules import check_attack, check_disclosure, check_origin, is_origin
from pytest_chp.packets.consensus.partner_rules import check_reply
from pytest_chp.packets.consensus.partner_text import read_partner
from pytest_chp.packets.consensus.records import Case, Report
from pytest_chp.packets.consensus.replies import read_structured
from pytest_chp.packets.consensus.vocabulary import FOUNDATION_PASS, Verdict
from pytest_chp.packets.formats import Companions, Given


@dataclass(eq=False)
class Consensus:
    accuracy_floor: int | None = None
    """If set, a lock that misses it is an error in any domain."""
    tiers: Mapping[str, str] = field(default_factory=dict)
    """By model name. They win over what the name suggests."""
    name: str = field(default="consensus", init=False)

    def recognises(self, packet: Given) -> bool:
        return _form_of(packet) is not None

    def check(self, packet: Given, companions: Companions) -> PacketCheck:
        notes, form = Notes(), _form_of(packet)
        if form == "case":
            self._check_stored(packet.data, None, WHOLE, notes)
        elif form == "registry":
            for key, case in packet.data.items():
                self._check_stored(case, key, f"$.{key}", notes)
        elif form == "report":
            self._check_report(packet.data, notes)
        elif form == "partner":
            check_reply(read_structured(packet.data, notes), _address_of(companions.source), notes)
        elif envelope := open_envelope(packet.text or "", notes):
            form = "origin" if is_origin(envelope) else "partner"
            if form == "origin":
                check_origin(envelope, notes)
            else:
                check_reply(read_partner(envelope, notes), _address_of(companions.source), notes)
        return PacketCheck(self.name, notes.errors, notes.warnings, {"form": form})

    def _check_stored(self, data: Any, key: str | None, at: str, notes: Notes) -> None:
        case = typed(data, Case, at, notes)
        if case and is_sound(case, key, at, notes):
            self._check_case(case, at, notes)

    def _check_case(self, case: Case, at: str, notes: Notes) -> None:
        check_opening(case, at, self.tiers, notes)
        check_rounds(case, at, notes)
        check_status(case, at, self.accuracy_floor, notes)

    def _check_report(self, data: Any, notes: Notes) -> None:
        report = typed(data, Report, WHOLE, notes)
        if report is None or not is_sound(report.case, None, "$.case", notes):
            return
        self._check_case(report.case, "$.case", notes)
        check_embedded_origin(report.initial_packet, "$.initial_packet", notes)
        disclosure, attack = report.foundation_disclosure, report.foundation_attack
        if disclosure:
            check_disclosure(disclosure, "$.foundation_disclosure", notes)
        if attack:
            check_attack(attack, disclosure, "$.foundation_attack", notes)
        scores = (report.case.foundation_score, attack.foundation_score if attack else None)
        due = {
            Verdict.PASS if each >= FOUNDATION_PASS else Verdict.REFRAME
            for each in scores
            if each is not None
        }
        if report.foundation_verdict and due - {report.foundation_verdict}:
            message = (
                f"the verdict contradicts the score: it is PASS from {FOUNDATION_PASS}, and REFRAME below"
            )
            notes.error("CH-FOUNDATION-SCORE", "$.foundation_verdict", message)


def _form_of(packet: Given) -> str | None:
    data = packet.data
    if not isinstance(data, dict):
        return "text" if packet.text and has_envelope(packet.text) else None
    if is_case(data):
        return "case"
    # A report with nothing but its case has the shape of a registry.
    if data and all(map(is_case, data.values())):
        return "report" if len(data) == 1 and "case" in data else "registry"
    if is_case(data.get("case")):
        return "report"
    return "partner" if "item_agreements" in data and "state_snapshot" in data else None


def _address_of(source: Given | None) -> Address | None:
    envelope = open_envelope(source.text, Notes()) if source and source.text else None
    return envelope.address if envelope else None
