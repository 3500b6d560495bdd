import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_chp import check_packet, expand_context, probe_context
from tests.support.mutation import mutations

GOAL = {"id": "g2", "description": "Read.", "priority": 0.2, "status": "active"}
STEP = {"step": 2, "decision": "Wait.", "reasoning": ""}
PROBES = [{"id": "retries", "question": "How many retries?", "accept": ["37"]}]


def rules(found):
    """Warnings are in lower case."""
    return [v.rule for v in found.violations] + [w.rule.lower() for w in found.warnings]


def said(*texts, output=""):
    return {
        "conversation": [{"role": "user", "content": text} for text in (*texts, "Thank you. " * 50)],
        "tool_history": [{"tool": "look_up", "input": "", "output": output}],
    }


def test_a_faithful_packet_has_no_finding(packet_with, source):
    found = check_packet(packet_with(("workers", "16"), ("database", "Postgres")), source=source)
    assert (found.format, rules(found)) == ("cmchp", [])
    assert found.details["facts"] == {"grounded": 1, "ungrounded": 0, "unchecked": 1}


@pytest.mark.parametrize(
    ("path", "value", "expected"),
    [
        ("cmchp_version", 0.1, "CM-VERSION"),
        ("raw_token_budget", True, "CM-SCHEMA"),
        ("raw_token_budget", 4000.0, ""),
        ("goals.0", "text", "CM-SCHEMA"),
        ("goals.0.priority", 1.1, "CM-SCHEMA"),
        ("agent_state.constraints", [3], "CM-SCHEMA"),
        ("agent_state.mood", "calm", "CM-UNKNOWN-KEY"),
        ("session_id", "0b9d1c52", "CM-FORMAT"),
        ("timestamp", "2029-02-29T09:00:00Z", "CM-FORMAT"),
        ("timestamp", "2029-02-28T09:00:00", "CM-FORMAT"),
        ("goals", [], "CM-NO-GOALS"),
        ("continuation_hint", " ", "CM-HINT"),
        ("continuation_hint", "é" * 501, "CM-HINT cm-no-saving"),
        ("compression.compressed_token_count", 201, "CM-EXPANDED CM-RATIO"),
        ("compression.compression_ratio", 1.5, "CM-EXPANDED CM-RATIO"),
        ("compression.compression_ratio", 0.52, "CM-RATIO"),
        ("compression.compression_ratio", 0.51, ""),
        ("compression.model_used", "", "cm-model-used"),
        ("compression.original_token_count", 9000, "CM-RATIO cm-token-claim"),
        ("goals.0.subgoals", [GOAL, GOAL], "CM-GOAL-ID"),
        ("goals.0.status", "completed", "cm-goal-state"),
        ("goals.0", {**GOAL, "id": "g1", "status": "completed", "subgoals": [GOAL]}, "cm-goal-state"),
        ("decision_trace", [STEP, STEP], "CM-STEP-ORDER"),
        ("open_tool_calls.0.arguments.path", "logs/export.log", "cm-call-done"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_one_changed_field(packet_with, source, path, value, expected):
    holder = packet = packet_with()
    *way, last = (int(part) if part.isdigit() else part for part in path.split("."))
    for part in way:
        holder = holder[part]
    holder[last] = value
    assert rules(check_packet(packet, source=source)) == expected.split()


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ([("db", "Postgres"), ("db", "healthy")], "CM-MEMORY-KEY"),
        ([("db", "Postgres"), ("db", "Postgres")], "cm-memory-key"),
        ([("rows", "48200")], ""),
        ([("rows", "8,200")], "CM-UNGROUNDED"),
        ([("rows", "8,200", "inference")], "cm-ungrounded"),
        ([("log", "See Export.log.")], ""),
        ([("log", "logs/import.log")], "CM-UNGROUNDED"),
        ([("retries", "37", "user_provided")], "cm-wrong-source"),
        ([("workers", "16", "tool_result")], "cm-wrong-source"),
        ([("workers", "250"), ("batchSize", "16")], "CM-CONTRADICTED CM-CONTRADICTED"),
        ([("retry_count", "48,200")], "CM-CONTRADICTED"),
        ([("stats", "rows=37 retries=48200")], "CM-CONTRADICTED"),
        ([("workers", "250", "inference")], "cm-disputed"),
        ([("stats", "250 workers and 37 retries")], "cm-disputed"),
        ([("stats", "16 workers and 37 retries")], ""),
        ([("parallelism", "16")], ""),
        ([(f"k{n}", "16") for n in range(201)], "cm-not-audited cm-no-saving"),
    ],
)
def test_facts(packet_with, source, facts, expected):
    assert rules(check_packet(packet_with(*facts), source=source)) == expected.split()


ORDERS = json.dumps([{"order_id": "A-1001", "total": 120}, {"order_id": "A-1002", "total": 85}])


@pytest.mark.parametrize(
    ("conversation", "key", "true", "false", "expected"),
    [
        (
            said(output=ORDERS),
            "order",
            "Order A-1001 has a total of 120.",
            "Order A-1001 has a total of 85.",
            "CM-CONTRADICTED",
        ),
        (said(output=ORDERS), "order_A-1001_total", "120", "85", "CM-CONTRADICTED"),
        (said(output="p50_ms=12 p99_ms=480"), "p99_ms", "480", "12", "CM-CONTRADICTED"),
        (said("We have 40 chairs and 12 tables."), "chairs", "40", "12", "cm-disputed"),
        (said("The rent is $900, and the deposit is $1,800."), "deposit", "$1800", "$900", "CM-CONTRADICTED"),
        (
            said("The backup job is not running on the replica."),
            "backup",
            "The backup job is not running on the replica",
            "The backup job is running on the replica",
            "CM-CONTRADICTED",
        ),
    ],
)
def test_real_words_tied_to_the_wrong_thing(packet_with, conversation, key, true, false, expected):
    assert rules(check_packet(packet_with((key, true)), source=conversation)) == []
    assert rules(check_packet(packet_with((key, false)), source=conversation)) == [expected]


@pytest.mark.parametrize("update", ["Make it 90.", "timeout=90", "Raise the timeout to 90 seconds."])
def test_an_updated_figure_is_no_violation(packet_with, update):
    assert check_packet(packet_with(("timeout", "90")), source=said("timeout=30", update)).valid


def test_a_message_repeats_no_personal_data(packet_with):
    conversation = said(output="card=4111111111111111 ticket=7788")
    found = check_packet(packet_with(("card", "7788"), ("ssn", "219-09-9999")), source=conversation)
    messages = " ".join(v.message for v in found.violations)
    assert sorted(rules(found)) == ["CM-CONTRADICTED", "CM-UNGROUNDED"]
    assert "4111" not in messages
    assert "9999" not in messages


def test_a_missing_or_bad_source_is_visible(packet_with):
    assert rules(check_packet(packet_with())) == ["cm-no-source"]
    assert rules(check_packet(packet_with(), source={"conversation": ["hello"]})) == ["CM-BAD-SOURCE"]


@pytest.mark.parametrize(
    ("fact", "probes", "expected"),
    [
        (("retries", "37"), {"_note": "", "slow_export": PROBES}, ""),
        (("workers", "16"), PROBES, "CM-WORSE-THAN-TAIL cm-probe-lost"),
        (("retries", "37"), [{**PROBES[0], "accept": ["8200", " "]}], "CM-PROBE-UNANSWERABLE"),
        (("retries", "37"), {"another": PROBES}, "CM-BAD-PROBES"),
        (("retries", "37"), [{**PROBES[0], "accept": "37"}], "CM-BAD-PROBES"),
    ],
)
def test_probes(packet_with, source, fact, probes, expected):
    assert rules(probe_context(packet_with(fact), source, probes)) == expected.split()


def test_a_reader_answers_once_for_each_context(packet_with, source):
    replies = iter(['{"retries": 37}', "{}", '```json\n{"retries": "UNKNOWN"}\n```'])
    found = probe_context(packet_with(), source, PROBES, chat=lambda messages: next(replies))
    assert found.details["probes_right"] == {"full": 1, "packet": 0, "truncated": 0}
    with pytest.raises(ValueError, match="no score"):
        probe_context(packet_with(), source, PROBES, chat=lambda messages: "Sorry.")


@settings(max_examples=150, derandomize=True, deadline=None)
@given(data=st.data())
def test_no_damage_crashes_the_check(packet_with, source, data):
    parts = [packet_with(), source, PROBES]
    n = data.draw(st.sampled_from([0, 0, 1, 2]))
    parts[n] = data.draw(mutations(parts[n]))
    found = check_packet(parts[0], source=parts[1]) if n < 2 else check_packet(parts[0])
    assert found.valid or all(v.message for v in found.violations)
    if n == 2:
        assert probe_context(*parts).format == "cmchp"


def test_the_samples(shared):
    folder = shared / "samples" / "cmchp"
    for case in json.loads((folder / "expected.json").read_text())["cases"]:
        packet, conversation = folder / case["file"], case.get("source") and folder / case["source"]
        if "probes" in case:
            found = probe_context(packet, conversation, folder / case["probes"])
            assert found.details["probes_right"] == case["probes_right"]
            assert found.details["packet_text_length"] == case["packet_text_length"]
        else:
            found = check_packet(packet, source=conversation)
        expected = {*case["errors"], *map(str.lower, case["warnings"])}
        assert set(rules(found)) == expected | (
            set() if conversation else set(rules(found)) & {"cm-no-source"}
        )
        assert found.valid == case["valid"]
        if (text := packet.with_suffix(".packet-text.txt")).exists():
            assert expand_context(packet) == text.read_text()
