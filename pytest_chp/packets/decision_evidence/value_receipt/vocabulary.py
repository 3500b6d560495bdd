"""The fixed names and values of receipt v1, and how its fields and a packet's are read."""

from typing import Any

from pytest_chp.packets.decision_evidence.shapes import ABSENT
from pytest_chp.packets.decision_evidence.vocabulary import VALUE_RECEIPT_FAMILY
from pytest_chp.text.patterns import lazy_pattern

SCHEMA = f"{VALUE_RECEIPT_FAMILY}v1"
PROFILE = "opsle.decision-evidence.context-firewall-value/v1"
REDUCER = "opsle.context-firewall"

WHOLE_UNITS = ("byte", "event", "count", "millisecond", "token")
UNSUMMABLE_UNITS = ("ratio", "percent", "boolean", "state")
FACTUAL = ("EXACT", "OBSERVED")
INFERRED = ("ESTIMATED", "MODELED")
TRUST = ("VERIFIED", "OBSERVED", "CALLER_SUPPLIED", "UNVERIFIED", "NOT_APPLICABLE")

RUN_ID = "/receipt/source/run_id"
OPERATION_ID = "/operation_id"
CONFIGURATION_ID = "/receipt/configuration/identity"
"""Where a packet has the three identities that a receipt repeats."""

_MEASUREMENT_ID = lazy_pattern("[a-z][a-z0-9_]*")


def at(value: Any, pointer: str) -> Any:
    """What a pointer through objects leads to, or `ABSENT`."""
    for key in pointer.split("/")[1:]:
        value = value.get(key, ABSENT) if isinstance(value, dict) else ABSENT
    return value


def items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def is_measurement_id(value: object) -> bool:
    return isinstance(value, str) and _MEASUREMENT_ID.fullmatch(value) is not None


def is_aggregation(value: object) -> bool:
    return isinstance(at(value, "/safe"), bool) and at(value, "/method") in ("SUM", None)
