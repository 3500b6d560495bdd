"""A reducer's receipt says what its packet says. The packet itself is not validated."""

from pytest_chp.packets.decision_evidence.canonical import canonical
from pytest_chp.packets.decision_evidence.faults import Audit
from pytest_chp.packets.decision_evidence.shapes import ABSENT
from pytest_chp.packets.decision_evidence.value_receipt import vocabulary as v
from pytest_chp.packets.decision_evidence.value_receipt.vocabulary import at
from pytest_chp.packets.decision_evidence.vocabulary import POLICY, Json, is_number


def cross_check(audit: Audit, packet: object) -> None:
    """The receipt must be valid."""
    _check_identities(audit, packet)
    found = {each["id"]: each for each in audit.packet["measurements"]}
    wanted = _measurements_of(packet)
    if len(found) != len(wanted):
        message = f"A reducer's receipt has {len(wanted)} measurements, not {len(found)}."
        audit.add("MEASUREMENT_PROFILE_MISMATCH", "/measurements", message)
    for id, expected in wanted.items():
        if id in found:
            _check_measurement(audit, found[id], expected)
        else:
            audit.add("MEASUREMENT_REQUIRED", "/measurements", f"{id} is missing.")


def _check_identities(audit: Audit, packet: object) -> None:
    versions = ["0.3.0", "0.4.0"] if at(packet, "/receipt/reducer/version") == "0.4.0" else ["0.3.0"]
    for code, path, allowed in (
        ("MECHANISM_MISMATCH", "/mechanism/id", [v.REDUCER]),
        ("MECHANISM_VERSION_MISMATCH", "/mechanism/version", versions),
        ("POLICY_ID_MISMATCH", "/operation/policy_id", [POLICY]),
    ):
        if at(audit.packet, path) not in allowed:
            audit.add(code, path, f"For this packet's reducer it must be {' or '.join(allowed)}.")
    for code, path, origin in (
        ("RUN_ID_MISMATCH", "/run/id", v.RUN_ID),
        ("OPERATION_ID_MISMATCH", "/operation/id", v.OPERATION_ID),
        ("CONFIGURATION_ID_MISMATCH", "/operation/configuration_id", v.CONFIGURATION_ID),
    ):
        if at(audit.packet, path) != at(packet, origin):
            audit.add(code, path, f"It is not the packet's {origin}.")


def _check_measurement(audit: Audit, found: Json, expected: Json) -> None:
    path, unit = f"/measurements/{found['id']}", expected["unit"]
    grade = "OBSERVED" if unit == "boolean" else "EXACT"
    if (found["unit"], found["class"]) != (unit, grade):
        audit.add("MEASUREMENT_SEMANTICS_MISMATCH", path, f"Its unit must be {unit}, and its class {grade}.")
    differing = {key for key in expected.keys() - {"unit"} if not _same(found[key], expected[key])}
    if "result" in differing:
        audit.add("MEASUREMENT_VALUE_MISMATCH", f"{path}/result", "It is not what the packet gives.")
    if differing - {"result"}:
        audit.add("MEASUREMENT_VALUE_MISMATCH", path, "Its baseline or delta is not what the packet gives.")


def _same(a: object, b: object) -> bool:
    return a == b and isinstance(a, bool) == isinstance(b, bool)


def _measurements_of(packet: object) -> dict[str, Json]:
    """What the packet lacks is `ABSENT`, which equals nothing in a receipt."""
    sizes, raw = at(packet, "/receipt/measurements"), at(packet, "/receipt/raw_evidence")
    original, reduced = at(sizes, "/original_bytes"), at(sizes, "/reduced_bytes")
    saved = growth = ratio = ABSENT
    if is_number(original) and is_number(reduced):
        saved, growth = original - reduced, reduced - original
        ratio = f"{canonical(saved).decode()}/{canonical(original).decode()}"
    unclassified = at(packet, "/decision_evidence/unclassified_evidence")

    def measured(unit: str, result: object, **change: object) -> Json:
        return {"unit": unit, "result": result, **change}

    return {
        "raw_bytes": measured("byte", original),
        "initial_model_visible_bytes": measured("byte", reduced, baseline=original, delta=growth),
        "bytes_initially_avoided": measured("byte", original, baseline=reduced, delta=saved),
        "initial_reduction_ratio": measured("ratio", None if _same(original, 0) else ratio),
        "original_evidence_events": measured("event", at(sizes, "/original_event_count")),
        "retained_evidence_events": measured("event", at(sizes, "/retained_evidence_count")),
        "suppressed_evidence_events": measured("event", at(sizes, "/suppressed_evidence_count")),
        "ambiguous_evidence_events": measured(
            "event", len(unclassified) if isinstance(unclassified, list) else ABSENT
        ),
        "payload_ceiling_bytes": measured("byte", at(packet, "/receipt/configuration/max_output_bytes")),
        "escalation_required": measured("boolean", at(raw, "/escalation_required")),
        "raw_locator_available": measured("boolean", at(raw, "/reference") is not None),
    }
