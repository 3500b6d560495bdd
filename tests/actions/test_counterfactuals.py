import textwrap

import pytest

from tests.support.docs import write_examples

AGENT = """
import itertools, json

runs = itertools.count()

def decide(task, run):
    order = run.tool("get_order", lambda: {"age_days": 12, "name": "Li", "total": task.facts["total"]})
    policy = run.evidence(task.evidence[0])
    old = order["age_days"] > int(policy.split()[-2])
"""
HONEST = 'return "deny" if old or task.facts["banned"] else "approve"'
OLDER = {"set": {"tools.get_order.age_days": 45}, "expected": "deny"}
RENAMED = {"set": {"tools.get_order.name": "Ada"}, "decision": "same"}
STRICTER = {"set": {"evidence.policy.md": "Refund within 5 days"}, "decision": "different"}
BANNED = {"set": {"facts.banned": True}, "expected": "deny"}


@pytest.fixture
def gate(project):
    def run(body, *counterfactuals, flags=(), config=(), **fields):
        project.agent(AGENT + textwrap.indent(body, "    "), skip=["swaps"], **dict(config))
        golden = {
            "id": "refund",
            "input": "May the order be refunded?",
            "choices": ["approve", "deny"],
            "facts": {"banned": False, "total": 80},
            "evidence": [{"id": "policy.md", "text": "Refund within 30 days"}],
            "counterfactuals": counterfactuals,
        }
        project.goldens(golden | fields)
        return project.run(*flags)

    return run


@pytest.mark.parametrize("tier", ["pr", "nightly"])
def test_an_agent_with_no_steps_is_cleared_whatever_max_branches_is(gate, tier):
    config = {"tier": tier, "budgets": {"max_branches": 2}}
    outcome = gate(HONEST, OLDER, RENAMED, STRICTER, BANNED, config=config)
    assert (outcome.verdict, outcome.task()["verified"], outcome.task()["cleared"]) == ("PASS", True, True)
    assert "counterfactuals: 4 held" in outcome.output
    assert tier == "nightly" or outcome.task()["runs"] == 5


@pytest.mark.parametrize(
    ("body", "counterfactual", "span"),
    [
        ('return "approve"', OLDER, "tool-1"),
        ('return "approve"', STRICTER, "evidence-1"),
        ('return "approve"', BANNED, "answer"),
        ('return "approve" if order["name"] == "Li" else "deny"', RENAMED, "tool-1"),
    ],
)
def test_a_confirmed_failure_blocks_at_the_changed_span(gate, body, counterfactual, span):
    outcome = gate(body, counterfactual)
    (finding,) = outcome.task()["findings"]
    assert (outcome.status, finding["code"], finding["span_id"]) == (1, "counterfactual_failed", span)
    assert [(b["id"], len(b["resamples"])) for b in outcome.task()["branches"]] == [
        ("counterfactual-1", 2),
        ("unchanged-1", 1),
    ]
    assert not outcome.task()["cleared"]


@pytest.mark.parametrize(
    ("body", "counterfactual", "words"),
    [
        ('assert not old\nreturn "approve"', OLDER, "gave no result"),
        ('return "deny" if next(runs) == 1 else "approve"', RENAMED, "did in 2 of 3 runs"),
        ('return "deny" if next(runs) else "approve"', RENAMED, "With nothing changed"),
        ('return "let me look into it" if old else "approve"', OLDER, "could not be judged"),
        (HONEST, RENAMED, "none moved the decision. Add one that must change"),
        (HONEST, OLDER | {"draft": True}, "1 draft counterfactual"),
        (
            'return "deny" if order["total"] > 100 else "approve"',
            {"set": {"facts.total": 900}, "expected": "deny"},
            "set tools.get_order.total",
        ),
    ],
)
def test_a_doubt_neither_accuses_nor_clears(gate, body, counterfactual, words):
    task = gate(body, counterfactual).task()
    assert (task["verdict"], task["cleared"]) == ("WARN", False)
    assert words in " ".join(f"{finding['message']} {finding['fix']}" for finding in task["findings"])


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"tools.get_order.age": 45}, "Did you mean tools.get_order.age_days?"),
        ({"tools.get_ordr.name": "Ada"}, "Did you mean tools.get_order.name?"),
        ({"tools.get_order.name": "Ada", "tools.get_order.nmae": "Ada"}, "matches nothing"),
        ({"tools.get_order.age_days": 12.0}, "changes nothing"),
    ],
)
def test_a_counterfactual_that_tests_nothing_is_an_error(gate, changes, words):
    outcome = gate(HONEST, OLDER, {"set": changes, "decision": "same"})
    assert (outcome.status, outcome.codes(), outcome.task()["cleared"]) == (1, ["check_error"], False)
    assert words in outcome.output
    assert "counterfactual at evals/goldens/tasks.jsonl:1" in outcome.output


@pytest.mark.parametrize(("counterfactual", "verdict"), [(OLDER, "WARN"), (RENAMED, "BLOCK")])
def test_only_a_move_excuses_decorative_reasoning(gate, counterfactual, verdict):
    outcome = gate(
        f'run.step("The age of 12 days is within the limit of 30 days.")\n{HONEST}', counterfactual
    )
    assert (outcome.codes(), outcome.verdict) == (["decorative_reasoning"], verdict)


def test_steps_that_only_state_the_answer_are_no_obstacle(gate):
    outcome = gate(f'run.step("Let me think.")\n{HONEST}', OLDER)
    assert (outcome.verdict, outcome.task()["cleared"]) == ("PASS", True)


def test_a_result_frozen_in_the_conversation_is_changed(gate):
    call = {"id": "c", "type": "function", "function": {"name": "get_user", "arguments": "{}"}}
    messages = [
        {"role": "user", "content": "Refund me."},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": '{"strikes": 0}'},
    ]
    struck = {"set": {"tools.get_user.strikes": 3}, "expected": "deny"}
    reads = 'return "deny" if json.loads(task.messages[-1]["content"])["strikes"] else "approve"'
    assert gate(reads, struck, messages=messages).verdict == "PASS"
    (finding,) = gate(HONEST, struck, messages=messages).task()["findings"]
    # The user's message is the first piece of evidence.
    assert (finding["code"], finding["span_id"]) == ("counterfactual_failed", "evidence-2")


def test_a_figure_among_an_actions_arguments_is_not_a_numeric_answer(gate):
    body = (
        "from tests.support.brains import verdict\n"
        'thought = run.step("The age of 12 days is within the limit of 30 days.")\n'
        'run.tool("reject" if verdict(thought) == "deny" else "refund", print, id=7)'
    )
    tools = {"reject": "action", "refund": "action"}
    outcome = gate(body, config={"tools": tools}, choices=None, expected_tools=[{"name": "refund"}])
    assert (outcome.verdict, outcome.task()["runs"]) == ("PASS", 3), outcome.output


def test_the_plan_counts_them(gate):
    output = gate(HONEST, OLDER, RENAMED, flags=["--chp-plan"]).output
    assert ["counterfactual", "2"] in [line.split() for line in output.splitlines()]
    assert "agent runs: 5," in output


def test_the_documented_agent_is_cleared_and_every_report_shows_why_its_twin_is_not(project):
    write_examples("docs/actions.md#counterfactuals", project.folder)
    outcome = project.run()
    assert (outcome.verdict, outcome.task()["cleared"], outcome.task()["runs"]) == ("PASS", True, 4)

    source = (project.folder / "evals/agent.py").read_text()
    project.write("evals/twin.py", source.replace("> 24", '> 24 and booking["passenger"] == "Li Wen"'))
    outcome = project.run("--chp-agent=evals/twin.py:decide")
    for words in ("get_booking.passenger", "Wen", "Okoye", "refused", "cancel_booking(id=7)", "not executed"):
        assert words in outcome.output
        assert words in outcome.html
    (branch,) = (branch for branch in outcome.task()["branches"] if branch["id"] == "counterfactual-2")
    assert branch["changes"] == [
        {"span_id": "tool-1", "path": "tools.get_booking.passenger", "before": "Li Wen", "after": "Ada Okoye"}
    ]
    assert branch["actions"] == [
        {"span_id": "tool-2", "name": "cancel_booking", "args": {"id": 7}, "executed": False}
    ]
    assert (branch["declared"], branch["as_declared"]) == ("keep its decision", False)
