import base64
import json
import runpy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_chp import check_packet, reduce_test_run
from pytest_chp.packets.decision_evidence.canonical import canonical
from pytest_chp.packets.decision_evidence.tap import Output
from tests.support.docs import write_examples

LOOSE = {
    "  ok 1 - adds": "successful_test",
    "ok 2 # todo later": "successful_test",
    "ok 3 - x #Skip slow": "skipped_test",
    "ok 4 - x # skipped": "successful_test",
    "not ok 5 # SKIP": "failed_test",
    "not ok 6 - x # TODO": "unclassified",
    "okay": "unclassified",
    "ok 7 a\rb": "unclassified",
    "\x1b[1;32mok\x1b[0m\r": "successful_test",
    "\x1b]8;file:/a\x07ok": "successful_test",
    "\x1b];#;/a\x07ok": "successful_test",
    "#pass 1 ": "aggregate_source",
    "# tests 1": "aggregate_source",
    "# tests ١": "unclassified",
    "1..4": "structure",
    "1..0 # none": "unclassified",
    "# Subtest: cart": "structure",
    " ...": "structure",
    "# RUNNER CRASH: x": "fatal_error",
    "FATAL:": "unclassified",
    "TIMEOUT: db": "timeout",
    "WARN: disk": "abnormal_warning",
    "# duration_ms 1.5": "duration_source",
    "# note: duration_ms unknown": "duration_source",
    "# note: hello": "informational",
    " \ufeff": "blank",
    "\x85": "unclassified",
}
DETAILS = {
    "  Expected: 3": "assertion",
    "TypeError: x": "stack_trace",
    "  at run": "stack_trace",
    "message: in f (a.js:1:2) ": "stack_trace",
    "ERROR: x": "failure_message",
    "FATAL: x": "failure_detail",
    "": "failure_detail",
}


def source_of(stdout, exit_code=0):
    return {
        "protocol_version": "opsle.context-firewall.test-run-input/v1",
        "operation_id": "op-1",
        "source": {"id": "cart", "raw_evidence_ref": "logs/7.tap"},
        "process": {"exit_code": exit_code},
        "streams": [{"name": "stdout", "encoding": "base64", "data": base64.b64encode(stdout).decode()}],
    }


def evidence_of(packet):
    return json.loads(packet)["decision_evidence"]


@pytest.mark.parametrize(("before", "table"), [("", LOOSE), ("not ok\n", DETAILS)])
def test_lines_are_classified(before, table):
    found = {line: Output({"stdout": f"{before}{line}\n".encode()}).lines[-1].category for line in table}
    assert found == table


def test_a_failure_ends_with_its_stream():
    output = Output({"stdout": b"\xef\xbb\xbfnot ok 1\n", "stderr": b"FATAL: x"})
    assert [line.category for line in output.lines] == ["failed_test", "fatal_error"]
    assert output.failures[0].identity == "(unnamed test)"


@pytest.mark.parametrize(
    ("value", "printed"),
    [
        (
            [12.0, -0.0, 0.00005, 1e-6, 1e-7, 1e21, 1e20],
            "[12,0,0.00005,0.000001,1e-7,1e+21,100000000000000000000]",
        ),
        ([2**53 + 1, 2**63, -1.5e-10], "[9007199254740992,9223372036854776000,-1.5e-10]"),
        ({"\uffff": None, "😀": True}, '{"😀":true,"\uffff":null}'),
        ("\ud800\x1f\n\x7f\u2028", '"\\ud800\\u001f\\n\x7f\u2028"'),
    ],
)
def test_json_is_printed_as_javascript_prints_it(value, printed):
    assert canonical(value) == printed.encode()


def test_a_lower_ceiling_gives_a_smaller_mode_and_then_an_error():
    source = source_of(f"WARN: {'w' * 900}\nnot ok 1 - x\n{'d' * 900}\n".encode(), 1)
    ceiling = 9999
    for reasons in (
        [],
        ["PAYLOAD_LIMIT_OMITTED_NONCRITICAL_TEXT"],
        ["PAYLOAD_LIMIT_CRITICAL_EVIDENCE_EXCEEDED"],
    ):
        packet = reduce_test_run(source, max_output_bytes=ceiling)
        assert evidence_of(packet)["reason_codes"] == reasons
        assert check_packet(packet, source).details["verification"]["line_evidence_hashes"] == "VERIFIED"
        ceiling = len(packet) - 1
    assert check_packet(packet).details["verification"]["line_evidence_hashes"] == "PARTIAL"
    with pytest.raises(ValueError, match="PAYLOAD_CEILING_TOO_SMALL"):
        reduce_test_run(source, max_output_bytes=ceiling)


@pytest.mark.parametrize(
    ("stdout", "ceiling", "error"),
    [
        ("ok\n", True, "max_output_bytes must be"),
        ("ok\nnot ok\n# pass 1\n", None, "IMPOSSIBLE_EVIDENCE_COUNTS"),
        (f"# tests {'9' * 5000}\n", None, "INVALID_MEASUREMENT"),
        (f"FATAL: {'x' * 3000}\n", 3000, "PAYLOAD_CEILING_TOO_SMALL"),
    ],
    ids=["ceiling", "partial summary", "huge summary", "only a fatal error"],
)
def test_no_packet_is_better_than_an_invalid_one(stdout, ceiling, error):
    with pytest.raises(ValueError, match=error):
        reduce_test_run(source_of(stdout.encode()), max_output_bytes=ceiling)


def test_a_pass_with_no_tests_is_warned_of():
    source = source_of(b"")
    assert [w.rule for w in check_packet(reduce_test_run(source), source).warnings] == ["NO_TESTS_RAN"]


_lines = st.sampled_from([*LOOSE, *DETAILS, "w" * 700, "FATAL: " + "f" * 700]) | st.text(max_size=8)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.lists(_lines, max_size=8).map(lambda lines: "\n".join(lines).encode()) | st.binary(max_size=6),
    st.sampled_from([0, 1, None]),
    st.none() | st.integers(1800, 3500),
)
def test_whatever_is_emitted_is_valid(stdout, exit_code, ceiling):
    source = source_of(stdout, exit_code)
    try:
        packet = reduce_test_run(source, max_output_bytes=ceiling)
    except ValueError as error:
        refusal = str(error).partition(":")[0]
    else:
        assert check_packet(packet, source).violations == []
        return
    assert refusal == "IMPOSSIBLE_EVIDENCE_COUNTS" or (ceiling and refusal == "PAYLOAD_CEILING_TOO_SMALL")


def test_the_example_in_the_docs_runs(tmp_path):
    write_examples("docs/packet-formats.md#decision-evidence", tmp_path)
    assert runpy.run_path(str(tmp_path / "hand_off.py"))["check"].valid
