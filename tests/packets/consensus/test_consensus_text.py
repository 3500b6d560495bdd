import json
import runpy

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_chp import check_packet
from pytest_chp.packets.consensus.partner_text import parse_partner
from pytest_chp.packets.consensus.vocabulary import parity, tier_of
from tests.support.mutation import mutations

OPTIONS = (
    "- Shadow traffic: clarity=8 leverage=7 risk=9 total=24 | WINNER\n"
    "- Switch at once: clarity=9 leverage=7 risk=2"
)
TABLE = "|Plan|RISK|Clarity|leverage|Winner|\n|:-|-:|-|-|-|\n|Shadow|9|8|7|X|\n|Switch|2|9|7||"
FLIP = "- Flip criteria: Ranking matches on past queries"


def rules(check):
    return {found.rule for found in check.violations} | {f"{found.rule}?" for found in check.warnings}


def edited(text, old, new):
    assert old in text
    return text.replace(old, new)


def structured(reply):
    return json.loads(msgspec.json.encode(parse_partner(reply)))


def test_the_docs_example_runs(examples, monkeypatch):
    monkeypatch.chdir(examples)
    assert runpy.run_path("check_reply.py")["check"].details == {"form": "partner"}


# A question mark after a rule is a warning.
@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("\n", " \r\n", ""),
        ("OBJECTIONS:", "## OBJECTIONS", ""),
        ("OBJECTIONS:\n- ", "**4. OBJECTIONS:** ", ""),
        (OPTIONS, TABLE, ""),
        (FLIP, "- FLIP CRITERIA PRESENT: yes", ""),
        ("Hosted index: 80%", "Revision: 89.5%", ""),
        ("Hosted index", "Step 1: host | index", ""),
        ("END_PAYLOAD [RX] [W8N3QD]", "", "CH-ENVELOPE"),
        ("END_PAYLOAD [RX]", "END_PAYLOAD [TX]", "CH-ENVELOPE"),
        ("[W8N3QD]", "[W8 N3]", "CH-ENVELOPE"),
        ("To: Architect", "BEGIN_PAYLOAD [RX] [W8N3QD]", "CH-ENVELOPE"),
        ("BEGIN_", "Here it is.\nBEGIN_", "CH-OUTSIDE-TEXT?"),
        ("synonyms", "synonyms\u00a0", "CH-ASCII"),
        ("To: Architect", "", "CH-HEADERS?"),
        ("OBJECTIONS:", "I have no OBJECTIONS:", "CH-PARTNER-SECTION"),
        ("- NONE", "", "CH-PARTNER-SECTION"),
        ("- NONE", "- NONE\nFRAMEWORKS: again", "CH-PARTNER-SECTION"),
        ("80% | PROVISIONAL", "fine", "CH-PARSE"),
        (OPTIONS, "Both are good.", "CH-PARSE"),
        ("status: PROVISIONAL", "status: DONE", "CH-PARSE"),
        ("- round: 1/5", "", "CH-PARSE"),
        (FLIP, f"- Cost: 50% | MAYBE\n{FLIP}", "CH-PARSE? CH-FLIP"),
        ("80%", "-1%", "CH-ITEM-SCORE"),
        ("80%", "90%", "CH-ITEM-SCORE"),
        ("80% | PROVISIONAL", "89% | PROVISIONAL_LOCK", "CH-ITEM-SCORE"),
        ("80% | PROVISIONAL", "90% | PROVISIONAL_LOCK", ""),
        (FLIP, "- Flip criteria: n/a", "CH-FLIP"),
        (FLIP, "- Flip criteria present: NO", "CH-FLIP"),
        ("risk=2", "risk=2.5", "CH-OPTION-SCORE"),
        ("clarity=9", "clarity=11", "CH-OPTION-SCORE"),
        ("total=24", "total=25", "CH-OPTION-SCORE"),
        (" | WINNER", "", "CH-WINNER"),
        ("risk=2", "risk=8", "CH-TIE"),
        ("risk=2", "risk=9", "CH-WINNER-NOT-TOP?"),
        ("1/5", "6/5", "CH-ROUND-LIMIT"),
        ("1/5", "3", "CH-ROUND-PHASE"),
        ("phase: 1\n- round: 1/5", "phase: 2\n- round: 5", "CH-FINAL-PROVISIONAL"),
        ("status: PROVISIONAL", "status: CONVERGED", "CH-LOCK-CLAIM?"),
        (" CONFIRMED", "", "CH-ECHO"),
        ("K4T9ZB", "W8N3QD", "CH-ECHO-ID"),
    ],
)
def test_partner_rules(origin, reply, old, new, expected):
    assert rules(check_packet(edited(reply, old, new), source=origin)) == set(expected.split())


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("score: 86", "score: 70", ""),
        ("hosted index?", "hosted index?\nR0_GATE: a term of ours", ""),
        ("3. TRANSMISSION_CHECKLIST", "", "CH-ORIGIN-SECTION"),
        ("[ ] Unknowns carried", "3. TRANSMISSION_CHECKLIST", "CH-ORIGIN-SECTION"),
        ("Should search move to a hosted index?", "", "CH-ORIGIN-SECTION"),
        ("Phase 1 Round 1\n\nR0_GATE:\n- verdict: PASS", "Phase 0 Round 0", "CH-ORIGIN-BLOCK?"),
        ("R0_GATE:\n- verdict: PASS", "", ""),
        ("R0_GATE:\n- verdict: PASS", "R0_GATE:\n- verdict: HALT", "CH-R0"),
        ("score: 86", "score: 69", "CH-FOUNDATION-SCORE"),
        ("- score: 86", "", "CH-FOUNDATION-SCORE"),
        ("1. Query volume stays flat", "", "CH-DISCLOSURE"),
        ("its price", "its price\n2. b\n3. c", "CH-DISCLOSURE"),
        ("Ranking has not been compared", "", "CH-DISCLOSURE"),
        ("R4 System", "R10", ""),
        ("R4 System", "R11 System", "CH-VCL"),
        ("One node holds the index", "", "CH-VCL"),
    ],
)
def test_origin_rules(origin, old, new, expected):
    assert rules(check_packet(edited(origin, old, new))) == set(expected.split())


def test_headings_out_of_order_and_an_empty_body(origin):
    problem = "1. CORE_PROBLEM_STATEMENT\nShould search move to a hosted index?\n"
    moved = edited(origin, problem, "").replace("END_", f"{problem}END_")
    assert rules(check_packet(moved)) == {"CH-ORIGIN-SECTION"}
    assert rules(check_packet("BEGIN_PAYLOAD [RX] [A]\n\nEND_PAYLOAD [RX] [A]")) == {"CH-ENVELOPE"}


def test_a_phase_0_reply_needs_its_attack_and_snapshot_only(origin, reply):
    head, snapshot = reply[: reply.index("ITEM_")], reply[reply.index("STATE_") :].replace(": 1", ": 0")
    assert check_packet(f"{head}FOUNDATION_ATTACK:\n- score: 75\n{snapshot}", source=origin).valid
    assert rules(check_packet(head + snapshot, source=origin)) == {"CH-PARTNER-SECTION"}


def test_without_the_origin_the_echo_is_unchecked_at_its_line(reply):
    (warning,) = check_packet(reply).warnings
    assert warning.rule == "CH-ECHO-UNCHECKED"
    assert "payload_echo" in reply.splitlines()[int(warning.path.removeprefix("line ")) - 1]


def test_parsing_gives_a_structured_packet_under_the_same_rules(origin, reply):
    data = structured(edited(reply, "- phase", "- Flip_Active: cost; speed\n- LOCKED: NONE\n- phase"))
    assert data["item_agreements"][0]["flip_criteria"] == "Ranking matches on past queries"
    assert (data["state_snapshot"]["FLIP_ACTIVE"], data["state_snapshot"]["LOCKED"]) == (
        ["cost", "speed"],
        [],
    )
    assert not rules(check_packet(data, source=origin))
    data["scoring_table"][1]["risk"] = True
    data["objections"] = []
    assert {(found.rule, found.path) for found in check_packet(data, source=origin).violations} == {
        ("CH-OPTION-SCORE", "$.scoring_table[1]"),
        ("CH-PARTNER-SECTION", "$.objections"),
    }


def test_parsing_says_why_it_cannot_read(reply):
    with pytest.raises(ValueError, match="round is missing"):
        parse_partner(edited(reply, "- round: 1/5", ""))


@pytest.mark.parametrize(
    ("model", "tier"),
    [
        ("gemini", "unknown"),
        ("mini/GPT-5.1", "high"),
        ("gpt-5-mini", "small"),
        ("gpt_4o", "mid"),
        ("claude-3", "unknown"),
        ("claude-4-opus", "frontier"),
    ],
)
def test_tiers(model, tier):
    assert tier_of(model) == tier


def test_parity():
    deltas = [parity("opus", other) for other in ("ultra", "large", "ours", "flash")]
    assert deltas == ["NONE", "MINOR", "MINOR", "SIGNIFICANT"]
    assert parity("opus", "flash", {"flash": "frontier"}) == "NONE"


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.data())
def test_no_damage_crashes_a_check(origin, reply, data):
    text = data.draw(st.sampled_from([origin, reply, reply.replace(OPTIONS, TABLE)]))
    words = data.draw(mutations([line.split(" ") for line in text.splitlines()]))
    damaged = "\n".join(" ".join(map(str, line)) if isinstance(line, list) else str(line) for line in words)
    for packet in (damaged, data.draw(mutations(structured(reply)))):
        assert "PACKET-CHECK-FAILED" not in rules(check_packet(packet, source=origin))
