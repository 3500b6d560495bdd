"""Rules for the shape of JSON, from which those of a packet and of a value receipt are built."""

from collections.abc import Callable
from typing import Any

from pytest_chp.packets.decision_evidence.faults import STRUCTURE, Audit
from pytest_chp.text.patterns import lazy_pattern

Rule = Callable[[Audit, Any, str], None]
"""Given a value and its JSON pointer."""

ABSENT = object()
_HASH = lazy_pattern("sha256:[0-9a-f]{64}")


def refuse(audit: Audit, code: str, value: object, path: str, wanted: str) -> None:
    lead = "It is missing, and must be" if value is ABSENT else "It must be"
    audit.add(code, path, f"{lead} {wanted}.", STRUCTURE)


def value_that(code: str, wanted: str, fits: Callable[[Any], object]) -> Rule:
    def rule(audit: Audit, value: Any, path: str) -> None:
        if not fits(value):
            refuse(audit, code, value, path, wanted)

    return rule


def one_of(code: str, *choices: str) -> Rule:
    return value_that(code, " or ".join(choices), choices.__contains__)


def object_of(*also: Rule, **fields: Rule) -> Rule:
    def rule(audit: Audit, value: Any, path: str) -> None:
        if not isinstance(value, dict):
            refuse(audit, "OBJECT_REQUIRED", value, path, "an object")
            return
        for name, field in fields.items():
            field(audit, value.get(name, ABSENT), f"{path}/{name}")
        for whole in also:
            whole(audit, value, path)

    return rule


def list_of(item: Rule, *also: Rule) -> Rule:
    def rule(audit: Audit, value: Any, path: str) -> None:
        if not isinstance(value, list):
            refuse(audit, "ARRAY_REQUIRED", value, path, "a list")
            return
        for index, member in enumerate(value):
            item(audit, member, f"{path}/{index}")
        for whole in also:
            whole(audit, value, path)

    return rule


def sha256(code: str) -> Rule:
    wanted = "`sha256:` and 64 lower-case hex digits"
    return value_that(code, wanted, lambda x: isinstance(x, str) and _HASH.fullmatch(x))


def is_name(value: object) -> bool:
    return isinstance(value, str) and value != ""


IDENT = value_that("INVALID_IDENTITY", "a non-empty string or null", lambda x: x is None or is_name(x))
BOOL = value_that("BOOLEAN_REQUIRED", "true or false", lambda x: isinstance(x, bool))
