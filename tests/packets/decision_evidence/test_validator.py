import copy
import json

import pytest
from hypothesis import given, settings

from pytest_chp import check_packet, reduce_test_run
from tests.support.mutation import mutations

TAP = "WARN: slow disk\nFATAL: pool closed\nok 1 - adds\nnot ok 2 - rounds\n  expected: 3\n# tests 2\n"
SOURCE = {
    "protocol_version": "opsle.context-firewall.test-run-input/v1",
    "operation_id": "op-1",
    "source": {"id": "cart", "run_id": "7", "raw_evidence_ref": "logs/7.tap"},
    "process": {"exit_code": 1, "duration_ms": 40},
    "streams": [{"name": "stdout", "data": TAP}, {"name": "stderr", "data": "TIMEOUT: db\n"}],
}
BYTES = reduce_test_run(SOURCE)
PACKET = json.loads(BYTES)
GONE = object()
OTHER_HASH = "sha256:" + "0" * 64
COMPACT, REFERENCES = "PAYLOAD_LIMIT_CRITICAL_EVIDENCE_EXCEEDED", "PAYLOAD_LIMIT_OMITTED_NONCRITICAL_TEXT"
WARNING = PACKET["decision_evidence"]["warnings"][0]
HASH_ONLY = {key: value for key, value in WARNING.items() if key != "text"} | {"byte_count": 15}


def edited(path, value, original=PACKET):
    """`e.` stands for decision_evidence and `r.` for receipt."""
    holder = packet = copy.deepcopy(original)
    first, *rest = (int(key) if key.isdigit() else key for key in path.split("."))
    *parents, last = [{"e": "decision_evidence", "r": "receipt"}.get(first, first), *rest]
    for key in parents:
        holder = holder[key]
    if value is GONE:
        del holder[last]
    else:
        holder[last] = value
    return packet


def kinds(check):
    return {fault["code"]: fault["kind"] for fault in check.details["violations"]}


STRUCTURE = [
    ("UNSUPPORTED_PACKET_VERSION", "protocol_version", GONE),
    ("INVALID_IDENTITY", "operation_id", GONE),
    ("INVALID_IDENTITY", "e.source.id", ""),
    ("OBJECT_REQUIRED", "e.counts", []),
    ("OBJECT_REQUIRED", "e.failures.0.header", None),
    ("ARRAY_REQUIRED", "e.timeouts", {}),
    ("BOOLEAN_REQUIRED", "e.process.interrupted", 0),
    ("INVALID_MEASUREMENT", "e.counts.passed", True),
    ("INVALID_MEASUREMENT", "r.suppressed.categories.blank", 2**53),
    ("INVALID_STATUS", "e.status", "green"),
    ("INVALID_DISPOSITION", "e.disposition", None),
    ("UNSUPPORTED_ENUM_VALUE", "e.reason_codes", ["FLAKY"]),
    ("INVALID_DURATION", "e.process.duration_ms", 10**400),
    ("INVALID_EXIT_CODE", "e.process.exit_code", 256),
    ("INVALID_FAILURE_IDENTITY", "e.failures.0.identity", ""),
    ("INVALID_EVIDENCE_CATEGORY", "e.warnings.0.category", "timeout"),
    ("INVALID_EVIDENCE_CATEGORY", "r.suppressed.categories.run_verdict", 1),
    ("INVALID_STREAM_LOCATOR", "r.source.streams.1", GONE),
    ("INVALID_LINE_LOCATOR", "e.warnings.0.line", 0),
    ("INVALID_EVIDENCE_REPRESENTATION", "e.warnings.0.byte_count", 15),
    ("INVALID_EVIDENCE_REPRESENTATION", "e.warnings.0.text", GONE),
    ("STRING_REQUIRED", "e.warnings.0.text", None),
    ("MALFORMED_SHA256", "r.input_hash", OTHER_HASH + "\n"),
    ("UNSUPPORTED_RECEIPT_VERSION", "r.receipt_version", True),
    ("UNSUPPORTED_REDUCER", "r.reducer.name", "mine"),
    ("UNSUPPORTED_REDUCER_VERSION", "r.reducer.version", "0.5.0"),
    ("UNSUPPORTED_POLICY_REVISION", "r.configuration.policy_revision", "v2"),
    ("INVALID_PAYLOAD_CEILING", "r.configuration.max_output_bytes", 0),
    ("PAYLOAD_LIMIT_NOT_HONORED", "r.payload_limit.honored", False),
    ("UNSUPPORTED_DESTRUCTION_CLAIM", "r.raw_evidence.destroyed_by_reducer", True),
    ("INVALID_SOURCE_EVIDENCE_DISPOSITION", "r.raw_evidence.source_evidence_disposition", "KEPT"),
    ("UNSUPPORTED_SOURCE_PROTOCOL", "r.source.protocol_version", "v2"),
    ("INVALID_SOURCE_STREAM_COUNT", "r.source.streams", []),
    ("INVALID_SOURCE_STREAM", "r.source.streams.1.name", "stdout"),
]
CRYPTOGRAPHIC = [
    ("SEMANTIC_PAYLOAD_HASH_MISMATCH", "e.unknown", 1),
    ("CONFIGURATION_HASH_MISMATCH", "r.reducer.version", "0.4.0"),
    ("LINE_EVIDENCE_HASH_MISMATCH", "e.warnings.0.text", "WARN: fast disk"),
    ("INPUT_HASH_MISMATCH", "r.input_hash", OTHER_HASH),
    ("SOURCE_LINE_MISMATCH", "e.warnings.0.line", 99),
    ("SOURCE_LINE_MISMATCH", "e.failures.0.details.0.category", "stack_trace"),
    ("SOURCE_LINE_MISMATCH", "e.warnings.0", HASH_ONLY | {"byte_count": 14}),
]
CONSISTENCY = [
    ("NONCANONICAL_SET_ORDER", "e.reason_codes", [COMPACT, COMPACT]),
    ("SOURCE_ID_MISMATCH", "r.source.id", "till"),
    ("RUN_ID_MISMATCH", "r.source.run_id", None),
    ("NONCANONICAL_STREAM_ORDER", "r.source.streams", PACKET["receipt"]["source"]["streams"][::-1]),
    ("ORIGINAL_BYTE_COUNT_MISMATCH", "r.measurements.original_bytes", 1),
    ("RETAINED_COUNT_MISMATCH", "r.measurements.retained_evidence_count", 1),
    ("SUPPRESSED_COUNT_MISMATCH", "r.measurements.suppressed_evidence_count", 1),
    ("EVIDENCE_ACCOUNTING_MISMATCH", "r.measurements.original_event_count", 1),
    ("SUPPRESSION_CATEGORY_TOTAL_MISMATCH", "r.suppressed.categories.blank", 1),
    ("REDUCED_BYTE_COUNT_MISMATCH", "unknown", 1),
    ("DUPLICATE_EVIDENCE_LOCATOR", "e.warnings", [WARNING, WARNING]),
    ("RETAINED_LINE_COUNT_MISMATCH", "r.retained.event_count", 1),
    ("RETAINED_CATEGORY_MISMATCH", "r.retained.categories.0", GONE),
    ("PAYLOAD_CONFIGURATION_MISMATCH", "r.payload_limit.requested_bytes", 9000),
    ("PAYLOAD_CEILING_EXCEEDED", "r.payload_limit.requested_bytes", len(BYTES) - 1),
    ("PAYLOAD_ESCALATION_MISMATCH", "e.reason_codes", [REFERENCES]),
    ("CONTRADICTORY_PAYLOAD_REASONS", "e.reason_codes", [COMPACT, REFERENCES]),
    ("MISSING_PAYLOAD_CEILING", "r.payload_limit.affected", True),
    ("REASON_CODE_MISMATCH", "e.process.interrupted", True),
    ("DISPOSITION_MISMATCH", "e.disposition", "NEEDS_RAW_EVIDENCE"),
    ("STATUS_MISMATCH", "e.status", "passed"),
    ("ESCALATION_REQUIRED_MISMATCH", "r.raw_evidence.escalation_required", True),
    ("REDUCTION_COMPLETE_MISMATCH", "r.reduction_complete", False),
    ("IMPOSSIBLE_EVIDENCE_COUNTS", "e.counts.total", 3),
    ("FAILURE_COUNT_MISMATCH", "e.failures", []),
    ("MALFORMED_UTF8_EVIDENCE_MISSING", "e.reason_codes", ["MALFORMED_UTF8"]),
    ("UNCLASSIFIED_FLAG_MISMATCH", "r.unclassified_evidence_present", True),
    ("FAILURE_REGION_MISSING", "e.failures.0.details", GONE),
    ("INVALID_COMPACT_PACKET", "e.reason_codes", [COMPACT]),
    ("UNDECLARED_TEXT_SUPPRESSION", "e.warnings.0", HASH_ONLY),
    ("RAW_ESCALATION_AVAILABILITY_MISMATCH", "r.raw_evidence.escalation_available", False),
    ("RAW_EVIDENCE_DISPOSITION_MISMATCH", "r.raw_evidence.reference", None),
    ("SUPPRESSION_STATE_MISMATCH", "r.raw_evidence.suppressed_from_model_context", False),
    ("SOURCE_STREAM_RECEIPT_MISMATCH", "r.source.streams.0.byte_count", 1),
    ("SOURCE_METADATA_MISMATCH", "e.process.duration_ms", 41),
    ("SOURCE_AGGREGATE_MISMATCH", "e.counts.passed", 9),
    ("SOURCE_REASON_MISMATCH", "e.reason_codes", ["AGGREGATE_CONTRADICTION"]),
    ("SOURCE_UNCLASSIFIED_MISMATCH", "r.unclassified_evidence_present", True),
    ("SOURCE_EVENT_COUNT_MISMATCH", "r.measurements.original_event_count", 1),
    ("SOURCE_FAILURE_IDENTITY_MISMATCH", "e.failures.0.identity", "adds"),
    ("SOURCE_EVIDENCE_LOCATOR_MISMATCH", "e.fatal_errors", []),
    ("SOURCE_EVIDENCE_LOCATOR_MISMATCH", "e.failures.0.details", []),
    ("SOURCE_SUPPRESSION_ACCOUNTING_MISMATCH", "r.suppressed.categories", {"blank": 2}),
]
RULES = {"STRUCTURE": STRUCTURE, "CRYPTOGRAPHIC": CRYPTOGRAPHIC, "CONSISTENCY": CONSISTENCY}


@pytest.mark.parametrize(("kind", "code", "path", "value"), [(k, *r) for k in RULES for r in RULES[k]])
def test_each_rule_is_tripped(kind, code, path, value):
    check = check_packet(edited(path, value), SOURCE)
    assert kinds(check)[code] == kind
    assert (check.valid, check.details["sufficiency"]) == (False, "INVALID")


def test_an_honest_packet_is_verified_throughout():
    check = check_packet(BYTES, SOURCE)
    assert (check.format, check.violations, check.warnings) == ("decision-evidence", [], [])
    assert set(check.details["verification"].values()) == {"VERIFIED"}
    assert check.details["cryptographic_verification"] == "VERIFIED"
    assert check.details["raw_evidence"]["locator_verification"] == "CALLER_CLAIM_ONLY"


def test_what_was_not_supplied_is_not_called_verified():
    check = check_packet(edited("e.counts.total", 2.0))
    assert check.details["classification"] == "VALID_WITH_UNVERIFIED_SOURCE"
    assert check.details["cryptographic_verification"] == "PARTIAL"
    assert check.details["verification"]["packet_serialization"] == "NOT_SUPPLIED"
    assert [warning.rule for warning in check.warnings] == ["SOURCE_NOT_VERIFIED"]


def test_a_malformed_packet_stops_at_its_structure():
    check = check_packet(edited("r.raw_evidence", GONE), SOURCE)
    assert [(v.rule, v.path) for v in check.violations] == [("OBJECT_REQUIRED", "$.receipt.raw_evidence")]
    assert check.details["violations"][0]["path"] == "/receipt/raw_evidence"
    assert check.details["verification"]["reduced_bytes"] == "NOT_EVALUATED"
    assert check.details["raw_evidence"] is None


def test_a_reformatted_file_is_named_as_such():
    [violation] = check_packet(json.dumps(PACKET, indent=2), SOURCE).violations
    assert violation.rule == "NONCANONICAL_PACKET_BYTES"
    assert "reformatted" in violation.message


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("protocol_version", "v2"),
        ("streams", []),
        ("streams.1.name", "stdout"),
        ("streams.0.data", 1),
        ("streams.0.encoding", "hex"),
        ("streams.0", {"name": "stdout", "encoding": "base64", "data": "QQ"}),
        ("process", 1),
        ("process.exit_code", -9),
        ("process.duration_ms", "1"),
        ("process.interrupted", "no"),
    ],
)
def test_an_unusable_source_is_refused(path, value):
    source = edited(path, value, SOURCE)
    assert kinds(check_packet(BYTES, source)) == {"INVALID_SOURCE_MATERIAL": "STRUCTURE"}
    with pytest.raises(ValueError, match="INVALID_SOURCE_MATERIAL"):
        reduce_test_run(source)


def test_raw_streams_can_stand_in_for_the_source_input():
    assert check_packet(BYTES, SOURCE["streams"][::-1]).valid
    assert check_packet(BYTES, {"stdout": TAP, "stderr": "TIMEOUT: db\n"}).valid
    assert "INPUT_HASH_MISMATCH" in kinds(check_packet(BYTES, TAP))


@pytest.mark.parametrize("path", ["e.status", "r.source.id", "e.warnings.0.text", "e.failures.0.identity"])
def test_no_free_text_is_repeated(path):
    check = check_packet(edited(path, "Imogen Achterberg"), SOURCE)
    assert check.violations
    assert "Achterberg" not in repr(check)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(mutations({"packet": PACKET, "source": SOURCE}))
def test_no_mutation_crashes_the_check(pair):
    check = check_packet(pair.get("packet"), pair.get("source"))
    assert "PACKET-CHECK-FAILED" not in {violation.rule for violation in check.violations}
