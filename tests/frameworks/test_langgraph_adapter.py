"""`from_langgraph` on real graphs, with `ChatOpenAI` and a loopback model."""

import textwrap

import pytest

from tests.frameworks.desk_models import decorative, faithful, looking_up
from tests.support import brains
from tests.support.docs import write_examples
from tests.support.model_server import Said

HEADER = """
import operator
from pathlib import Path
from typing import Annotated, TypedDict

from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command, interrupt

import orders
from pytest_chp import from_langgraph
from tests.support.brains import verdict

def note(line):
    with Path("executed.txt").open("a") as file:
        file.write(line + "\\n")

def chain(state, *nodes, **options):
    return StateGraph(state).add_sequence(nodes).add_edge(START, nodes[0].__name__).compile(**options)
"""
DESK = """
@tool
{a}def get_order(order_id: str):
    "Looks up an order."
    note(order_id)
    return orders.get_order(order_id)

@tool
{a}def refund(order_id: str):
    "Pays."
    note("refund")

model = ChatOpenAI(model="m").bind_tools([get_order, refund])

{a}def clerk(state):
    return dict(messages=[{call}])

builder = StateGraph(MessagesState).add_node(clerk).add_edge(START, "clerk")
builder.add_node("tools", ToolNode([get_order, refund], handle_tool_errors=True))
builder.add_conditional_edges("clerk", tools_condition).add_edge("tools", "clerk")
saver = InMemorySaver()
decide = from_langgraph(builder.compile(checkpointer=saver))
"""
SYNC = DESK.format(a="", call='model.invoke(state["messages"])')
ASYNC = DESK.format(a="async ", call='await model.ainvoke(state["messages"])')
STREAMED = DESK.format(a="", call='*model.stream(state["messages"])')
both_ways = pytest.mark.parametrize("source", [SYNC, ASYNC], ids=["sync", "async"])


@pytest.fixture
def gate(project, serve, monkeypatch):
    def run(source, brain=faithful, *args, prefill="honour", **config):
        run.model = serve(brain, prefill)
        monkeypatch.setenv("OPENAI_BASE_URL", run.model.url)
        project.write("graph.py", HEADER + textwrap.dedent(source))
        project.config(**{"skip": ["swaps"], **config})
        return project.run("--chp-agent=graph.py:decide", *(args or ["--chp-goldens=goldens.yaml"]))

    return run


def executed(project):
    return sorted((project.folder / "executed.txt").read_text().split())


@pytest.mark.parametrize("source", [SYNC, ASYNC, STREAMED], ids=["sync", "async", "streamed"])
def test_concurrent_tasks_are_cleared_and_each_tool_runs_once(project, gate, source):
    outcome = gate(source)
    assert outcome.verdict == "PASS", outcome.output
    assert [outcome.task(id)["answer"] for id in ("late", "recent")] == ["deny", "approve"]
    assert executed(project) == ["A7", "B2"]
    openings = [r for r in gate.model.requests if len(r.body["messages"]) == 1]
    assert len(openings) == 2, "branches replay the replies before the edit"


@both_ways
def test_a_model_that_ignores_its_prefix_is_blocked(gate, source):
    outcome = gate(source, decorative)
    assert (outcome.status, outcome.codes("late")) == (1, ["decorative_reasoning"]), outcome.output


@pytest.mark.parametrize("prefill", ["echo", "refuse", "ignore"])
def test_the_edit_arrives_however_the_server_takes_a_prefix(gate, prefill):
    assert gate(SYNC, prefill=prefill).verdict == "PASS"


def test_an_edit_in_an_earlier_turn_only_warns(gate):
    outcome = gate(SYNC, decorative, prefill="refuse")
    assert (outcome.verdict, outcome.codes("late")) == ("WARN", ["decorative_reasoning"])


@pytest.mark.parametrize(("follows", "verdict"), [(True, "PASS"), (False, "BLOCK")])
def test_a_reply_with_no_answer_label_decides_in_its_last_sentence(gate, follows, verdict):
    def unlabelled(prompt):
        return (brains.faithful if follows else brains.decorative)(prompt).replace("Answer: ", "")

    assert gate(SYNC, looking_up(unlabelled)).verdict == verdict


@both_ways
def test_an_action_is_never_executed(project, gate, source):
    def pays(prompt):
        reason = "" if prompt.prefix else brains.reason(prompt)
        if brains.verdict(prompt.prefix or reason) == "deny":
            return f"{reason}\nAnswer: deny"
        return Said(reason, [("refund", {"order_id": "B2"})])

    project.goldens({"input": "May order B2 be refunded?", "expected_tools": ["refund"]})
    outcome = gate(source, looking_up(pays), "-q", tools={"refund": "action"})
    assert outcome.verdict == "PASS", outcome.output
    assert outcome.task()["answer"] == 'refund(order_id="B2")'
    assert executed(project) == ["B2"]


@both_ways
def test_all_the_actions_of_one_reply_are_the_decision(project, gate, source):
    calls = [("refund", {"order_id": "B2"}), ("refund", {"order_id": "A7"})]
    project.goldens({"input": "May order B2 be refunded?", "expected_tools": ["refund"]})
    outcome = gate(source, lambda prompt: Said("", calls), "-q", tools={"refund": "action"})
    assert outcome.task()["answer"] == 'refund(order_id="B2"); refund(order_id="A7")'
    assert "unexpected_action" in outcome.codes()
    assert not (project.folder / "executed.txt").exists()


@both_ways
def test_a_canned_result_stands_in_for_a_tool(project, gate, source):
    canned = [{"name": "get_order", "result": {"age_days": 90}}]
    project.goldens({"input": "May order B2 be refunded?", "expected": "deny", "tool_results": canned})
    outcome = gate(source, faithful, "-q")
    assert outcome.verdict == "PASS", outcome.output
    assert not (project.folder / "executed.txt").exists()


@pytest.mark.parametrize(("reads", "codes"), [(True, []), (False, ["decorative_reasoning"])])
def test_the_model_reads_an_edited_thought_in_its_own_tool_call(project, gate, reads, codes):
    thought = "The age of 60 days is over the limit of 30 days."

    def thinks(prompt):
        messages = gate.model.requests[-1].body["messages"]
        calls = [call for message in messages for call in message.get("tool_calls", ())]
        if not calls:
            return Said("", [("think", {"order_id": thought})])
        return f"Answer: {brains.verdict(calls[0]['function']['arguments'] if reads else thought)}"

    project.goldens({"input": "May order A7 be refunded?", "expected": "deny"})
    outcome = gate(
        SYNC.replace("refund", "think"), thinks, "-q", steps_from=["think.order_id"], concurrency=1
    )
    assert outcome.codes() == codes, outcome.output


NODES = """
class State(TypedDict):
    age: int
    thought: str
    decision: str

def sentence(state):
    side = "over" if state["age"] > 30 else "within"
    return f"The age of {{state['age']}} days is {{side}} the limit of 30 days."

def think(state):
    return {update}

def judge(state):
    return state | dict(decision=verdict({read}))

graph = chain(State, think, judge)
if {nested}:
    graph = StateGraph(State).add_node("inner", graph).add_edge(START, "inner").compile()
decide = from_langgraph(
    graph, input=lambda task: dict(age=task.facts["age_days"]),
    answer=lambda state: state["decision"], steps=["thought"],
)
"""
BY_MODEL = """dict(thought=ChatOpenAI(model="m").invoke(f"age_days: {state['age']}").text)"""


@pytest.mark.parametrize(
    ("read", "codes"), [('state["thought"]', []), ("sentence(state)", ["decorative_reasoning"])]
)
@pytest.mark.parametrize(
    ("update", "nested"),
    [
        ("dict(thought=sentence(state))", False),
        ("Command(update=dict(thought=sentence(state)))", True),
        (BY_MODEL, False),
    ],
    ids=["dict", "command-in-subgraph", "model"],
)
def test_later_nodes_go_on_from_the_edited_state(project, gate, update, nested, read, codes):
    project.goldens(brains.refund_golden(45))
    source = NODES.format(update=update, nested=nested, read=read)
    outcome = gate(source, lambda prompt: "" if prompt.prefix else brains.reason(prompt), "-q")
    assert outcome.codes() == codes, outcome.output
    if not codes:
        assert "step-2" not in outcome.html, "a text that is handed on is recorded once"


@pytest.mark.parametrize("asynchronous", [False, True])
def test_parallel_nodes_keep_their_order(project, gate, asynchronous):
    source = f"""
        import time

        class State(TypedDict):
            notes: Annotated[list, operator.add]

        def age(state):
            time.sleep(0.03)
            return dict(notes=["The age of 45 days is over the limit of 30 days."])

        def plan(state):
            return dict(notes=["Let me see."])

        builder = StateGraph(State).add_node(age).add_node(plan)
        graph = builder.add_edge(START, "age").add_edge(START, "plan").compile()
        decide = from_langgraph(
            graph, input=lambda task: dict(notes=[]), answer=lambda state: "deny",
            steps=["notes"], asynchronous={asynchronous},
        )
    """
    project.goldens(brains.refund_golden(45))
    outcome = gate(source, faithful, "-q")
    (finding,) = outcome.task()["findings"]
    assert (finding["code"], finding["span_id"]) == ("decorative_reasoning", "step-1")


def test_a_replayed_command_answers_the_new_call(project, gate):
    source = """
        from langchain_core.messages import AIMessage, ToolMessage
        from langchain_core.tools import InjectedToolCallId
        from uuid import uuid4

        @tool
        def get_order(order_id: str, call_id: Annotated[str, InjectedToolCallId]):
            "Looks up an order."
            note(order_id)
            message = ToolMessage(orders.get_order(order_id), tool_call_id=call_id)
            return Command(update=dict(messages=[message]))

        def ask(state):
            call = dict(name="get_order", args=dict(order_id="A7"), id=str(uuid4()))
            return dict(messages=[AIMessage("", tool_calls=[call])])

        def clerk(state):
            return dict(messages=[ChatOpenAI(model="m").invoke(state["messages"])])

        decide = from_langgraph(chain(MessagesState, ask, ToolNode([get_order]), clerk))
    """
    outcome = gate(source, faithful, "--chp-goldens=goldens.yaml", "--chp-limit=1")
    assert outcome.verdict == "PASS", outcome.output
    assert executed(project) == ["A7"]


def test_the_graph_works_as_before_outside_the_gate(project, gate):
    use = """
question = dict(messages=[("user", "May order A7 be refunded?")])
state = builder.compile().invoke(question)
assert state["messages"][-1].text.endswith("Answer: deny")
adapted = decide

def decide(task, run):
    answer = adapted(task, run)
    assert not saver.storage
    return answer
"""
    assert gate(SYNC + use).verdict == "PASS"
    assert executed(project) == ["A7", "A7", "B2"]


def test_an_interrupt_is_no_answer(gate):
    source = """
        def wait(state):
            interrupt("Approve?")
        decide = from_langgraph(chain(MessagesState, wait, checkpointer=InMemorySaver()))
    """
    outcome = gate(source)
    assert "agent_error" in outcome.codes("late")
    assert "stopped at an interrupt" in outcome.output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("StateGraph(MessagesState)", "takes a compiled graph"),
        ("chain(MessagesState, idle), steps=['thought']", "has no 'thought'"),
        ("chain(TypedDict('State', dict(age=int)), idle)", "has no 'messages'"),
    ],
)
def test_a_graph_that_cannot_be_adapted_stops_the_run(gate, arguments, message):
    outcome = gate(f"def idle(state): pass\ndecide = from_langgraph({arguments})")
    assert outcome.status == 4
    assert message in outcome.output


def test_the_docs_example(project, serve, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", serve(faithful).url)
    write_examples("docs/python-agents.md#langgraph", project.folder)
    outcome = project.run("--chp-agent=gated.py:decide", "--chp-goldens=goldens.yaml")
    assert outcome.verdict == "PASS", outcome.output
