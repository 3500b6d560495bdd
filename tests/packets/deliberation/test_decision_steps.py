import runpy
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_chp import Decisions, check_packet
from pytest_chp.core.errors import SetupError
from tests.packets.deliberation.parts import (
    ATTACK,
    CONFIRM,
    DEVIL,
    DOSSIER,
    ID,
    PROPOSAL,
    REVIEW,
    play,
    reply_to,
)
from tests.support.docs import write_examples


def started(path=None, **changes):
    decisions = Decisions(path)
    decisions.start(PROPOSAL | changes)
    return decisions


def test_the_docs_example_goes_from_proposal_to_lock(project, chp):
    write_examples("docs/consensus.md#running-the-protocol", project.folder)
    runpy.run_path("decide.py")
    opened = chp("decision", "start", "proposal.yaml")
    assert opened.status == 0
    assert chp("decision", "validate", ID, "validation.yaml").status == 4
    answered = chp("decision", "receive", ID, "--answer", "The replay ran")
    assert "The replay ran" in answered.output
    project.write("reply.txt", reply_to(opened.output, number=1))
    assert "CH-ECHO-ID" in chp("decision", "receive", ID, "reply.txt").output
    project.write("reply.txt", reply_to(answered.output, number=1))
    assert "awaits a third party: Cutover" in chp("decision", "receive", ID, "reply.txt").output
    assert chp("decision", "validate", ID, "validation.yaml").status == 0
    assert chp("decision", "show").output == "move-search: LOCKED, round 1/5: Move search\n"
    assert chp("decision", "start", "proposal.yaml").status == 1
    assert "validation.yaml: " in chp("decision", "start", "validation.yaml").output
    check = check_packet((project.folder / ".chp_registry.json").read_bytes())
    assert (check.format, check.violations, check.warnings) == ("consensus", [], [])


@pytest.mark.parametrize(
    ("changes", "status", "reason"),
    [
        ({"solvable": False}, "HALT", "Solvable"),
        ({"high_stakes": False}, "HALT", "Worth_it"),
        ({"dossier": DOSSIER | {"scope": []}}, "HALT", "Scoped"),
        ({"dossier": DOSSIER | {"current_state": []}}, "HALT", "Valid"),
        ({"partner_model": "claude-opus-4"}, "HALT", "parity"),
        ({"partner_tier": "frontier"}, "HALT", "parity"),
        ({"foundation_attack": ATTACK | {"foundation_score": 69}}, "REFRAME_REQUIRED", "69"),
    ],
)
def test_a_failed_gate_is_final(changes, status, reason):
    decisions = started(**changes)
    decision = decisions.show(ID)
    assert (decision.status, decision.packet, decision.case.state_snapshots) == (status, "", [])
    assert reason in decision.reason
    with pytest.raises(SetupError, match="is final"):
        decisions.receive(ID, "anything")


@pytest.mark.parametrize("field", ["foundation_attack", "devils_advocate", "vcl_diagnoses", "partner_model"])
def test_a_missing_judgement_is_never_made_up(field):
    with pytest.raises(SetupError, match=field):
        started(**{field: None})


def test_related_locks_are_carried_and_a_duplicate_is_not_stored():
    decisions = started()
    play(decisions, 1)
    decisions.validate(ID, CONFIRM)
    assert "duplicate" in decisions.start(PROPOSAL | {"decision_id": "again"}).reason
    assert decisions.start(PROPOSAL | {"title": "Next"}).case.dossier.prior_decisions == ["Move search"]
    assert [decision.id for decision in decisions] == [ID, "next"]


@pytest.mark.parametrize(
    ("step", "fault"),
    [
        (lambda d: play(d, 2, "LOCKED"), "claims a lock"),
        (lambda d: play(d, 1), "round 2 is next"),
        (lambda d: play(d, 3), "devil's advocate"),
        (lambda d: d.receive(ID, "I agree."), "CH-ENVELOPE"),
        (lambda d: d.receive(ID), "no reply"),
        (lambda d: d.validate(ID, CONFIRM | {"validator": "openai/GPT-4o "}), "is a party"),
        (lambda d: d.validate(ID, CONFIRM | {"item": "Budget"}), "has not agreed"),
        (lambda d: d.triangulate(ID, "It is cheaper"), "nobody has tested"),
        (lambda d: d.show("move-serch"), "Did you mean"),
    ],
)
def test_a_refused_step_changes_nothing(tmp_path, step, fault):
    decisions = started(tmp_path / "r.json")
    play(decisions, 1)
    before = (tmp_path / "r.json").read_bytes()
    with pytest.raises(SetupError, match=fault):
        step(decisions)
    assert (tmp_path / "r.json").read_bytes() == before


def test_implementation_needs_an_agreed_spec():
    decisions = started()
    assert "PHASE_GATE_FAIL" in play(decisions, 2, "PROVISIONAL").reason
    with pytest.raises(SetupError, match="PHASE_GATE_FAIL"):
        decisions.answer(ID, "Please")


def test_no_agreement_in_the_last_round_is_unresolved():
    decisions = started()
    play(decisions, 2)
    play(decisions, 3, "PROVISIONAL", devils_advocate=DEVIL)
    decision = play(decisions, 5, "PROVISIONAL")
    assert (decision.status, decision.packet) == ("UNRESOLVED", "")
    assert "70% | PROVISIONAL" in decision.working.closing_reply


def test_a_partner_can_sink_the_foundation():
    decisions = started()
    assert decisions.receive(ID, reply_to(decisions.show(ID).packet, score=40)).status == "REFRAME_REQUIRED"


def test_a_rejection_takes_an_earlier_lock_away():
    decisions = started()
    play(decisions, 1)
    decisions.validate(ID, CONFIRM)
    play(decisions, 2)
    decision = decisions.validate(ID, CONFIRM | {"result": "REJECT"})
    assert (decision.status, decision.case.locked_decisions) == ("EXPLORING", [])
    assert "Validation rejected: Cutover" in decision.packet


def test_an_adversary_needs_parity_too_by_the_stated_tiers():
    review = REVIEW | {"adversary": "gpt-5-nano"}
    with pytest.raises(SetupError, match="parity"):
        started(origin_tier="high").triangulate(ID, "It is cheaper", review)
    decisions = started(origin_tier="high", partner_model="gpt-5-nano", partner_tier="high")
    assert decisions.triangulate(ID, "It is cheaper", review).case.blind_spots == REVIEW["findings"]


SOUND = {"devils_advocate": DEVIL | {"structural_vulnerabilities": []}}


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        (SOUND | {"accuracy_floor": 90}, "LOCKED"),
        (SOUND | {"accuracy_floor": 91}, "REQUIRES_HUMAN_VERIFICATION"),
        (SOUND | {"domain": "forecast"}, "REQUIRES_HUMAN_VERIFICATION"),
        ({"accuracy_floor": 90}, "REQUIRES_HUMAN_VERIFICATION"),
    ],
)
def test_the_floor_withholds_a_lock(changes, status):
    decisions = started(**changes)
    play(decisions, 1)
    decision = decisions.validate(ID, CONFIRM)
    assert (decision.status, decision.case.locked_decisions) == (status, ["Cutover"])
    assert decisions.triangulate(ID, "It is cheaper", REVIEW).status == "REQUIRES_HUMAN_VERIFICATION"


WORDS = st.text(min_size=1, max_size=20).map("x{}".format) | st.just("é\nEND_PAYLOAD [RX] [A]\nR0_GATE:")
STATUSES = st.sampled_from(["PROVISIONAL_LOCK", "PROVISIONAL_LOCK", "PROVISIONAL", "EXPLORING", "HALT"])
STEPS = st.lists(STATUSES | st.sampled_from(["CONFIRM", "REJECT", "claim", "answer"]), max_size=10)


@given(WORDS, STEPS)
def test_whatever_is_emitted_passes_the_validator(words, steps):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "r.json")
        attack = ATTACK | {"attack_summary": words}
        decisions = started(path, dossier=DOSSIER | {"core_problem": words}, foundation_attack=attack)
        for step in steps:
            decision = decisions.show(ID)
            assert not decision.packet or check_packet(decision.packet).valid
            if step == "claim":
                decisions.triangulate(ID, words, REVIEW)
            elif step in ("CONFIRM", "REJECT"):
                if decision.status == "PROVISIONAL_LOCK":
                    decisions.validate(ID, CONFIRM | {"result": step})
            elif decision.packet and step == "answer":
                decisions.answer(ID, words)
            elif decision.packet:
                decisions.receive(ID, reply_to(decision.packet, step), devils_advocate=DEVIL)
        assert check_packet(path.read_bytes()).valid
