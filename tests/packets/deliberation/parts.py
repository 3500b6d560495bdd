"""A proposal, and what its partner and its third party say."""

import re

DISCLOSURE = {
    "weakest_assumptions": ["Load is flat"],
    "invalidation_conditions": ["Load doubles"],
    "key_vulnerability": "One sample",
}
ATTACK = {
    "assumption_attacks": ["Load grew in May"],
    "vulnerability_strike": "The sample is a holiday",
    "foundation_score": 90,
    "attack_summary": "Holds with a replay",
}
DEVIL = {
    "why_direction_wrong": "The fault is in the queries",
    "what_not_seeing": "Exit costs",
    "false_consensus_risk": "One source",
    "structural_vulnerabilities": ["No way back"],
}
DIAGNOSIS = {
    "item": "Cutover",
    "symptom_altitude": "R2",
    "constraint_altitude": "R4",
    "diagnosis": "No owner",
}
DOSSIER = {
    "core_problem": "Should product search move to a managed cluster?",
    "goal_state": ["No outage"],
    "current_state": ["Two outages"],
    "scope": ["Cutover"],
}
BARE = {
    "title": "Move search",
    "domain": "infrastructure",
    "owner": "dana",
    "high_stakes": True,
    "solvable": True,
    "origin_model": "claude-sonnet-4",
    "dossier": DOSSIER,
    "foundation_disclosure": DISCLOSURE,
}
JUDGED = {"foundation_attack": ATTACK, "devils_advocate": DEVIL}
PROPOSAL = BARE | JUDGED | {"partner_model": "gpt-4o", "vcl_diagnoses": [DIAGNOSIS]}
REVIEW = JUDGED | {
    "adversary": "kim",
    "foundation_disclosure": DISCLOSURE,
    "vcl_diagnosis": DIAGNOSIS,
    "findings": ["Egress is not priced"],
}
CONFIRM = {
    "validator": "sam",
    "item": "Cutover",
    "challenge": "Replay",
    "result": "CONFIRM",
    "rationale": "Held",
}
ID = "move-search"


def reply_to(packet, status="PROVISIONAL_LOCK", number=None, score=80):
    if number is None:
        number = int(re.search(r"^Subject:.* Round (\d)", packet, re.MULTILINE)[1])
    phase = (0, 1, 1, 2, 2, 2)[number]
    item = "92% | PROVISIONAL_LOCK" if "LOCK" in status else "70% | PROVISIONAL"
    body = (
        f"ITEM_AGREEMENTS:\n- Cutover: {item}\n- Flip criteria: A clean replay\n"
        "WINNER_FRAMING:\nIt can be undone.\n"
        "SCORING_TABLE:\n- Staged: clarity=9 leverage=8 risk=8 | WINNER\n"
        "- Direct: clarity=8 leverage=7 risk=2\n"
        "OBJECTIONS:\n- Reindexing is slow\nFRAMEWORKS:\nNONE\nCONVERGENCE_PLAN:\nNONE"
    )
    if not number:
        verdict = "PASS" if score >= 70 else "REFRAME"
        status, body = (
            "EXPLORING",
            f"FOUNDATION_ATTACK:\n- score: {score}\n- verdict: {verdict}\n- summary: Thin",
        )
    address = re.search(r"BEGIN_PAYLOAD (.*)", packet)[1]
    return (
        f"BEGIN_PAYLOAD [RX] [REPLY1]\nFrom: P\nTo: O\nSubject: RE: CHP - Phase {phase} Round {number}\n"
        f"{body}\nSTATE_SNAPSHOT:\n- status: {status}\n- phase: {phase}\n- round: {number}\n"
        f"- payload_echo: {address} CONFIRMED\nEND_PAYLOAD [RX] [REPLY1]\n"
    )


def play(decisions, number, status="PROVISIONAL_LOCK", **options):
    return decisions.receive(ID, reply_to(decisions.show(ID).packet, status, number), **options)
