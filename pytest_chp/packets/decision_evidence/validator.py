"""The three stages, and what their faults add up to."""

from pytest_chp.core.packets import PacketCheck, Violation
from pytest_chp.packets.decision_evidence.consistency import check_consistency
from pytest_chp.packets.decision_evidence.faults import CONSISTENCY, CRYPTOGRAPHIC, STRUCTURE, Audit, Fault
from pytest_chp.packets.decision_evidence.provenance import check_provenance
from pytest_chp.packets.decision_evidence.source import UnusableSource, read_source
from pytest_chp.packets.decision_evidence.structure import check_structure
from pytest_chp.packets.decision_evidence.vocabulary import NAME, Json
from pytest_chp.packets.formats import Given

_CLASSIFICATIONS = {
    STRUCTURE: "STRUCTURALLY_INVALID",
    CRYPTOGRAPHIC: "CRYPTOGRAPHIC_MISMATCH",
    CONSISTENCY: "INTERNALLY_INCONSISTENT",
}
_RAW_CLAIMS = ("destroyed_by_reducer", "source_evidence_disposition", "suppressed_from_model_context")
_REFORMATTED = (
    "The file was reformatted: its content checks out, but its bytes are not the canonical JSON and one line "
    "feed. Hand on the reducer's bytes unchanged."
)


def validate(packet: Given, source: Given | None) -> PacketCheck:
    audit = Audit(packet.data)
    check_structure(audit)
    if not audit.has(STRUCTURE):
        check_consistency(audit, packet.raw)
        if source is not None:
            try:
                check_provenance(audit, read_source(source))
            except UnusableSource as error:
                audit.add("INVALID_SOURCE_MATERIAL", "/source_material", str(error), STRUCTURE)
    faults = sorted(audit.faults)
    if [fault.code for fault in faults] == ["NONCANONICAL_PACKET_BYTES"]:
        faults = [faults[0]._replace(message=_REFORMATTED)]
    return PacketCheck(
        NAME,
        [fault.as_violation() for fault in faults],
        [] if faults else _warnings(audit.packet["decision_evidence"], source is not None),
        _details(audit, faults, source is not None),
    )


def _warnings(evidence: Json, has_source: bool) -> list[Violation]:
    warnings = []
    if not has_source:
        message = "No source was given, so the packet was only checked against itself."
        warnings.append(Violation("SOURCE_NOT_VERIFIED", "$.receipt.input_hash", message))
    if evidence["reason_codes"]:
        message = f"The packet is not enough to decide on: {', '.join(evidence['reason_codes'])}."
        warnings.append(Violation("RAW_EVIDENCE_NEEDED", "$.decision_evidence.disposition", message))
    if evidence["status"] == "passed" and evidence["counts"]["total"] == 0:
        message = "The status is passed, but no test ran."
        warnings.append(Violation("NO_TESTS_RAN", "$.decision_evidence.counts.total", message))
    return warnings


def _details(audit: Audit, faults: list[Fault], has_source: bool) -> dict[str, object]:
    sound = "VALID" if has_source else "VALID_WITH_UNVERIFIED_SOURCE"
    sufficiency = "INVALID" if faults else audit.packet["decision_evidence"]["disposition"]
    version = audit.packet.get("protocol_version")
    return {
        "classification": next((name for kind, name in _CLASSIFICATIONS.items() if audit.has(kind)), sound),
        "sufficiency": sufficiency,
        "evidence_sufficient": sufficiency == "SUFFICIENT",
        "raw_evidence_required": sufficiency == "NEEDS_RAW_EVIDENCE",
        "structural_valid": not audit.has(STRUCTURE),
        "internally_consistent": not faults,
        "protocol_version": version if isinstance(version, str) else None,
        "verification": audit.verification,
        "cryptographic_verification": _cryptographic_verification(audit),
        "raw_evidence": _raw_evidence(audit, faults),
        "violations": [fault._asdict() for fault in faults],
    }


def _cryptographic_verification(audit: Audit) -> str:
    if audit.has(CRYPTOGRAPHIC):
        return "MISMATCH"
    checked = audit.verification
    return "VERIFIED" if checked["input_hash"] == checked["packet_serialization"] == "VERIFIED" else "PARTIAL"


def _raw_evidence(audit: Audit, faults: list[Fault]) -> Json | None:
    # An item of a list is not one of the required objects.
    if any(f.code == "OBJECT_REQUIRED" and not any(map(str.isdigit, f.path.split("/"))) for f in faults):
        return None
    claims = audit.packet["receipt"]["raw_evidence"]
    refused = {fault.path for fault in faults if fault.kind == STRUCTURE}
    # A refused value could be any text, so only a boolean is echoed from there.
    echoed = {
        key: claims.get(key)
        if f"/receipt/raw_evidence/{key}" not in refused or isinstance(claims.get(key), bool)
        else None
        for key in _RAW_CLAIMS
    }
    locator = "NOT_SUPPLIED" if claims.get("reference") is None else "CALLER_CLAIM_ONLY"
    return {**echoed, "locator_verification": locator}
