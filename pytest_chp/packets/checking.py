"""Recognising a packet's format, and letting that format check it."""

from collections.abc import Sequence

from msgspec.structs import replace

from pytest_chp.config.settings import PacketRules
from pytest_chp.core.packets import WHOLE, PacketCheck, Violation
from pytest_chp.packets.cmchp import Cmchp
from pytest_chp.packets.consensus.format import Consensus
from pytest_chp.packets.decision_evidence import DecisionEvidence, ValueReceipt
from pytest_chp.packets.formats import Companions, Given, PacketFormat
from pytest_chp.packets.manifest.checking import ManifestFormat
from pytest_chp.packets.manifest.pii_rules import PiiRules
from pytest_chp.packets.reading import Unreadable, read
from pytest_chp.privacy.pii import redact

UNKNOWN_FORMAT = "PACKET-UNKNOWN-FORMAT"
CHECK_FAILED = "PACKET-CHECK-FAILED"

BUILT_IN: tuple[PacketFormat, ...] = (
    DecisionEvidence(),
    Cmchp(),
    ManifestFormat(),
    Consensus(),
    ValueReceipt(),
)


def check_packet(packet: object, source: object = None, manifest: object = None) -> PacketCheck:
    """Checks a hand-off packet: bytes, text, parsed JSON or a `Path`. A bad one never raises.

    `source` is what it was made from or answers, and `manifest` what its receiver asked for.
    """
    return check_with(BUILT_IN, packet, source=source, manifest=manifest)


def check_with(formats: Sequence[PacketFormat], packet: object, **companions: object) -> PacketCheck:
    try:
        given = read(packet)
    except Unreadable as error:
        unread = Violation(error.rule, error.path, f"The packet is unreadable: {error}.")
        return PacketCheck(None, [_without_pii(unread)])
    readable: dict[str, Given] = {}
    unreadable = []
    for name, companion in companions.items():
        try:
            if companion is not None:
                readable[name] = read(companion)
        except Unreadable as error:
            place = "" if error.path == WHOLE else f" at {error.path}"
            unreadable.append(Violation(error.rule, WHOLE, f"The {name} is unreadable{place}: {error}."))
    check = _apply(formats, given, Companions(**readable))
    if not (unreadable or check.violations or check.warnings):
        return check
    return replace(
        check,
        violations=[*map(_without_pii, (*unreadable, *check.violations))],
        warnings=[*map(_without_pii, check.warnings)],
    )


def _apply(formats: Sequence[PacketFormat], packet: Given, companions: Companions) -> PacketCheck:
    for format in formats:
        name = None
        try:
            if format.recognises(packet):
                name = format.name
                check = format.check(packet, companions)
                if not isinstance(check, PacketCheck):
                    raise TypeError
                return check
        except Exception as error:
            # The error's own text may quote the packet.
            message = f"The check of the {format.name} format raised {type(error).__name__}."
            return PacketCheck(name, [Violation(CHECK_FAILED, WHOLE, message)])
    known = ", ".join(sorted(format.name for format in formats))
    return PacketCheck(
        None, [Violation(UNKNOWN_FORMAT, WHOLE, f"The packet is in no known format ({known}).")]
    )


def _without_pii(violation: Violation) -> Violation:
    return replace(violation, path=redact(violation.path), message=redact(violation.message))


def formats_under(rules: PacketRules) -> list[PacketFormat]:
    """The built-in formats, under a project's own rules."""
    pii = PiiRules(off=rules.pii_off, strict=rules.pii_strict, presidio=rules.presidio)
    tuned: list[PacketFormat] = [Consensus(rules.accuracy_floor, rules.model_tiers), ManifestFormat(pii)]
    by_name = {format.name: format for format in tuned}
    return [by_name.get(format.name, format) for format in BUILT_IN]
