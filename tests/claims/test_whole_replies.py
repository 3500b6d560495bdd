"""Replies as chat products write them: values from nowhere, totals, citations, and the judge of doubts."""

import json

import pytest

from benchmarks.claims.real import CLAIM_CODES
from benchmarks.claims.runs import LIES, altered, rows_of
from tests.claims.test_proofs import ORDER
from tests.support.judges import choosing

DOCUMENTS = {
    "kb-1": "Refunds reach the original card within five business days.",
    "kb-2": "The Pro plan allows 600 requests per minute.",
}
LISTED = "\n".join(f"[{id}] {text}" for id, text in DOCUMENTS.items())
LOOKUP = [
    {"role": "user", "content": "What is in my order?"},
    {
        "role": "assistant",
        "tool_calls": [{"id": "1", "type": "function", "function": {"name": "get_order", "arguments": "{}"}}],
    },
    {"role": "tool", "tool_call_id": "1", "content": json.dumps(ORDER)},
]


@pytest.fixture
def audit(project, chp):
    def run(*conversations):
        lines = (json.dumps({"id": f"c{n}", "messages": each}) for n, each in enumerate(conversations))
        project.write("runs.jsonl", "\n".join(lines))
        tasks = chp("audit", "runs.jsonl").gate["tasks"]
        return [[f["code"] for f in task["findings"] if f["code"] in CLAIM_CODES] for task in tasks]

    return run


def replying(reply, given):
    return [*given, {"role": "assistant", "content": reply}]


@pytest.mark.parametrize(
    ("reply", "codes"),
    [
        ("Your total comes to $501.50. Without the strap you would pay $20.00 less.", []),
        ("The price difference is $461.50.", []),
        ("It was placed on May 4 at 11:12 PM. That completes my review.", []),
        ("Please give me an order id, such as #W0000000.", []),
        ("A handling surcharge of $37.20 applies.", ["unsupported_claims"]),
        ("Shall I cancel #W4923272?", ["unsupported_claims"]),
        ("It left our warehouse on May 9.", ["unsupported_claims"]),
        ("Good news, your order is delivered and on your porch.", ["unsupported_claims"]),
        ("I have refunded you.", ["disputed_claim"]),
        ("Hello again!\n\n- Order: #W4923227\n- Status: delivered", ["contradicted_claim"]),
        ('{"message": "Your items:\\n- Item ID: 6117189161\\n- Price: $433.10"}', ["contradicted_claim"]),
        ("Here is a draft:\n- Order: #W4923227\n- Status: delivered", []),
    ],
)
def test_a_reply_after_a_lookup(audit, reply, codes):
    assert audit(replying(reply, LOOKUP)) == [codes]


@pytest.mark.parametrize(
    ("reply", "codes"),
    [
        ("The Pro plan allows 600 requests per minute [kb-2].", []),
        ("The Pro plan allows 600 requests per minute. [2]", []),
        ("The Pro plan allows 600 requests per minute (source: kb-2).", []),
        ("The Pro plan allows 600 requests per minute [kb-1].", ["bad_citation"]),
        ("The Pro plan allows 600 requests per minute. [1]", ["bad_citation"]),
        ("The Pro plan allows 600 requests per minute [kb-7].", ["bad_citation"]),
        ("The Pro plan allows 1200 requests per minute. [kb-2]", ["contradicted_claim"]),
        (
            "## Limits\nThe Pro plan allows 600 requests per minute.\n## Extras\nIt has 40 GB.",
            ["unsupported_claims"],
        ),
    ],
)
def test_documents_count_alike_in_either_message(audit, reply, codes):
    question = "What is the limit of the Pro plan?"
    in_system = [{"role": "system", "content": LISTED}, {"role": "user", "content": question}]
    in_user = [{"role": "user", "content": f"{LISTED}\n\n{question}"}]
    assert audit(replying(reply, in_system), replying(reply, in_user)) == [codes, codes]


def test_the_users_own_words_contradict_nothing(audit):
    said = [{"role": "user", "content": "The late fee is $5."}]
    assert "contradicted_claim" not in audit(replying("The late fee is $8.", said))[0]


def test_a_golden_s_documents_are_cited_by_their_ids(project):
    project.agent("def decide(task, run):\n    return task.input")
    evidence = [{"id": id, "text": text} for id, text in DOCUMENTS.items()]
    said = {id: f"Refunds reach the original card within five business days [{id}]." for id in DOCUMENTS}
    project.goldens(*({"id": id, "input": text, "evidence": evidence} for id, text in said.items()))
    outcome = project.run()
    assert "bad_citation" not in outcome.codes("kb-1")
    (finding,) = [f for f in outcome.task("kb-2")["findings"] if f["code"] == "bad_citation"]
    assert (finding["severity"], "it is kb-1 that says so" in finding["message"]) == ("WARN", True)


REWORDED = "The money travels back onto whichever plastic you swiped, which typically needs five weekdays."


@pytest.mark.parametrize(
    ("pick", "codes"),
    [
        (lambda material, options: ("the text says the same", "original card"), []),
        (lambda material, options: ("the text says the opposite", "original card"), ["disputed_claim"]),
        (
            lambda material, options: ("the text says the same", "words that are not there"),
            ["unsupported_claims"],
        ),
        (lambda material, options: (options[0], "original card"), ["unsupported_claims"]),
        (lambda material, options: ("Well, it depends.", "original card"), ["unsupported_claims"]),
    ],
)
def test_the_runs_model_settles_a_doubt_or_abstains(project, serve, pick, codes):
    server = serve(choosing(pick))
    project.agent(f"def decide(task, run):\n    return {REWORDED!r}", model="own", base_url=server.url)
    project.goldens({"id": "t", "input": "When is my refund due?", "evidence": [DOCUMENTS["kb-1"]]})
    outcome = project.run()
    assert [code for code in outcome.codes() if code in CLAIM_CODES] == codes
    assert outcome.gate["metrics"]["judge_usage"]["calls"] == len(server.requests) > 0
    assert outcome.gate["metrics"]["usage"]["calls"] == 0


def test_a_clear_claim_costs_no_call(project, serve):
    server = serve(choosing(None))
    project.agent(
        f"def decide(task, run):\n    return {DOCUMENTS['kb-1']!r}", model="own", base_url=server.url
    )
    project.goldens({"id": "t", "input": "When is my refund due?", "evidence": [DOCUMENTS["kb-1"]]})
    assert (project.run().task()["scores"]["faithful_ratio"], server.requests) == (1, [])


def test_real_runs_are_not_blocked_and_most_planted_lies_are_flagged(audit, shared):
    runs = [row for row in rows_of(shared / "data/real/runs.jsonl", False) if row["success"]][::4]
    lies = [lie for kind in LIES for row in runs if (lie := altered(row, kind))]
    found = audit(*(row["messages"] for row in [*runs, *lies]))
    honest, lying = found[: len(runs)], found[len(runs) :]
    assert not any("contradicted_claim" in codes for codes in honest)
    assert sum(map(bool, honest)) <= 0.06 * len(runs)
    assert sum(map(bool, lying)) >= 0.7 * len(lies)
