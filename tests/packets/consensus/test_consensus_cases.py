import copy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_chp import check_packet
from pytest_chp.packets.checking import check_with
from pytest_chp.packets.consensus.format import Consensus
from tests.support.mutation import mutations


def snapshot(number, status, word="CONFIRMED"):
    echo = f"[RX] [K4T9ZB] {word}"
    return {
        "PHASE": min((number + 1) // 2, 2),
        "ROUND": f"{number}/5",
        "STATUS": status,
        "PAYLOAD_ECHO": echo,
    }


def devil(number):
    arguments = dict.fromkeys(("why_direction_wrong", "what_not_seeing", "false_consensus_risk"), "Lock-in")
    return {"phase": 2 if number else 0, "round_number": number, **arguments}


@pytest.fixture(scope="module")
def report(origin, reply):
    """A locked case that breaks no rule."""
    replies = {1: "PROVISIONAL", 2: "PROVISIONAL_LOCK", 3: "PROVISIONAL_LOCK"}
    case = {
        "decision_id": "search",
        "title": "Host the index",
        "domain": "platform",
        "created_at": "2026-03-02T10:00:00Z",
        "owner": "search team",
        "status": "LOCKED",
        "high_stakes": True,
        "current_phase": 2,
        "current_round": 3,
        "origin_model": "gpt-5",
        "partner_model": "mistral-large",
        "context_check": {
            "memory_tools": "AVAILABLE",
            "prior_sessions_count": 0,
            "assessment": "SPARSE",
            "action": "PROCEED",
        },
        "model_parity": {"origin": "gpt-5", "partner": "mistral-large", "delta": "NONE"},
        "dossier": {
            "core_problem": "Search is slow",
            **{key: ["known"] for key in ("goal_state", "current_state", "scope", "unknowns")},
        },
        "foundation_score": 86,
        "locked_decisions": ["Hosted index"],
        "structural_vulnerabilities": ["Ranking"],
        "devil_advocate_rounds": [devil(0), devil(3)],
        "vcl_diagnoses": [
            {"item": "Speed", "symptom_altitude": "R2", "constraint_altitude": "R4", "diagnosis": "One node"}
        ],
        "state_snapshots": [
            snapshot(0, "EXPLORING", "ORIGIN_SENT"),
            *map(snapshot, replies, replies.values()),
        ],
        "third_party_log": [
            {
                "validator": "SRE",
                "item": "Hosted index",
                "challenge": "Outage",
                "result": "CONFIRM",
                "rationale": "It falls back",
            }
        ],
        "rounds": [
            {
                "decision_id": "search",
                "phase": 1 if number < 3 else 2,
                "round_number": number,
                "payload_id": "W8N3QD",
                "origin_packet": origin,
                "partner_packet": reply if number == 1 else "",
                "payload_echo_confirmed": True,
                "state_snapshot": snapshot(number, status),
            }
            for number, status in replies.items()
        ],
    }
    return {
        "case": case,
        "foundation_disclosure": {
            "weakest_assumptions": ["Volume", "Price"],
            "invalidation_conditions": ["An outage"],
            "key_vulnerability": "Ranking",
        },
        "foundation_attack": {
            "assumption_attacks": ["It grows", "It rises"],
            "vulnerability_strike": "Untested",
            "foundation_score": 86,
        },
        "foundation_verdict": "PASS",
        "initial_packet": origin,
    }


def changed(data, changes):
    data = copy.deepcopy(data)
    for path, value in changes.items():
        *parents, last = (int(key) if key.isdigit() else key for key in path.split("."))
        holder = data
        for key in parents:
            holder = holder[key]
        holder[last] = value
    return data


def rules(check):
    return {found.rule for found in check.violations} | {f"{found.rule}?" for found in check.warnings}


UNLOCKED = {"third_party_log": [], "locked_decisions": []}
REJECTED = {"third_party_log.0.result": "REJECT", "locked_decisions": []}
STOPPED = {**UNLOCKED, "rounds": [], "state_snapshots": [], "devil_advocate_rounds": []}


# A question mark after a rule is a warning.
@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"unheard_of": 1}, ""),
        ({"status": "DONE"}, "CH-SCHEMA"),
        ({"high_stakes": 1, "dossier": None}, "CH-SCHEMA"),
        ({"created_at": "Monday"}, "CH-SCHEMA"),
        ({"rounds.1.decision_id": "other"}, "CH-SCHEMA"),
        ({"state_snapshots.1.ROUND": "first"}, "CH-SCHEMA"),
        ({"state_snapshots.1.ROUND": 1}, ""),
        ({"context_check": None}, "CH-OPENING"),
        ({"vcl_diagnoses": []}, "CH-OPENING"),
        ({"state_snapshots.0.ROUND": 1}, "CH-OPENING"),
        ({"context_check.action": "HALT_DUPLICATE"}, "CH-DUPLICATE CH-AFTER-HALT"),
        ({"model_parity.delta": "SIGNIFICANT", "partner_model": "haiku"}, "CH-PARITY CH-AFTER-HALT"),
        ({"partner_model": "haiku"}, "CH-PARITY-RECORD?"),
        ({"high_stakes": False}, "CH-R0 CH-AFTER-HALT"),
        ({"high_stakes": False, "domain": "board_decision"}, "CH-ACCURACY-FLOOR?"),
        ({"foundation_score": 69}, "CH-FOUNDATION-SCORE CH-AFTER-HALT CH-COUNCIL?"),
        ({**STOPPED, "foundation_score": 69, "status": "REFRAME_REQUIRED"}, ""),
        ({"state_snapshots.1.STATUS": "UNRESOLVED"}, "CH-AFTER-HALT"),
        ({"state_snapshots.3.STATUS": "HALT"}, "CH-AFTER-HALT"),
        ({"dossier.core_problem": "UNKNOWN"}, "CH-DOSSIER"),
        ({"dossier.goal_state": []}, "CH-DOSSIER"),
        ({"devil_advocate_rounds": [devil(0)]}, "CH-DEVIL"),
        ({"devil_advocate_rounds": [devil(3)]}, "CH-DEVIL"),
        ({"devil_advocate_rounds.0.what_not_seeing": " "}, "CH-DEVIL"),
        ({"devil_advocate_rounds.0.structural_vulnerabilities": list("abcd")}, "CH-DEVIL"),
        ({"vcl_diagnoses.0.symptom_altitude": "Task"}, "CH-VCL"),
        ({"rounds.1.round_number": 1}, "CH-ROUND-ORDER"),
        ({"current_round": 2}, "CH-ROUND-ORDER"),
        ({"rounds.2.round_number": 6, "current_round": 6}, "CH-ROUND-LIMIT"),
        ({"rounds.1.state_snapshot.PHASE": 2}, "CH-ROUND-PHASE"),
        ({"rounds.2.state_snapshot": snapshot(5, "PROVISIONAL")}, "CH-FINAL-PROVISIONAL"),
        ({"rounds.1.payload_echo_confirmed": False}, "CH-ECHO"),
        ({"rounds.1.state_snapshot.PAYLOAD_ECHO": "[RX] [W8N3QD] CONFIRMED"}, "CH-ECHO-ID"),
        ({"rounds.0.origin_packet": ""}, ""),
        (
            {"rounds.0.origin_packet": "", "state_snapshots.0.PAYLOAD_ECHO": "[RX] [B] ORIGIN_SENT"},
            "CH-ECHO-ID",
        ),
        ({"rounds.1.origin_packet": ""}, "CH-ECHO-UNCHECKED?"),
        ({"rounds.1.partner_packet": "Agreed."}, "CH-ENVELOPE"),
        ({"state_snapshots.2.STATUS": "PROVISIONAL"}, "CH-PHASE-GATE"),
        (UNLOCKED, "CH-LOCK-UNVALIDATED"),
        (REJECTED, "CH-LOCK-UNVALIDATED"),
        ({**REJECTED, "status": "EXPLORING"}, ""),
        ({**UNLOCKED, "status": "HALT", "state_snapshots.3.STATUS": "CONVERGED"}, "CH-LOCK-UNVALIDATED"),
        ({"locked_decisions": ["Something else"]}, "CH-LOCK-UNVALIDATED"),
        ({"state_snapshots.1.STATUS": "LOCKED"}, "CH-LOCK-SKIPPED"),
        ({"third_party_log.0.validator": "GPT-5"}, "CH-VALIDATOR"),
        ({"third_party_log.0.rationale": ""}, "CH-VALIDATOR"),
        ({"status": "EXPLORING"}, "CH-STATE-DRIFT"),
        ({"dossier.unknowns": []}, "CH-CARRY?"),
        ({"structural_vulnerabilities": []}, "CH-CARRY?"),
        ({"status": "REQUIRES_HUMAN_VERIFICATION"}, "CH-PENDING?"),
        ({"foundation_score": 84}, "CH-COUNCIL?"),
    ],
)
def test_case_rules(report, changes, expected):
    assert rules(check_packet(changed(report["case"], changes))) == set(expected.split())


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, ""),
        ({"case.status": "EXPLORING"}, "CH-STATE-DRIFT"),
        ({"r0_verdict": "FINE"}, "CH-SCHEMA"),
        ({"foundation_verdict": "REFRAME"}, "CH-FOUNDATION-SCORE"),
        ({"foundation_attack.foundation_score": 60}, "CH-FOUNDATION-SCORE"),
        ({"foundation_disclosure.key_vulnerability": ""}, "CH-DISCLOSURE"),
        ({"foundation_attack.assumption_attacks": ["One"]}, "CH-ATTACK"),
        ({"foundation_attack.vulnerability_strike": ""}, "CH-ATTACK"),
        ({"foundation_attack.foundation_score": 101}, "CH-ATTACK"),
        ({"initial_packet": "Sent."}, "CH-ENVELOPE"),
    ],
)
def test_report_rules(report, changes, expected):
    assert rules(check_packet(changed(report, changes))) == set(expected.split())


def test_a_registry_places_each_case_s_findings(report, reply):
    tied = changed(report["case"], {"rounds.0.partner_packet": reply.replace("risk=2", "risk=8")})
    misfiled, tie = check_packet({"other": report["case"], "search": tied}).violations
    assert (misfiled.rule, misfiled.path) == ("CH-SCHEMA", "$.other.decision_id")
    assert (tie.rule, tie.path) == ("CH-TIE", "$.search.rounds[0].partner_packet")
    assert tie.message.endswith("(line 15)")


def test_a_wrong_value_is_not_quoted(report):
    (found,) = check_packet(changed(report["case"], {"status": "Ada Quill"})).violations
    assert found.path == "$.status"
    assert "Quill" not in found.message


def test_a_configured_floor_is_an_error_and_configured_tiers_count(report):
    case = changed(report["case"], {"structural_vulnerabilities": []})
    assert check_with([Consensus(accuracy_floor=86)], case).valid
    assert "CH-ACCURACY-FLOOR" in rules(check_with([Consensus(accuracy_floor=87)], case))
    assert rules(check_with([Consensus(tiers={"gpt-5": "mid"})], report)) == {"CH-PARITY-RECORD?"}


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.data())
def test_no_damage_crashes_a_check(report, data):
    valid = data.draw(st.sampled_from([report, report["case"], {"search": report["case"]}]))
    assert "PACKET-CHECK-FAILED" not in rules(check_packet(data.draw(mutations(valid))))
