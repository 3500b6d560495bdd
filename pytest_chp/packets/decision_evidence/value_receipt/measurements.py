"""A measurement's figures fit its unit, and it claims no more than its class allows."""

from collections.abc import Iterator, Mapping

from pytest_chp.packets.decision_evidence.faults import Audit
from pytest_chp.packets.decision_evidence.shapes import is_name
from pytest_chp.packets.decision_evidence.value_receipt import vocabulary as v
from pytest_chp.packets.decision_evidence.value_receipt.vocabulary import at, items
from pytest_chp.packets.decision_evidence.vocabulary import Json, is_integer, is_number

Broken = Iterator[tuple[str, str, str]]
"""Each code, with a pointer below the measurement and a message."""

_TOLERANCE = 1e-12


def check_measurements(audit: Audit) -> None:
    listed = items(audit.packet.get("measurements"))
    # Reversed, so that the first holder of an id wins.
    units = {
        each["id"]: each.get("unit") for each in reversed(listed) if v.is_measurement_id(at(each, "/id"))
    }
    for index, each in enumerate(listed):
        if isinstance(each, dict):
            for code, path, message in (*_figures(each), *_backing(each, units), *_summing(each)):
                audit.add(code, f"/measurements/{index}{path}", message)


def _figures(measurement: Json) -> Broken:
    baseline, result, delta, unit = (at(measurement, p) for p in ("/baseline", "/result", "/delta", "/unit"))
    if is_number(baseline) and is_number(result):
        if not is_number(delta) or abs(float(result) - baseline - delta) > _TOLERANCE:
            yield "DELTA_MISMATCH", "/delta", "It must be the result less the baseline."
    elif delta is not None:
        yield "DELTA_WITHOUT_NUMERIC_STATE", "/delta", "It must be null unless both figures are numbers."

    given = {
        path: value for path, value in (("/baseline", baseline), ("/result", result)) if value is not None
    }
    for path, value in given.items():
        if unit in v.WHOLE_UNITS and not is_integer(value):
            yield "INVALID_NONNEGATIVE_INTEGER", path, "It must be an integer from 0 to 2^53-1, or null."
    if unit == "boolean" and not all(isinstance(value, bool) for value in given.values()):
        yield "INVALID_BOOLEAN_MEASUREMENT", "", "The baseline and the result must be booleans or null."
    if unit == "state" and not all(isinstance(value, str) for value in given.values()):
        yield "INVALID_STATE_MEASUREMENT", "", "The baseline and the result must be strings or null."


def _backing(measurement: Json, units: Mapping[str, object]) -> Broken:
    grade, id, derivation = (measurement.get(key) for key in ("class", "id", "derivation"))
    assumptions = items(at(derivation, "/assumptions"))
    if grade in v.INFERRED:
        if not (is_name(at(derivation, "/method")) and assumptions):
            yield "DERIVATION_REQUIRED", "/derivation", "An inferred figure needs a method and assumptions."
        inputs = filter(is_name, items(at(derivation, "/input_measurement_ids")))
        if measurement.get("unit") == "usd" and "token" not in map(units.get, inputs):
            yield "MONETARY_ESTIMATE_WITHOUT_TOKENS", "/derivation", "No input is a measurement in tokens."
    elif grade in v.FACTUAL:
        if assumptions:
            yield "ASSUMPTIONS_EXCEED_CLASS", "/derivation", "A factual figure cannot rest on assumptions."
        if isinstance(id, str) and ("failure_prevented" in id or "failures_prevented" in id):
            yield "COUNTERFACTUAL_CLASS_MISUSE", "/class", "A failure that did not happen is not a fact."
        if grade == "EXACT" and measurement.get("source_verification") != "VERIFIED":
            yield "EXACT_REQUIRES_VERIFIED_SOURCE", "/source_verification", "It must be VERIFIED for EXACT."
    elif grade == "EXPERIMENTAL":
        is_controlled = at(derivation, "/comparability") == "CONTROLLED"
        if not (is_controlled and is_name(at(derivation, "/experiment_id"))):
            yield "CONTROLLED_EXPERIMENT_REQUIRED", "/derivation", "It must name a CONTROLLED experiment."


def _summing(measurement: Json) -> Broken:
    aggregation = at(measurement, "/aggregation")
    if not v.is_aggregation(aggregation):
        return
    can_be_summed = (
        measurement.get("class") in v.FACTUAL
        and measurement.get("unit") not in v.UNSUMMABLE_UNITS
        and is_number(measurement.get("result"))
    )
    if aggregation["safe"] and not (can_be_summed and aggregation["method"] == "SUM"):
        yield "UNSAFE_AGGREGATION", "/aggregation", "Only a SUM of factual amounts is safe."
    if not aggregation["safe"] and aggregation["method"] is not None:
        yield "UNSAFE_AGGREGATION_METHOD", "/aggregation", "The method must be null unless it is safe."
