import json
import re

import pytest

from tests.support.docs import page, write_examples

# Stands in for the probe, so that these tests choose the edit.
BRANCHING_CHECK = """
    import json, pathlib, msgspec
    from pytest_chp.core.reruns import Script

    async def branch(case):
        edited = await case.rerun(Script(case.clean, {1: "edited"}))
        traces = msgspec.to_builtins([case.clean.trace, edited.trace])
        pathlib.Path("traces.json").write_text(json.dumps(traces))
        return []

    def chp_checks():
        return [branch]
"""
TOOLS = """
import itertools, pathlib
count = itertools.count(1)

async def ticket(**args):
    return {"number": next(count)}

async def refund(**args):
    pathlib.Path("refunded").touch()
    return "done"

async def broken():
    raise KeyError(next(count))

async def search():
    return (word for word in ["a", "b"])

async def decide(task, run):
"""


@pytest.fixture(params=["sync", "async"])
def traces(request, project):
    """Runs the body of an agent, and returns its clean trace and the one with step 2 edited."""

    def run(body, golden=None, **config):
        source = TOOLS + body.replace("\n        ", "\n    ")
        project.agent(source if request.param == "async" else re.sub("async |await ", "", source), **config)
        project.write("conftest.py", BRANCHING_CHECK)
        project.goldens({"input": "Refund?", **(golden or {})})
        project.run()
        return json.loads((project.folder / "traces.json").read_text())

    return run


def test_a_branch_replays_earlier_steps_edits_the_target_and_keeps_later_ones(traces):
    clean, branch = traces("""
        n = next(count)
        return [run.step(f"{name}{n}") for name in "abc"]
    """)
    assert json.loads(clean["answer"]) == ["a1", "b1", "c1"]
    first, target, last = json.loads(branch["answer"])
    assert (first, target) == ("a1", "edited")
    assert re.fullmatch(r"c(?!1$)\d+", last)
    assert (clean["delivery"], branch["delivery"]) == (None, "step")


def test_spans_are_numbered_by_kind(traces):
    body = """
        run.evidence(task.evidence[0])
        run.step("a", agent="clerk")
        await run.tool("ticket", ticket, name="x", fn="y")
        run.evidence("Be kind.", source="memo")
        return run.step("b")
    """
    for trace in traces(body, {"evidence": [{"id": "policy", "text": "30 days."}]}):
        spans = {span["id"]: span for span in trace["spans"]}
        assert list(spans) == ["evidence-1", "step-1", "tool-1", "evidence-2", "step-2"]
        assert (spans["evidence-1"]["source"], spans["evidence-2"]["source"]) == ("policy", "memo")
        assert spans["step-1"]["agent"] == "clerk"
        assert spans["tool-1"]["args"] == {"name": "x", "fn": "y"}


def test_tool_results_and_errors_are_replayed_in_order_and_unspoilt(traces):
    clean, branch = traces("""
        seen = [(await run.tool("ticket", ticket)).pop("number") for _ in range(2)]
        try:
            await run.tool("broken", broken)
        except KeyError as error:
            seen += error.args
        return [*seen, *(await run.tool("search", search))]
    """)
    assert json.loads(clean["answer"]) == json.loads(branch["answer"]) == [1, 2, 3, "a", "b"]
    assert branch["spans"][-1]["result"] == ["a", "b"]


def test_a_tool_of_the_clean_run_is_executed_for_new_arguments(traces):
    clean, branch = traces("""
        run.step("a")
        return await run.tool("ticket", ticket, reason=run.step("b"))
    """)
    assert json.loads(branch["answer"])["number"] > json.loads(clean["answer"])["number"]


def test_each_run_gets_a_fresh_task_without_the_expected_answer(traces):
    body = """
        task.facts["items"].append(2)
        return [task.facts, "zebra" in repr(task), hasattr(task, "expected")]
    """
    for trace in traces(body, {"facts": {"items": [1]}, "expected": "zebra"}):
        assert json.loads(trace["answer"]) == [{"items": [1, 2]}, False, False]


REFUND_IF_EDITED = """
        run.step("a")
        if run.step("b") == "edited":
            try:
                await run.tool("refund", refund, amount=5)
            except BaseException:
                pass
        return "went on"
"""


@pytest.mark.parametrize(
    ("tools", "executed", "answer"),
    [
        ({}, False, None),
        ({"refund": "read"}, True, "went on"),
        ({"refund": "action"}, False, "refund(amount=5)"),
    ],
)
def test_a_new_tool_on_a_branch_is_executed_only_if_marked_read(traces, project, tools, executed, answer):
    _, branch = traces(REFUND_IF_EDITED, tools=tools)
    assert (project.folder / "refunded").exists() is executed
    assert branch["answer"] == answer
    assert tools or "Mark refund" in branch["failure"]["fix"]


def test_an_action_ends_the_clean_run_too(traces, project):
    body = """
        await run.tool("refund", refund, amount=5)
        return run.step("never reached")
    """
    clean, _ = traces(body, tools={"refund": "action"})
    assert [span["id"] for span in clean["spans"]] == ["tool-1"]
    assert clean["answer"] == "refund(amount=5)"
    assert not (project.folder / "refunded").exists()


def test_canned_results_stand_in_for_reads_and_actions(traces, project):
    body = """
        seen = await run.tool("ticket", ticket)
        seen["number"] += 1
        return [seen, await run.tool("refund", refund, amount=5)]
    """
    canned = [{"name": "ticket", "result": {"number": 70}}, {"name": "refund", "result": "paid"}]
    for trace in traces(body, {"tool_results": canned}, tools={"refund": "action"}):
        assert json.loads(trace["answer"]) == [{"number": 71}, "paid"]
        assert [span["action"] for span in trace["spans"]] == [False, True]
    assert not (project.folder / "refunded").exists()


def test_an_agent_that_acts_may_return_nothing(traces):
    golden = {"tool_results": [{"name": "refund", "result": "paid"}]}
    body = """
        await run.tool("refund", refund, amount=5)
        await run.tool("refund", refund, amount=6)
    """
    clean, _ = traces(body, golden, tools={"refund": "action"})
    assert (clean["answer"], clean["failure"]) == ("refund(amount=5); refund(amount=6)", None)


def test_a_think_tool_receives_the_edited_step(traces):
    body = """
        return run.tool("think", dict, thoughts=["one", "two"], depth="deep")
    """
    clean, branch = traces(body, steps_from=["think.thoughts"])
    assert [span["text"] for span in clean["spans"][:2]] == ["one", "two"]
    assert json.loads(branch["answer"]) == {"thoughts": ["one", "edited"], "depth": "deep"}


def test_the_frozen_conversation_is_evidence_but_for_the_assistants_words(traces):
    call = {"id": "c1", "type": "function", "function": {"name": "ticket", "arguments": "{}"}}
    messages = [
        {"role": "user", "content": "Hello"},
        {"role": "assistant", "content": "I will look.", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": "7"},
    ]
    body = """
        return run.evidence(task.system)
    """
    clean, _ = traces(body, {"system": "Be brief.", "messages": messages})
    given = [(span["source"], span["text"]) for span in clean["spans"]]
    assert given[:3] == [("system", "Be brief."), ("user", "Hello"), ("tools.ticket", "7")]
    assert ("system", "Be brief.") not in given[1:]


def test_the_documented_agent_passes(project):
    section = "docs/python-agents.md#a-first-agent"
    write_examples(section, project.folder)
    outcome = project.run(*re.search(r"^pytest --chp-eval (.*)", page(section), re.MULTILINE)[1].split())
    assert (outcome.status, outcome.verdict) == (0, "PASS"), outcome.output
