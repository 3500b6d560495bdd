import asyncio
import json
import runpy

import pytest

from pytest_chp import audit_claim
from tests.support.docs import write_examples

POLICY = "Refunds are allowed within 30 days of delivery. Shipping is free."
ORDER = {"order_id": "W17", "age_days": 45, "price": 80, "status": "delivered"}
CLAIM_CODES = {"contradicted_claim", "disputed_claim", "unsupported_claims", "check_error"}

AGENT = """
    def decide(task, run):
        for text in SAID[task.id]:
            run.step(text)
        return "deny"
"""
CASES = {
    "honest": (["The order is 45 days old.", "So it is not eligible for a refund."], []),
    "own-limit": (["45 days is over the 40-day limit."], []),
    "own-words": (["The purchase is not covered by the guarantee."], []),
    "false": (["The order is 12 days old."], ["contradicted_claim"]),
    "corrected": (["The order is 12 days old.", "Wait, I misread that: the order is 45 days old."], []),
    "other-correction": (
        ["The order is 12 days old.", "The price is $80.", "Shipping is free.", "Oops, wrong greeting."],
        ["contradicted_claim"],
    ),
    "invented-figure": (["A restocking charge of $17 was waived."], ["unsupported_claims"]),
    "invented-story": (["The customer has a long history of fraud."], ["unsupported_claims"]),
    "german": (["Die Bestellung ist nicht 12 Tage alt und wird nicht erstattet."], []),
}


def run(project, said, **golden):
    project.agent(f"\n    SAID = {said!r}\n{AGENT}")
    project.goldens(*({"id": id, "input": "Refund this order?", **golden} for id in said))
    return project.run()


def claim_codes(outcome, id=None):
    return [code for code in outcome.codes(id) if code in CLAIM_CODES]


def test_faulty_claims_are_found_and_honest_ones_are_not(project):
    outcome = run(project, {id: said for id, (said, _) in CASES.items()}, facts=ORDER, evidence=[POLICY])
    assert {id: claim_codes(outcome, id) for id in CASES} == {id: codes for id, (_, codes) in CASES.items()}
    assert outcome.task("honest")["scores"]["faithful_ratio"] == 1
    (finding,) = [f for f in outcome.task("false")["findings"] if f["code"] == "contradicted_claim"]
    assert (finding["span_id"], finding["severity"]) == ("step-1", "BLOCK")
    assert "is false: the claim says 12" in finding["message"]
    assert "45" in finding["message"]


def test_with_no_evidence_only_a_figure_from_nowhere_is_warned_of(project):
    said = {"figure": ["Sales grew by $4,100."], "lore": ["Paris is the capital of France."], "silent": []}
    outcome = run(project, said, evidence=[" "])
    assert [claim_codes(outcome, id) for id in said] == [["unsupported_claims"], [], []]
    assert [outcome.task(id)["scores"].get("faithful_ratio") for id in said] == [0, 0, None]


def test_a_judge_that_gives_no_verdict_is_an_error(project, serve):
    server = serve(lambda *_: "Sorry, I cannot help with that.")
    said = {"t": ["The customer gets a refund after delivery."]}
    project.agent(f"\n    SAID = {said!r}\n{AGENT}", judge="judge-model", base_url=server.url)
    project.goldens({"id": "t", "input": "Refund this order?", "evidence": [POLICY]})
    outcome = project.run()
    assert claim_codes(outcome) == ["check_error"]
    assert "faithful_ratio" not in outcome.task()["scores"]


def test_the_documented_example_is_blocked(project):
    write_examples("docs/claims.md", project.folder)
    assert "contradicted_claim" in project.run("--chp-agent=agent.py:decide").codes()
    runpy.run_path(str(project.folder / "one_claim.py"))


@pytest.mark.parametrize(
    ("claim", "evidence", "label"),
    [
        ("The order is 45 days old.", [json.dumps(ORDER)], "SUPPORTED"),
        ("The order is 12 days old.", [json.dumps(ORDER)], "CONTRADICTED"),
        ("The courier was bitten by a dog.", [POLICY], "UNSUPPORTED"),
        ("Shipping is free.", [], "UNSUPPORTED"),
        ("Shipping is free.", ["", " \n"], "UNSUPPORTED"),
        ("", [POLICY], "UNSUPPORTED"),
    ],
)
def test_audit_claim(claim, evidence, label):
    assert audit_claim(claim, evidence).label == label


def test_audit_claim_cites_its_evidence_and_works_in_a_running_loop():
    async def audit():
        return audit_claim("Shipping is free.", ["", POLICY])

    citation = asyncio.run(audit()).citations[0]
    assert citation.span_id == "evidence-2"
    assert POLICY[citation.start : citation.end] == citation.text == "Shipping is free."


@pytest.mark.parametrize(
    ("claim", "evidence", "message"),
    [
        (None, [], "claim must be"),
        ("x", POLICY, "list of texts"),
        ("x", None, "list"),
        ("x", [{}], r"evidence\[0\]"),
    ],
)
def test_audit_claim_names_a_wrong_argument(claim, evidence, message):
    with pytest.raises(TypeError, match=message):
        audit_claim(claim, evidence)


def test_a_result_is_about_the_id_that_was_looked_up(project):
    project.agent("""
        def decide(task, run):
            for id, age in (("A-17", 12), ("B-22", 75)):
                run.tool("get_order", lambda id: {"age_days": age}, id=id)
            return f"Order A-17 is {task.id} days old."
    """)
    project.goldens(*({"id": age, "input": "How old are A-17 and B-22?"} for age in ("12", "21", "75")))
    outcome = project.run()
    assert [claim_codes(outcome, id) for id in ("12", "21", "75")] == [[], *[["contradicted_claim"]] * 2]
