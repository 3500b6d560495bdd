"""A receipt's own rules, and then its packet's word."""

from pytest_chp.core.packets import PacketCheck, Violation
from pytest_chp.packets.decision_evidence.faults import Audit
from pytest_chp.packets.decision_evidence.value_receipt.cross_check import cross_check
from pytest_chp.packets.decision_evidence.value_receipt.measurements import check_measurements
from pytest_chp.packets.decision_evidence.value_receipt.structure import check_structure
from pytest_chp.packets.decision_evidence.value_receipt.vocabulary import PROFILE, REDUCER
from pytest_chp.packets.decision_evidence.vocabulary import VALUE_RECEIPT, Json
from pytest_chp.packets.formats import Given


def validate(receipt: Json, packet: Given | None) -> PacketCheck:
    audit = Audit(receipt)
    check_structure(audit)
    check_measurements(audit)
    warnings = []
    details: dict[str, object] = {}
    if packet is not None:
        details["profile"] = PROFILE
        if not isinstance(packet.data, dict | list):
            audit.add(
                "PACKET_REQUIRED", "/packet", "The source must be the packet that was measured, as JSON."
            )
        if not audit.faults:
            cross_check(audit, packet.data)
    elif not audit.faults and receipt["mechanism"]["id"] == REDUCER:
        message = "No packet was given as the source, so the figures were not compared with it."
        warnings.append(Violation("SOURCE_NOT_VERIFIED", "$.measurements", message))
    faults = sorted(audit.faults, key=lambda fault: (fault.path, fault.code, fault.message))
    details["violations"] = [{"code": f.code, "path": f.path, "message": f.message} for f in faults]
    return PacketCheck(VALUE_RECEIPT, [fault.as_violation() for fault in faults], warnings, details)
