"""Writing and reading the packets. The product makes them; each reader has only the packet to go on."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from evals.pipeline.context import Entry
from evals.pipeline.seat import POLICY, Seat
from evals.pipeline.thinking import Expansion, choice_in, commitment
from pytest_chp import ContextSelector, compress_context, expand_context, reduce_test_run

REVIEW_MANIFEST = {
    "agent_id": "compliance",
    "task": "Review the proposal against the policy.",
    "requires": {"exclude": ["confidential"], "accept_upstream_output": ["finance"]},
    "token_budget": 2000,
}


def send_analysis(seat: Seat, said: Sequence[str], choice: str) -> None:
    """CMCHP. The last thing said becomes the packet's `continuation_hint`."""
    task = seat.table.task
    turns = [("user", task.input), *(("user", str(document)) for document in task.evidence)]
    turns += [("assistant", text) for text in (*said, commitment(choice))]
    source = {"conversation": [{"role": role, "content": text} for role, text in turns]}
    seat.send("analysis", compress_context(source, source_model=seat.name, target_model="strategy"), source)


def read_analysis(packet: Mapping[str, Any], choices: Sequence[str]) -> tuple[str, list[str]]:
    """What finance recommends, and the lines of the prompt that the packet expands to."""
    return choice_in(packet["continuation_hint"], choices), expand_context(packet).splitlines()


def send_controls(seat: Seat, controls: Mapping[str, bool]) -> None:
    """Decision Evidence, reduced from a TAP log."""
    log = [
        f"{'ok' if held else 'not ok'} {n} - {name}\n" for n, (name, held) in enumerate(controls.items(), 1)
    ]
    source = {
        "protocol_version": "opsle.context-firewall.test-run-input/v1",
        "operation_id": seat.table.task.id,
        "source": {"id": "controls", "run_id": seat.table.task.id, "raw_evidence_ref": "controls.tap"},
        "process": {"exit_code": int(not all(controls.values()))},
        "streams": [{"name": "stdout", "data": "".join(log)}],
    }
    seat.send("controls", reduce_test_run(source), source)


def controls_passed(packet: bytes) -> bool:
    return bool(json.loads(packet)["decision_evidence"]["status"] == "passed")


def send_briefing(seat: Seat, entries: Sequence[Entry]) -> None:
    """A hand-off record: those of the entries that the reviewer's manifest lets through."""
    pool = [
        {
            "chunk_id": f"{entry.kind}-{entry.turn}",
            "content": entry.text,
            "source_agent": entry.author,
            "source_turn": entry.turn,
            "token_cost": len(entry.text) // 4 + 1,
            "is_agent_output": entry.author != POLICY,
        }
        for entry in entries
    ]
    seat.send("briefing", ContextSelector(REVIEW_MANIFEST).select(pool, sender=seat.name).record)


def read_briefing(record: Mapping[str, Any], author: str) -> list[str]:
    return [chunk["content"] for chunk in record["delivered"] if chunk["source_agent"] == author]


def send_proposal(seat: Seat, choice: str, grounds: Sequence[str], expansion: Expansion) -> None:
    """Consensus: opens a case, and sends the origin's packet. The doubts in it are the agent's lenses."""
    table = seat.table
    diagnosis = {"symptom_altitude": "R2 Task", "constraint_altitude": "R4 System"}
    proposal = {
        "title": f"{table.company} {table.topic}",
        "domain": "finance",
        "owner": seat.name,
        "high_stakes": True,
        "solvable": True,
        "origin_system": seat.name,
        "origin_model": "pipeline",
        "partner_system": "compliance",
        "partner_model": "pipeline",
        "dossier": {
            "core_problem": table.task.input,
            "goal_state": [expansion.reframe],
            "current_state": list(grounds),
            "constraints": [expansion.constraints],
            "scope": [table.topic],
            "origin_direction": [choice],
        },
        "foundation_disclosure": {
            "weakest_assumptions": [expansion.assumptions],
            "invalidation_conditions": [expansion.edge_cases],
            "key_vulnerability": expansion.assumptions,
        },
        "foundation_attack": {
            "assumption_attacks": [expansion.edge_cases],
            "vulnerability_strike": expansion.alternatives,
            # The protocol's pass mark: enough to be heard. The score that counts is the reviewer's.
            "foundation_score": 70,
            "attack_summary": expansion.reframe,
        },
        "devils_advocate": {
            "why_direction_wrong": expansion.alternatives,
            "what_not_seeing": expansion.analogy,
            "false_consensus_risk": expansion.assumptions,
            "structural_vulnerabilities": [],
        },
        "vcl_diagnoses": [{"item": table.topic, "diagnosis": expansion.constraints, **diagnosis}],
    }
    seat.send("proposal", table.decisions.start(proposal).packet)


def read_proposal(packet: str) -> str:
    """The choice that is proposed."""
    lines = packet.splitlines()
    return str(json.loads(lines[lines.index("DOSSIER:") + 1])["origin_direction"][0])


def send_review(seat: Seat, proposal: str, objections: Sequence[str]) -> None:
    """Consensus: the partner's reply in round 0. Any objection fails the proposal's foundation."""
    score, verdict, status = (0, "REFRAME", "REFRAME_REQUIRED") if objections else (100, "PASS", "EXPLORING")
    attack = [
        "FOUNDATION_ATTACK:",
        f"- score: {score}",
        f"- verdict: {verdict}",
        f"- summary: {' '.join(objections) or 'No objection.'}",
    ]
    seat.send("review", _reply(proposal, 0, status, attack), source=proposal)


def agreement(packet: str, choice: str) -> str:
    """Consensus: the reply in round 1 of a partner that had no objection, and so gives full marks."""
    sections = [
        f"ITEM_AGREEMENTS:\n- {choice}: 100% | PROVISIONAL_LOCK",
        "WINNER_FRAMING:\nThe choice follows from the books and the policy.",
        f"SCORING_TABLE:\n- {choice}: clarity=10 leverage=10 risk=10 | WINNER",
        "OBJECTIONS:\n- NONE",
        "FRAMEWORKS:\n- NONE",
        "CONVERGENCE_PLAN:\n- A third party confirms the choice",
    ]
    return _reply(packet, 1, "PROVISIONAL_LOCK", sections)


def _reply(packet: str, number: int, status: str, sections: Sequence[str]) -> str:
    """In rounds 0 and 1, the phase has the round's number."""
    address = packet.splitlines()[0].partition(" ")[2]
    lines = [
        f"BEGIN_PAYLOAD {address}",
        "From: compliance",
        "To: strategy",
        f"Subject: RE: CHP - Phase {number} Round {number}",
        *sections,
        "STATE_SNAPSHOT:",
        f"- status: {status}",
        f"- phase: {number}",
        f"- round: {number}",
        f"- payload_echo: {address} CONFIRMED",
        f"END_PAYLOAD {address}",
    ]
    return "\n".join(lines) + "\n"
