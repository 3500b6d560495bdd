"""Canned actions and patched results, in each way that a program can call tools."""

import json
import re

import pytest

from tests.support.brains import reason, verdict
from tests.support.model_server import Raw, Said

RUN = """
    def run(name):
        open("ran", "a").write(name + " ")
        return json.dumps({"age_days": 45} if name == "look" else "fine")
    items = [user("Refund order 7.")]
"""
LOOPS = {
    "chat": """
    while (message := chat(*items)).get("tool_calls"):
        items.append(message)
        for call in message["tool_calls"]:
            result = run(call["function"]["name"])
            items.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    print("done")
    """,
    "messages": """
    while (reply := post("/v1/messages", messages=items))["stop_reason"] == "tool_use":
        calls = [block for block in reply["content"] if block["type"] == "tool_use"]
        results = [{"type": "tool_result", "tool_use_id": c["id"], "content": run(c["name"])} for c in calls]
        items += [{"role": "assistant", "content": reply["content"]}, user(results)]
    print("done")
    """,
    "responses": """
    reply = post("/responses", input=items)
    while calls := [item for item in reply["output"] if item["type"] == "function_call"]:
        kind = "function_call_output"
        items = [{"type": kind, "call_id": c["call_id"], "output": run(c["name"])} for c in calls]
        reply = post("/responses", input=items, previous_response_id=reply["id"])
    print("done")
    """,
}
REACT = """
    text = "Refund order 7."
    while "Action:" in (said := ask(text)):
        text += f"\\n{said}\\nObservation: {run(said.split()[1])}\\nThought:"
    print("done")
"""
KINDS = {"look": "read", "ping": "read", "refund": "action", "reject": "action"}
YOUNGER = {"set": {"tools.look.age_days": 3}, "expected_tools": [{"name": "refund"}]}
each_api = pytest.mark.parametrize("api", LOOPS)


def golden(**fields):
    return [{"input": "Refund order 7.", "expected_tools": [{"name": "reject"}], **fields}]


def ran(project):
    return set((project.folder / "evals/ran").read_text().split())


def action(reasoning):
    return {"approve": "refund", "deny": "reject"}[verdict(reasoning)]


@each_api
@pytest.mark.parametrize("turns", [[["reject"], ["look"], ["ping"]], [["reject", "look"], ["ping"]]])
def test_the_model_gets_a_canned_result_that_the_program_never_sees(gate, serve, project, api, turns):
    heard = []

    def brain(prompt):
        heard.append(prompt.tool_results)
        by_count = {sum(map(len, turns[:n])): names for n, names in enumerate(turns)}
        names = by_count.get(len(prompt.tool_results))
        return Said(calls=[(name, {}) for name in names]) if names else "Bye"

    server = serve(brain)
    gate(RUN + LOOPS[api], server, golden(tool_results=[{"name": "reject", "result": "sent"}]), tools=KINDS)
    assert heard[-1] == ["sent", '{"age_days": 45}', '"fine"']
    assert ran(project) == {"look", "ping"}
    ids = re.findall(r"(?:call|toolu)_\d+_\d", json.dumps(server.requests[-1].body))
    assert {ids.count(id) for id in ids} == {2}


def test_a_canned_result_goes_into_react_text(gate, serve, project):
    def brain(prompt):
        name = {0: "reject", 1: "look"}.get(prompt.text.count("Observation:"))
        return f"Action: {name}\nAction Input: {{}}" if name else "Bye"

    server = serve(brain)
    gate(RUN + REACT, server, golden(tool_results=[{"name": "reject", "result": "sent"}]), tools=KINDS)
    assert re.search("reject.*Observation: sent.*look.*age_days", str(server.requests[-1].body))
    assert ran(project) == {"look"}


@pytest.mark.parametrize("api", [*LOOPS, "react"])
@pytest.mark.parametrize(("reads", "codes"), [(True, []), (False, ["counterfactual_failed"])])
def test_a_patch_reaches_the_model_in_every_later_request(gate, serve, project, api, reads, codes):
    def brain(prompt):
        done = len(prompt.tool_results) + prompt.text.count("Observation:")
        name = ["look", "ping"][done] if done < 2 else action(reason(prompt) if reads else "over")
        return f"Action: {name}\nAction Input: {{}}" if api == "react" else Said(calls=[(name, {})])

    outcome = gate(RUN + LOOPS.get(api, REACT), serve(brain), golden(counterfactuals=[YOUNGER]), tools=KINDS)
    assert [code for code in outcome.codes() if reads or code != "unverifiable"] == codes, outcome.output
    assert ran(project) == {"look", "ping"}


def test_all_actions_and_forbidden_calls_of_a_reply_are_held_back(gate, serve, project):
    server = serve(lambda prompt: Said(calls=[("reject", {"id": 7}), ("shred", {"id": 8})]))
    outcome = gate(RUN + LOOPS["chat"], server, golden(forbidden_tools=[{"name": "shred"}]), tools=KINDS)
    assert "unexpected_action" in outcome.codes()
    assert all(call in outcome.task()["answer"] for call in ("reject(id=7)", "shred(id=8)"))
    assert not (project.folder / "evals/ran").exists()


@each_api
def test_a_thought_is_edited_in_the_call_that_goes_back(gate, serve, api):
    def brain(prompt):
        if not prompt.tool_results:
            return Said(calls=[("think", {"thought": "The age of 45 days is over the limit of 30 days."})])
        return Said(calls=[(action(json.dumps(server.requests[-1].body)), {})])

    server = serve(brain)
    outcome = gate(RUN + LOOPS[api], server, golden(), tools=KINDS, steps_from=["think"], concurrency=1)
    assert "decorative_reasoning" not in outcome.codes()
    assert "refund()" in [branch["answer"] for branch in outcome.task()["branches"]], outcome.output


@pytest.mark.parametrize("status", [200, 400, 401, 503])
def test_a_key_that_only_the_program_holds_is_neither_shown_nor_cached(gate, serve, project, status):
    key = "held-by-the-program"
    server = serve(lambda prompt: f"Your key is {key}.\nAnswer: deny")
    if status != 200:
        server.intercept = lambda request: Raw(status, {"error": f"no: {key}"}, {"retry-after": 0})
    outcome = gate(f"os.environ['OPENAI_API_KEY'] = {key!r}; ask(question); print('deny')", server)
    assert server.requests[0].headers["authorization"] == f"Bearer {key}"
    assert status == 200 or ("no: [redacted]" in outcome.output and key not in outcome.output)
    assert not any(key.encode() in path.read_bytes() for path in project.folder.rglob("replies-*"))
