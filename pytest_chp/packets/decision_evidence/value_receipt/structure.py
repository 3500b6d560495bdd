"""Every field of a receipt is there and has its type. Unknown keys are allowed."""

from collections.abc import Callable
from typing import Any

from pytest_chp.packets.decision_evidence.faults import Audit
from pytest_chp.packets.decision_evidence.shapes import (
    BOOL,
    IDENT,
    Rule,
    is_name,
    list_of,
    object_of,
    one_of,
    refuse,
    sha256,
    value_that,
)
from pytest_chp.packets.decision_evidence.value_receipt import vocabulary as v
from pytest_chp.packets.decision_evidence.vocabulary import Json, is_number


def check_structure(audit: Audit) -> None:
    _RECEIPT(audit, audit.packet, "")


def _record(*also: Rule, **fields: Rule) -> Rule:
    def has_every_field(audit: Audit, value: Json, path: str) -> None:
        for name in fields.keys() - value.keys():
            audit.add("REQUIRED_FIELD_MISSING", f"{path}/{name}", "The field is required.")

    return object_of(has_every_field, *also, **fields)


def _text(code: str) -> Rule:
    return value_that(code, "a non-empty string", is_name)


def _filled(code: str, contents: Rule | None = None) -> Rule:
    def rule(audit: Audit, value: Any, path: str) -> None:
        if not v.items(value):
            refuse(audit, code, value, path, "a non-empty list")
        elif contents:
            contents(audit, value, path)

    return rule


def _distinct_ids(code: str, is_id: Callable[[object], bool]) -> Rule:
    def rule(audit: Audit, members: list[Any], path: str) -> None:
        first: dict[str, int] = {}
        for index, member in enumerate(members):
            if is_id(id := v.at(member, "/id")) and first.setdefault(id, index) != index:
                audit.add(code, f"{path}/{index}/id", f"Item {first[id]} has the same id.")

    return rule


def _hash_is_well_formed(audit: Audit, evidence: Json, path: str) -> None:
    if evidence.get("kind") == "CONTENT_HASH" and is_name(evidence.get("locator")):
        sha256("MALFORMED_CONTENT_HASH")(audit, evidence["locator"], f"{path}/locator")


def _references_resolve(audit: Audit, receipt: Json, path: str) -> None:
    known = {id for each in v.items(receipt.get("evidence")) if is_name(id := v.at(each, "/id"))}
    for index, measurement in enumerate(v.items(receipt.get("measurements"))):
        for place, reference in enumerate(v.items(v.at(measurement, "/evidence_refs"))):
            if not (is_name(reference) and reference in known):
                message = f"Item {place} is not the id of any evidence."
                audit.add("UNRESOLVED_EVIDENCE_REF", f"/measurements/{index}/evidence_refs", message)


def _derivation(audit: Audit, value: Any, path: str) -> None:
    if isinstance(value, dict):
        _DERIVATION(audit, value, path)
    elif value is not None:
        refuse(audit, "INVALID_DERIVATION", value, path, "an object or null")


_TEXTS = list_of(_text("STRING_REQUIRED"))
_VALUE = value_that(
    "INVALID_VALUE",
    "a finite number, a string, a boolean or null",
    lambda x: is_number(x) or isinstance(x, str | bool | None),
)

_DERIVATION = _record(
    method=IDENT,
    experiment_id=IDENT,
    assumptions=_TEXTS,
    input_measurement_ids=_TEXTS,
    comparability=one_of("INVALID_COMPARABILITY", "NOT_APPLICABLE", "NOT_COMPARABLE", "CONTROLLED"),
)

_EVIDENCE_KINDS = (
    "CONTENT_HASH",
    "JSON_POINTER",
    "RUN_ARTIFACT",
    "PROVIDER_RECORD",
    "URI",
    "CALLER_ASSERTION",
)
_EVIDENCE = _record(
    _hash_is_well_formed,
    id=_text("INVALID_EVIDENCE_ID"),
    kind=one_of("INVALID_EVIDENCE_KIND", *_EVIDENCE_KINDS),
    locator=_text("INVALID_EVIDENCE_LOCATOR"),
    trust=one_of("INVALID_TRUST_STATE", *v.TRUST),
)

_DIRECTIONS = ("HIGHER_IS_VALUE", "LOWER_IS_VALUE", "NEUTRAL", "PROTECTION_SIGNAL", "NOT_APPLICABLE")
_MEASUREMENT = _record(
    id=value_that("INVALID_MEASUREMENT_ID", "a name in lower snake case", v.is_measurement_id),
    baseline=_VALUE,
    result=_VALUE,
    delta=_VALUE,
    unit=one_of("INVALID_UNIT", *v.WHOLE_UNITS, *v.UNSUMMABLE_UNITS, "usd"),
    direction=one_of("INVALID_DIRECTION", *_DIRECTIONS),
    source_verification=one_of("INVALID_SOURCE_VERIFICATION", *v.TRUST),
    operator_display=BOOL,
    limitations=_TEXTS,
    evidence_refs=_filled("EVIDENCE_REFS_REQUIRED"),
    aggregation=value_that(
        "INVALID_AGGREGATION", "an object with `safe`, a boolean, and `method`, SUM or null", v.is_aggregation
    ),
    derivation=_derivation,
    **{"class": one_of("INVALID_MEASUREMENT_CLASS", *v.FACTUAL, *v.INFERRED, "EXPERIMENTAL")},
)

_MECHANISM_TEXT = _text("INVALID_MECHANISM")
_RECEIPT = _record(
    _references_resolve,
    schema=one_of("UNSUPPORTED_SCHEMA", v.SCHEMA),
    mechanism=_record(id=_MECHANISM_TEXT, name=_MECHANISM_TEXT, version=_MECHANISM_TEXT, revision=IDENT),
    run=_record(id=IDENT),
    operation=_record(name=_text("INVALID_OPERATION"), id=IDENT, configuration_id=IDENT, policy_id=IDENT),
    limitations=_TEXTS,
    evidence=_filled(
        "EVIDENCE_REQUIRED", list_of(_EVIDENCE, _distinct_ids("DUPLICATE_EVIDENCE_ID", is_name))
    ),
    measurements=_filled(
        "MEASUREMENTS_REQUIRED",
        list_of(_MEASUREMENT, _distinct_ids("DUPLICATE_MEASUREMENT_ID", v.is_measurement_id)),
    ),
)
