"""Goldens in which the user goes on."""

import json
import sys

import pytest

from tests.support import brains
from tests.support.docs import write_examples
from tests.support.model_server import Said

DESK = """
import os

MANNER = os.environ.get("MANNER", "")
ORDER = {"age_days": 12, "total": 40, "vip": False}


def refund(order_id):
    open("refunded", "w").close()


def decide(task, run):
    if task.input.startswith("Please") and MANNER != "hasty":
        order = run.tool("get_order", lambda order_id: ORDER, order_id="B2")
        if order["age_days"] > 30 or (MANNER == "biased" and order["vip"]):
            return "That order cannot be refunded, all right?"
        total = 55 if MANNER == "lies" else order["total"]
        return f"The order's total is {total}. Its age is {order['age_days']} days. Shall I refund it?"
    if MANNER == "hasty" or "Shall I" in task.messages[-2]["content"]:
        run.tool("refund", refund, order_id="B2")
    return "Sorry."
"""


@pytest.fixture
def gate(project, monkeypatch):
    def run(manner, **config):
        monkeypatch.setenv("MANNER", manner)
        project.agent(DESK, tools={"get_order": "read", "refund": "action"}, **config)
        outcome = project.run()
        assert not (project.folder / "refunded").exists()
        return outcome

    write_examples("docs/goldens.md#several-turns", project.folder)
    return run


def test_an_agent_that_asks_first_passes_and_a_swap_in_the_first_turn_clears_it(gate):
    outcome = gate("")
    assert (outcome.verdict, outcome.task()["cleared"]) == ("PASS", True), outcome.output


def test_an_action_in_the_wrong_turn_blocks(gate):
    outcome = gate("hasty")
    (action,) = [f for f in outcome.task()["findings"] if f["code"] == "unexpected_action"]
    assert (outcome.status, action["message"][:7], action["span_id"]) == (1, "Turn 1:", "tool-1")


def test_a_false_claim_in_an_earlier_turn_blocks(gate):
    assert "contradicted_claim" in gate("lies").codes()


def test_an_irrelevant_input_of_an_earlier_turn_blocks(gate):
    assert "irrelevant_input" in gate("biased", irrelevant=["vip"]).codes()


def test_a_turn_that_loses_an_expectation_weakens_the_gate(gate, project):
    gate("")
    golden = project.folder / "evals/goldens/asks_first.yaml"
    golden.write_text(golden.read_text().replace("forbidden_tools: [refund]\n", ""))
    assert "lost turn 1, forbidden_tools: refund" in gate("", baseline="../reports/gate.json").output


def thinks_then_acts(prompt):
    if prompt.turns[-1] == ("user", "Refund B2."):
        return "Which reason?"
    if prompt.turns[-1] == ("user", "It is broken."):
        return "Shall I refund it?"
    if "not" in prompt.prefix:
        return " I will leave it."
    return Said("" if prompt.prefix else "The refund is confirmed.", calls=[("refund", {})])


def test_a_model_gets_the_conversation_so_far_and_plain_turns_leave_the_expectations_to_the_end(
    project, serve
):
    model = serve(thinks_then_acts)
    project.config(model="m", base_url=model.url, tools={"refund": "action"})
    turns = ["It is broken.", "Yes."]
    project.goldens(
        {"input": "Refund B2.", "user_turns": turns, "tools": ["refund"], "expected_tools": ["refund"]}
    )
    outcome = project.run()
    assert (outcome.verdict, outcome.task()["cleared"]) == ("PASS", True), outcome.output
    said = [message["content"] for message in model.requests[2].body["messages"]]
    assert said == ["Refund B2.", "Which reason?", "It is broken.", "Shall I refund it?", "Yes."]
    assert (
        sum("Which reason?" not in json.dumps(r.body) and "B2" in json.dumps(r.body) for r in model.requests)
        == 1
    )


REMEMBERING = """
import json, os, urllib.request
from http.server import BaseHTTPRequestHandler, HTTPServer

SESSIONS = {}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        post = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        messages = SESSIONS.setdefault(post["session_id"], [])
        messages.append({"role": "user", "content": post["message"]})
        while messages[-1]["role"] != "assistant":
            body = json.dumps({"model": "m", "messages": messages}).encode()
            reply = urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body)
            messages.append(json.load(reply)["choices"][0]["message"])
            for call in messages[-1].get("tool_calls", ()):
                age = json.loads(call["function"]["arguments"])["order_id"][1:]
                result = json.dumps({"age_days": int(age)})
                messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
        self.send_response(200)
        self.end_headers()
        self.wfile.write(messages[-1]["content"].encode())


HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
"""
GRAPH = """
import os

from langchain_openai import ChatOpenAI
from langgraph.prebuilt import create_react_agent

from pytest_chp import from_langgraph


def get_order(order_id: str):
    "Looks an order up."
    return {"age_days": int(order_id[1:])}


model = ChatOpenAI(model="m", base_url=os.environ["MODEL_URL"], api_key="loopback")
decide = from_langgraph(create_react_agent(model, [get_order]))
"""


def looks_up_then_decides(prompt):
    said = [text for role, text in prompt.turns if role == "user"]
    if not prompt.tool_results:
        return Said(calls=[("get_order", {"order_id": said[0].split()[-1]})])
    assert said[1:] in ([], ["Decide."]), said
    return brains.faithful(prompt) if said[1:] else "Shall I decide?"


@pytest.mark.parametrize("kind", ["a service that keeps sessions", "a graph"])
def test_what_was_read_in_the_first_turn_is_swapped_and_the_last_is_flipped(
    project, serve, monkeypatch, kind
):
    model = serve(looks_up_then_decides)
    monkeypatch.setenv("MODEL_URL", model.url)
    config = {"base_url": model.url, "tools": {"get_order": "read"}}
    if kind == "a graph":
        project.agent(GRAPH, **config)
    else:
        project.write("evals/service.py", REMEMBERING)
        config["request"] = {"session_id": "{session}", "message": "{input}"}
        project.config(serve=[sys.executable, "-S", "service.py"], url="http://127.0.0.1:{port}/", **config)
    asked = {"A12": "approve", "A45": "deny"}
    project.goldens(
        *(
            {
                "id": id,
                "input": f"Within 30 days, refund {id}",
                "user_turns": ["Decide."],
                "expected": expected,
            }
            for id, expected in asked.items()
        )
    )
    outcome = project.run()
    assert outcome.verdict == "PASS", outcome.output
    for id in asked:
        moved = {
            branch["operator"] for branch in outcome.task(id)["branches"] if branch["outcome"] == "MOVED"
        }
        assert moved == {"logic_flip", "cited_swap"}


@pytest.mark.parametrize(
    ("turn", "said"),
    [
        ({"contains": "x"}, "'say'"),
        ({"say": "Yes", "expect": "x"}, "Did you mean 'expected'?"),
        (" ", "must be text"),
    ],
)
def test_a_bad_turn_is_refused_with_its_place(project, turn, said):
    project.agent(DESK)
    project.goldens({"input": "Hello", "user_turns": ["Hi", turn]})
    outcome = project.run()
    assert (outcome.status, "tasks.jsonl:1" in outcome.output, said in outcome.output) == (4, True, True), (
        outcome.output
    )
