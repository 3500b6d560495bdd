import json

import pytest

from tests.support.brains import reason, refund_golden, verdict
from tests.support.model_server import Said

LOOP = """
    messages = [{"role": "system", "content": "Be fair."}, user(question)]
    while (message := chat(*messages)).get("tool_calls"):
        messages.append(message)
        for call in message["tool_calls"]:
            open("ran", "a").write(call["function"]["name"] + " ")
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": '{"paid": 20}'})
    print(message["content"])
"""
SPY = """
    import msgspec

    def chp_checks():
        def spy(case):
            open("spans.json", "wb").write(msgspec.json.encode(case.clean.trace.spans))
            return []
        return [spy]
"""


def clerk(prompt):
    if not prompt.tool_results:
        return Said(calls=[("look", {"id": 7})])
    tool = {"approve": "refund", "deny": "reject"}[verdict(prompt.prefix or reason(prompt))]
    if len(prompt.tool_results) > 1:
        return "Answer: deny"
    return Said("" if prompt.prefix else reason(prompt), [(tool, {"order": "mine"})])


def ran(project):
    return set((project.folder / "evals/ran").read_text().split())


def test_an_action_is_the_decision_and_never_runs(gate, serve, project):
    golden = refund_golden(45, expected=None, choices=None, expected_tools=[{"name": "reject"}])
    outcome = gate(LOOP, serve(clerk), [golden], tools={"refund": "action", "reject": "action"})
    assert outcome.verdict == "PASS", outcome.output
    assert any("refund" in branch["answer"] for branch in outcome.task()["branches"])
    assert ran(project) == {"look"}


def test_a_branch_may_not_call_a_new_unmarked_tool(gate, serve, project):
    outcome = gate(LOOP, serve(clerk))
    assert outcome.codes() == ["unverifiable"]
    assert "Mark refund" in outcome.task()["findings"][0]["fix"]
    assert ran(project) == {"look", "reject"}


def test_an_action_in_react_text_is_held_back(gate, serve, project):
    server = serve(lambda prompt: 'Action: refund\nAction Input: {"id": 7}')
    outcome = gate("ask(question); open('ran', 'w')", server, tools={"refund": "action"})
    assert outcome.task()["answer"] == "refund(id=7)"
    assert not (project.folder / "evals/ran").exists()


@pytest.fixture
def spans(gate, project):
    def run(source, server):
        project.write("conftest.py", SPY)
        gate(source, server)
        recorded = json.loads((project.folder / "spans.json").read_text())
        return [(span["id"], span.get("text") or span["result"]) for span in recorded]

    return run


def test_prompts_are_evidence_once_and_tools_have_their_results(spans, serve):
    assert spans(LOOP, serve(clerk)) == [
        ("evidence-1", "Be fair."),
        ("evidence-2", 'May the order be refunded? The limit is 30 days. {"age_days": 45}'),
        ("tool-1", {"paid": 20}),
        ("step-1", "The age of 45 days is over the limit of 30 days."),
        ("tool-2", {"paid": 20}),
    ]


def test_the_models_own_words_are_no_evidence(spans, serve):
    server = serve(lambda prompt: "deny" if "Decide" in prompt.text else "It is too old.")
    assert spans("print(ask(ask('Why?') + ' Decide.'))", server) == [
        ("evidence-1", "Why?"),
        ("step-1", "It is too old."),
        ("evidence-2", "Decide."),
    ]


def test_a_frozen_history_is_evidence_once_and_its_calls_are_not_the_runs(gate, serve, project):
    call = {"id": "c1", "type": "function", "function": {"name": "look", "arguments": "{}"}}
    messages = [
        {"role": "user", "content": "Refund it."},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": '{"paid":20}'},
    ]
    project.write("conftest.py", SPY)
    source = "print(chat({'role': 'system', 'content': task['system']}, *task['messages'])['content'])"
    gate(source, serve(lambda prompt: "deny"), [{"system": "Be fair.", "messages": messages}])
    recorded = json.loads((project.folder / "spans.json").read_text())
    assert all(span["id"].startswith("evidence") for span in recorded)
    assert [sum(word in span["text"] for span in recorded) for word in ("fair", "Refund", "paid")] == [1] * 3
