"""Decision Evidence: a test run's output, reduced to a packet with a receipt that can be recomputed."""

from pytest_chp.core.packets import PacketCheck
from pytest_chp.packets.decision_evidence.vocabulary import (
    NAME,
    PACKET_FAMILY,
    VALUE_RECEIPT,
    VALUE_RECEIPT_FAMILY,
)
from pytest_chp.packets.formats import Companions, Given


class DecisionEvidence:
    name = NAME

    def recognises(self, packet: Given) -> bool:
        data = packet.data
        if not isinstance(data, dict):
            return False
        version = data.get("protocol_version")
        if isinstance(version, str) and version.startswith(PACKET_FAMILY):
            return True
        return "decision_evidence" in data and "receipt" in data

    def check(self, packet: Given, companions: Companions) -> PacketCheck:
        from pytest_chp.packets.decision_evidence.validator import validate

        return validate(packet, companions.source)


class ValueReceipt:
    name = VALUE_RECEIPT

    def recognises(self, packet: Given) -> bool:
        data = packet.data
        if not isinstance(data, dict):
            return False
        schema = data.get("schema")
        if isinstance(schema, str) and schema.startswith(VALUE_RECEIPT_FAMILY):
            return True
        return data.keys() >= {"mechanism", "run", "operation", "evidence", "measurements"}

    def check(self, packet: Given, companions: Companions) -> PacketCheck:
        from pytest_chp.packets.decision_evidence.value_receipt.validator import validate

        return validate(packet.data, companions.source)
