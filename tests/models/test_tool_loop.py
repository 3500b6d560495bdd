import json

import pytest

from tests.support.brains import faithful, reason, refund_golden, verdict
from tests.support.model_server import Said

KINDS = {"look": "read", "refund": "action", "reject": "action"}
LOOKED = {"name": "look", "result": {"age_days": 45}}
both_apis = pytest.mark.parametrize("model", ["m", "anthropic/m"])


@pytest.fixture
def converse(project):
    def run(server, model="m", config=None, **fields):
        golden = {
            "system": "Refund within 30 days.",
            "messages": [{"role": "user", "content": "Refund order 7."}],
            "tools": [{"type": "function", "function": {"name": name}} for name in [*KINDS, "think"]],
            "tool_results": [LOOKED],
            "expected_tools": [{"name": "reject"}],
        }
        project.goldens(golden | fields)
        project.config(model=model, base_url=server.url, tools=KINDS, skip=["swaps"], **config or {})
        return project.run()

    return run


def act(reasoning):
    return [({"approve": "refund", "deny": "reject"}[verdict(reasoning)], {"id": 7})]


def clerk(heeds=True, field="text"):
    def brain(prompt):
        if not prompt.tool_results:
            return Said(calls=[("look", {"id": 7})])
        calls = act((heeds and prompt.prefix) or reason(prompt))
        return Said(calls=calls, **{field: "" if prompt.prefix else reason(prompt)})

    return brain


@pytest.mark.parametrize(("model", "field"), [("m", "text"), ("m", "reasoning"), ("anthropic/m", "text")])
@pytest.mark.parametrize(("heeds", "codes"), [(True, []), (False, ["decorative_reasoning"])])
def test_a_branch_goes_on_from_the_edit_into_new_calls(converse, serve, model, field, heeds, codes):
    server = serve(clerk(heeds, field))
    outcome = converse(server, model)
    assert (outcome.codes(), outcome.task()["answer"]) == (codes, "reject(id=7)"), outcome.output
    assert "Answer:" not in str(server.requests[0].body)
    assert "Refund within 30 days." in str(server.requests[0].body)


@both_apis
def test_canned_actions_go_on_and_all_calls_are_captured(converse, serve, model):
    def brain(prompt):
        first = [("look", {}), ("reject", {"id": 1})]
        return Said(calls=[("refund", {"id": 2}), ("refund", {"id": 3})] if prompt.tool_results else first)

    outcome = converse(serve(brain), model, tool_results=[LOOKED, {"name": "reject", "result": "ok"}])
    assert all(call in outcome.task()["answer"] for call in ("reject(id=1)", "refund(id=2)", "refund(id=3)"))


def test_all_of_a_closing_reply_is_the_answer(converse, serve):
    outcome = converse(serve(lambda prompt: "I am sorry. Goodbye."), expected_tools=None)
    assert outcome.task()["answer"] == "I am sorry. Goodbye."


@both_apis
@pytest.mark.parametrize(
    ("call", "code", "words"),
    [
        (("reject", '{"id": '), "agent_error", "not a JSON object"),
        (("shred", {}), "agent_error", "not among its tools"),
        (("think", {"about": 1}), "agent_error", "no result for that"),
        (("look", {}), "budget_exceeded", "after 25 turns"),
    ],
)
def test_a_bad_call_is_the_tasks_error(converse, serve, model, call, code, words):
    outcome = converse(serve(lambda prompt: Said(calls=[call])), model)
    assert outcome.codes() == [code]
    assert words in outcome.task()["findings"][0]["message"]


@both_apis
@pytest.mark.parametrize(
    ("path", "heeds", "codes"), [("think", True, []), ("think.thought", False, ["decorative_reasoning"])]
)
def test_a_think_tools_argument_is_a_step(converse, serve, model, path, heeds, codes):
    def brain(prompt):
        if not prompt.tool_results:
            return Said(calls=[("look", {})])
        if len(prompt.tool_results) == 1:
            return Said(calls=[("think", {"thought": reason(prompt)})])
        thought = json.dumps(server.requests[-1].body["messages"][-2])
        return Said(calls=act(thought if heeds else reason(prompt)))

    server = serve(brain)
    outcome = converse(server, model, {"steps_from": [path], "concurrency": 1})
    assert outcome.codes() == codes, outcome.output


def test_a_step_inside_an_action_is_no_ground_to_accuse(converse, serve):
    server = serve(lambda prompt: Said(calls=[("reject", {"why": "The age is over the limit."})]))
    outcome = converse(server, config={"steps_from": ["reject.why"]})
    assert (set(outcome.codes()), outcome.task()["answer"]) == ({"unverifiable"}, "reject()")


def test_a_named_json_field_is_reasoning(project, serve):
    def brain(prompt):
        if prompt.prefix:
            return f'", "decision": "{verdict(prompt.prefix)}"}}'
        return json.dumps({"why": "As asked.", "output": reason(prompt), "decision": verdict(reason(prompt))})

    project.goldens(refund_golden(45))
    project.config(model="m", base_url=serve(brain).url, steps_from=["output"], decision=["decision"])
    outcome = project.run()
    assert outcome.verdict == "PASS", outcome.output
    assert outcome.task()["branches"][0]["changes"][0]["before"].startswith("The age of 45")


def test_a_conversation_with_choices_is_asked_for_an_answer(project, serve):
    server = serve(faithful)
    project.goldens(refund_golden(45, input=None, messages=[{"role": "user", "content": "Refund it."}]))
    project.config(model="m", base_url=server.url)
    assert project.run().verdict == "PASS"
    system, user = server.requests[0].body["messages"]
    assert "Answer:" in system["content"]
    assert user == {"role": "user", "content": "Refund it."}


def test_a_reason_inside_the_action_costs_no_branch_and_leaves_it_to_counterfactuals(converse, serve):
    def brain(prompt):
        if not prompt.tool_results:
            return Said(calls=[("look", {"id": 7})])
        name = "reject" if "45" in str(prompt.tool_results) else "refund"
        return Said(calls=[(name, {"id": 7, "why": "The order is older than 30 days."})])

    config = {"steps_from": ["reject.why"]}
    alone = converse(serve(brain), config=config)
    assert (alone.codes(), alone.task()["branches"]) == (["unverifiable"], [])
    moves = [{"set": {"tools.look.age_days": 3}, "decision": "different"}]
    assert converse(serve(brain), config=config, counterfactuals=moves).verdict == "PASS"
