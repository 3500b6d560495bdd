"""The validator's own receipt: what one check of a Decision Evidence packet established."""

from pytest_chp.core.packets import PacketCheck
from pytest_chp.packets.decision_evidence.canonical import packet_bytes
from pytest_chp.packets.decision_evidence.shapes import is_name
from pytest_chp.packets.decision_evidence.value_receipt import vocabulary as v
from pytest_chp.packets.decision_evidence.vocabulary import Json

_EVIDENCE_ID = "validation_result"


def receipt_for(packet: Json, check: PacketCheck) -> bytes:
    """The packet may be invalid."""
    found: Json = check.details
    verification, classification = found["verification"], found["classification"]
    evaluated = {
        name for name, state in verification.items() if state not in ("NOT_EVALUATED", "NOT_SUPPLIED")
    }
    matched = check.valid and verification["input_hash"] == verification["source_accounting"] == "VERIFIED"

    def identity(pointer: str) -> object:
        return value if is_name(value := v.at(packet, pointer)) else None

    receipt = {
        "schema": v.SCHEMA,
        "mechanism": {
            "id": "opsle.decision-evidence-protocol",
            "name": "Decision Evidence",
            "version": "0.3.0",
            "revision": None,  # A commit of the protocol's own validator, which this is not.
        },
        "run": {"id": identity(v.RUN_ID)},
        "operation": {
            "name": "context-firewall-validation",
            "id": identity(v.OPERATION_ID),
            "configuration_id": identity(v.CONFIGURATION_ID),
            "policy_id": v.PROFILE,
        },
        "evidence": [{"id": _EVIDENCE_ID, "kind": "JSON_POINTER", "locator": "/", "trust": "VERIFIED"}],
        "limitations": [
            "This receipt does not say that the check prevented any failure.",
            "A model may answer wrongly from a valid packet.",
            f"The packet was {'' if matched else 'not '}matched to its source.",
        ],
        "measurements": [
            _signal("validation_performed", True, display=False),
            _signal("validation_classification", classification),
            _count("verification_claims_evaluated", len(evaluated)),
            _signal("source_backed_verification", matched),
            _signal("hash_verification_performed", bool(evaluated - {"source_accounting"}), display=False),
            _signal("evidence_sufficiency", found["sufficiency"]),
            _signal("evidence_sufficient", found["evidence_sufficient"], display=False),
            _signal("tamper_detected", classification == "CRYPTOGRAPHIC_MISMATCH"),
            _signal("inconsistency_detected", classification == "INTERNALLY_INCONSISTENT"),
            _signal("raw_escalation_required", found["raw_evidence_required"]),
        ],
    }
    return packet_bytes(receipt)


def _signal(id: str, result: object, *, display: bool = True) -> Json:
    return {
        "id": id,
        "baseline": None,
        "result": result,
        "delta": None,
        "unit": "boolean" if isinstance(result, bool) else "state",
        "class": "OBSERVED",
        "direction": "PROTECTION_SIGNAL",
        "source_verification": "OBSERVED",
        "operator_display": display,
        "limitations": [],
        "evidence_refs": [_EVIDENCE_ID],
        "aggregation": {"safe": False, "method": None},
        "derivation": None,
    }


def _count(id: str, result: int) -> Json:
    return _signal(id, result) | {
        "unit": "count",
        "class": "EXACT",
        "direction": "NEUTRAL",
        "source_verification": "VERIFIED",
        "aggregation": {"safe": True, "method": "SUM"},
    }
