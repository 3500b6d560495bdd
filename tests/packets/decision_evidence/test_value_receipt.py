import copy
import json
import shlex
import subprocess
import sys

import pytest

from pytest_chp import check_packet, reduce_test_run
from tests.support.docs import write_examples

GONE = object()
LOG = {
    "protocol_version": "opsle.context-firewall.test-run-input/v1",
    "operation_id": "fix",
    "source": {"id": "cart", "run_id": "7", "raw_evidence_ref": "7.tap"},
    "process": {"exit_code": 0},
    "streams": [{"name": "stdout", "data": "ok 1 - adds\n"}],
}
PACKET_BYTES = reduce_test_run(LOG)
PACKET = json.loads(PACKET_BYTES)
SIZE = len(PACKET_BYTES)
ESTIMATE = {
    "method": "list price",
    "experiment_id": None,
    "assumptions": ["no discount"],
    "input_measurement_ids": ["unknown", "initial_model_visible_bytes"],
    "comparability": "NOT_APPLICABLE",
}
TRIAL = {**ESTIMATE, "experiment_id": "e1", "comparability": "CONTROLLED"}


def measurement(id, unit, result, baseline=None, delta=None):
    return {
        "id": id,
        "unit": unit,
        "baseline": baseline,
        "result": result,
        "delta": delta,
        "class": "OBSERVED" if unit == "boolean" else "EXACT",
        "direction": "NEUTRAL",
        "source_verification": "VERIFIED",
        "operator_display": True,
        "limitations": [],
        "evidence_refs": ["log"],
        "aggregation": {"safe": False, "method": None},
        "derivation": None,
    }


RECEIPT = {
    "schema": "opsle.value-receipt.v1",
    "mechanism": {"id": "opsle.context-firewall", "name": "Firewall", "version": "0.3.0", "revision": None},
    "run": {"id": "7"},
    "operation": {
        "name": "reduce",
        "id": "fix",
        "configuration_id": PACKET["receipt"]["configuration"]["identity"],
        "policy_id": "tap-subset-policy/v1",
    },
    "limitations": [],
    "evidence": [
        {"id": "log", "kind": "CONTENT_HASH", "locator": "sha256:" + "a" * 64, "trust": "VERIFIED"},
        {"id": "file", "kind": "URI", "locator": "7.tap", "trust": "UNVERIFIED"},
    ],
    "measurements": [
        measurement("raw_bytes", "byte", 12),
        measurement("initial_model_visible_bytes", "byte", SIZE, 12, SIZE - 12),
        measurement("bytes_initially_avoided", "byte", 12, SIZE, 12 - SIZE),
        measurement("initial_reduction_ratio", "ratio", f"{12 - SIZE}/12"),
        measurement("original_evidence_events", "event", 1),
        measurement("retained_evidence_events", "event", 0),
        measurement("suppressed_evidence_events", "event", 1),
        measurement("ambiguous_evidence_events", "event", 0),
        measurement("payload_ceiling_bytes", "byte", None),
        measurement("escalation_required", "boolean", False),
        measurement("raw_locator_available", "boolean", True),
    ],
}


def changed(document, changes):
    document = copy.deepcopy(document)
    for pointer, value in changes.items():
        *parents, last = (int(key) if key.isdigit() else key for key in pointer.split("/")[1:])
        holder = document
        for key in parents:
            holder = holder[key]
        if value is GONE:
            del holder[last]
        else:
            holder[last] = value
    return document


def faults(receipt, source=None):
    check = check_packet(receipt, source)
    assert check.format == "value-receipt"
    assert [v.rule for v in check.violations] == [each["code"] for each in check.details["violations"]]
    return [(each["code"], each["path"]) for each in check.details["violations"]]


def test_an_honest_receipt_is_valid_and_says_when_its_packet_was_not_seen():
    alone, held = check_packet(RECEIPT), check_packet(RECEIPT, PACKET_BYTES)
    assert (alone.valid, [w.rule for w in alone.warnings]) == (True, ["SOURCE_NOT_VERIFIED"])
    assert (held.violations, held.warnings) == ([], [])
    assert held.details["profile"] == "opsle.decision-evidence.context-firewall-value/v1"


@pytest.mark.parametrize(
    ("pointer", "value", "codes"),
    [
        ("/schema", "opsle.value-receipt.v2", "UNSUPPORTED_SCHEMA"),
        ("/schema", GONE, "REQUIRED_FIELD_MISSING UNSUPPORTED_SCHEMA"),
        ("/mechanism", [], "OBJECT_REQUIRED"),
        ("/mechanism/name", "", "INVALID_MECHANISM"),
        ("/run/id", GONE, "INVALID_IDENTITY REQUIRED_FIELD_MISSING"),
        ("/operation/name", None, "INVALID_OPERATION"),
        ("/limitations", "none", "ARRAY_REQUIRED"),
        ("/evidence/1/id", 3, "INVALID_EVIDENCE_ID"),
        ("/evidence/1/id", "log", "DUPLICATE_EVIDENCE_ID"),
        ("/evidence/0/kind", {}, "INVALID_EVIDENCE_KIND"),
        ("/evidence/0/locator", "", "INVALID_EVIDENCE_LOCATOR"),
        ("/evidence/0/locator", "sha256:" + "a" * 64 + "\n", "MALFORMED_CONTENT_HASH"),
        ("/evidence/0/trust", "HIGH", "INVALID_TRUST_STATE"),
        ("/measurements", [], "MEASUREMENTS_REQUIRED"),
        ("/measurements/0", None, "OBJECT_REQUIRED"),
        ("/measurements/0/id", {"failure_prevented": 1}, "INVALID_MEASUREMENT_ID"),
        ("/measurements/0/id", "Raw", "INVALID_MEASUREMENT_ID"),
        ("/measurements/1/id", "raw_bytes", "DUPLICATE_MEASUREMENT_ID"),
        ("/measurements/3/result", 10**400, "INVALID_VALUE"),
        ("/measurements/0/result", True, "INVALID_NONNEGATIVE_INTEGER"),
        ("/measurements/0/result", 12.0, ""),
        ("/measurements/0/delta", GONE, "DELTA_WITHOUT_NUMERIC_STATE INVALID_VALUE REQUIRED_FIELD_MISSING"),
        ("/measurements/1/delta", 0, "DELTA_MISMATCH"),
        ("/measurements/0/unit", "mile", "INVALID_UNIT"),
        ("/measurements/0/class", [], "INVALID_MEASUREMENT_CLASS"),
        ("/measurements/0/direction", "UP", "INVALID_DIRECTION"),
        ("/measurements/9/source_verification", 1, "INVALID_SOURCE_VERIFICATION"),
        ("/measurements/0/source_verification", "OBSERVED", "EXACT_REQUIRES_VERIFIED_SOURCE"),
        ("/measurements/0/operator_display", 1, "BOOLEAN_REQUIRED"),
        ("/measurements/0/evidence_refs", [], "EVIDENCE_REFS_REQUIRED"),
        ("/measurements/0/evidence_refs", ["x", "log", "x", []], "UNRESOLVED_EVIDENCE_REF " * 3),
        ("/measurements/0/aggregation", {"safe": True}, "INVALID_AGGREGATION"),
        ("/measurements/0/aggregation", {"safe": True, "method": "SUM"}, ""),
        ("/measurements/0/aggregation", {"safe": True, "method": None}, "UNSAFE_AGGREGATION"),
        ("/measurements/8/aggregation", {"safe": True, "method": "SUM"}, "UNSAFE_AGGREGATION"),
        ("/measurements/0/aggregation", {"safe": False, "method": "SUM"}, "UNSAFE_AGGREGATION_METHOD"),
        ("/measurements/0/derivation", "guess", "INVALID_DERIVATION"),
        ("/measurements/0/derivation", ESTIMATE, "ASSUMPTIONS_EXCEED_CLASS"),
    ],
    ids=lambda value: str(value)[:40] if isinstance(value, str) else "",
)
def test_a_wrong_field_is_named(pointer, value, codes):
    assert faults(changed(RECEIPT, {pointer: value})) == [(code, pointer) for code in codes.split()]


@pytest.mark.parametrize(
    ("fields", "code", "below"),
    [
        ({"unit": "boolean"}, "INVALID_BOOLEAN_MEASUREMENT", ""),
        ({"unit": "state"}, "INVALID_STATE_MEASUREMENT", ""),
        ({"limitations": [""]}, "STRING_REQUIRED", "/limitations/0"),
        ({"id": "failures_prevented"}, "COUNTERFACTUAL_CLASS_MISUSE", "/class"),
        ({"id": "failures_prevented", "class": "MODELED", "derivation": ESTIMATE}, None, None),
        ({"class": "MODELED"}, "DERIVATION_REQUIRED", "/derivation"),
        ({"class": "EXPERIMENTAL", "derivation": ESTIMATE}, "CONTROLLED_EXPERIMENT_REQUIRED", "/derivation"),
        ({"class": "EXPERIMENTAL", "derivation": TRIAL}, None, None),
        (
            {"class": "MODELED", "derivation": {**ESTIMATE, "comparability": "ROUGH"}},
            "INVALID_COMPARABILITY",
            "/derivation/comparability",
        ),
        (
            {"unit": "percent", "aggregation": {"safe": True, "method": "SUM"}},
            "UNSAFE_AGGREGATION",
            "/aggregation",
        ),
        ({"unit": "usd", "baseline": 0.1, "result": 0.3, "delta": 0.2}, None, None),
    ],
)
def test_a_measurement_claims_no_more_than_its_class_and_unit_allow(fields, code, below):
    receipt = changed(RECEIPT, {f"/measurements/0/{key}": value for key, value in fields.items()})
    assert faults(receipt) == ([(code, f"/measurements/0{below}")] if code else [])


def test_an_estimate_of_money_rests_on_tokens():
    cost = {**measurement("cost", "usd", 0.5), "class": "ESTIMATED", "derivation": ESTIMATE}
    receipt = changed(RECEIPT, {"/measurements/0": cost})
    assert faults(receipt) == [("MONETARY_ESTIMATE_WITHOUT_TOKENS", "/measurements/0/derivation")]
    assert faults(changed(receipt, {"/measurements/1/unit": "token"})) == []


def test_without_evidence_no_reference_resolves():
    first, *others = faults(changed(RECEIPT, {"/evidence": []}))
    assert first == ("EVIDENCE_REQUIRED", "/evidence")
    assert [code for code, _ in others] == ["UNRESOLVED_EVIDENCE_REF"] * 11


@pytest.mark.parametrize(
    ("in_receipt", "in_packet", "codes"),
    [
        ({"/mechanism/id": "other"}, {}, "MECHANISM_MISMATCH"),
        (
            {"/mechanism/version": "0.4.0"},
            {"/receipt/reducer/version": "0.3.0"},
            "MECHANISM_VERSION_MISMATCH",
        ),
        ({"/mechanism/version": "0.4.0"}, {"/receipt/reducer/version": "0.4.0"}, ""),
        ({}, {"/receipt/reducer/version": "0.4.0"}, ""),
        ({"/run/id": None}, {"/receipt/source/run_id": GONE}, "RUN_ID_MISMATCH"),
        ({"/run/id": None}, {"/receipt/source/run_id": None}, ""),
        ({"/operation/id": "other"}, {}, "OPERATION_ID_MISMATCH"),
        ({"/operation/configuration_id": None}, {}, "CONFIGURATION_ID_MISMATCH"),
        ({"/operation/policy_id": None}, {}, "POLICY_ID_MISMATCH"),
        ({"/measurements/0": GONE}, {}, "MEASUREMENT_PROFILE_MISMATCH MEASUREMENT_REQUIRED"),
        ({"/measurements/0/class": "OBSERVED"}, {}, "MEASUREMENT_SEMANTICS_MISMATCH"),
        ({"/measurements/0/result": 13}, {}, "MEASUREMENT_VALUE_MISMATCH"),
        ({"/measurements/1/baseline": SIZE, "/measurements/1/delta": 0}, {}, "MEASUREMENT_VALUE_MISMATCH"),
        ({}, {"/receipt/measurements/original_event_count": True}, "MEASUREMENT_VALUE_MISMATCH"),
        ({}, {"/receipt/raw_evidence/reference": None}, "MEASUREMENT_VALUE_MISMATCH"),
        ({}, {"/receipt/raw_evidence/reference": GONE}, ""),
        ({}, {"/receipt/measurements/reduced_bytes": "many"}, "MEASUREMENT_VALUE_MISMATCH " * 4),
        ({"/run/id": "other", "/limitations": None}, {}, "ARRAY_REQUIRED"),
    ],
)
def test_a_receipt_is_held_to_its_packet(in_receipt, in_packet, codes):
    found = faults(changed(RECEIPT, in_receipt), changed(PACKET, in_packet))
    assert [code for code, _ in found] == codes.split()


def test_an_empty_log_has_no_ratio():
    found = faults(
        changed(RECEIPT, {"/measurements/3/result": None}),
        reduce_test_run({**LOG, "streams": [{"name": "stdout", "data": ""}]}),
    )
    assert ("MEASUREMENT_VALUE_MISMATCH", "/measurements/raw_bytes/result") in found
    assert not any("ratio/" in path for _, path in found)


def test_the_source_must_be_a_packet():
    assert faults(RECEIPT, "ok 1 - adds") == [("PACKET_REQUIRED", "/packet")]


def test_the_gate_blocks_an_inflated_receipt(project):
    project.agent("""
        def decide(task, run):
            run.packet(dict(task.facts["receipt"]), source=task.facts["packet"])
            return "sent"
    """)
    inflated = changed(RECEIPT, {"/measurements/0/result": 9000})
    project.goldens(
        *(
            {"id": id, "input": "Send it.", "facts": {"receipt": receipt, "packet": PACKET}}
            for id, receipt in (("honest", RECEIPT), ("inflated", inflated))
        )
    )
    outcome = project.run()
    assert "invalid_packet" in outcome.codes("inflated")
    assert "invalid_packet" not in outcome.codes("honest")


def test_recognising_a_packet_loads_no_rules_for_receipts():
    code = "import sys, pytest_chp; pytest_chp.check_packet({}); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert "decision_evidence" in loaded
    assert "value_receipt" not in loaded


@pytest.fixture
def folder(project):
    (project.folder / "packet.json").write_bytes(PACKET_BYTES)
    project.write("log.json", json.dumps(LOG))
    return project.folder


def results(path):
    assert check_packet(path).valid
    return {each["id"]: each["result"] for each in json.loads(path.read_bytes())["measurements"]}


def test_the_documented_commands(folder, chp):
    write_examples("docs/packet-formats.md#value-receipts", folder)
    lines = (folder / "receipt.sh").read_text().splitlines()
    assert [chp(*shlex.split(line)[1:]).status for line in lines] == [0, 0]
    assert results(folder / "receipt.json").items() >= {
        ("validation_classification", "VALID"),
        ("source_backed_verification", True),
        ("tamper_detected", False),
    }


@pytest.mark.parametrize(
    ("changes", "expected", "operation"),
    [
        ({"/decision_evidence/process/duration_ms": 5}, {"tamper_detected": True}, "fix"),
        (
            {"/operation_id": 5},
            {"verification_claims_evaluated": 0, "hash_verification_performed": False},
            None,
        ),
    ],
)
def test_an_invalid_packet_gets_a_receipt(folder, chp, changes, expected, operation):
    (folder / "packet.json").write_text(json.dumps(changed(PACKET, changes)))
    assert chp("packet", "check", "packet.json", "--value-receipt", "new/receipt.json").status == 1
    path = folder / "new/receipt.json"
    assert results(path).items() >= {**expected, "source_backed_verification": False}.items()
    assert json.loads(path.read_bytes())["operation"]["id"] == operation


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("gone.json --value-receipt receipt.json", "unreadable"),
        ("packet.json --source gone.json --value-receipt receipt.json", "unreadable"),
        ("log.json --value-receipt receipt.json", "only the check of a decision-evidence packet"),
        ("packet.json --value-receipt ./packet.json", "would replace the input"),
        ("packet.json --value-receipt .", "not a regular file"),
        ("packet.json --value-receipt -", "not a regular file"),
        ("packet.json --value-receipt log.json/receipt.json", "cannot be written"),
    ],
)
def test_a_receipt_that_cannot_be_written_changes_nothing(folder, chp, arguments, reason):
    def files():
        return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    before = files()
    outcome = chp("packet", "check", *arguments.split())
    assert (outcome.status, files()) == (2, before)
    assert reason in outcome.output.partition("no value receipt was written")[2]


@pytest.mark.parametrize("name", ["exp-001-offline-freeze", "prompt-005"])
def test_a_published_receipt_fits_its_own_packet_only(shared, name):
    folder = shared / "samples/value-receipt" / name
    receipt = folder / "producer-receipt.json"
    assert faults(receipt) == faults(receipt, folder / "packet.json") == []
    assert ("RUN_ID_MISMATCH", "/run/id") in faults(receipt, PACKET)


def test_our_receipt_is_the_published_one_but_for_revision_and_wording(shared, project, chp):
    sample, path = shared / "samples/value-receipt/exp-001-offline-freeze", project.folder / "receipt.json"
    inputs = sample / "packet.json", "--source", sample / "source-input.json"
    assert chp("packet", "check", *inputs, "--value-receipt", path).status == 0
    published = json.loads((sample / "validation-receipt.json").read_bytes())
    assert faults(published) == []
    ours = {"/mechanism/revision": None, "/limitations": json.loads(path.read_bytes())["limitations"]}
    assert path.read_text() == json.dumps(changed(published, ours), separators=(",", ":")) + "\n"
