import pytest

from tests.support.docs import examples
from tests.support.refunds import AGENT, calls, golden

EXAMPLE = dict(examples("docs/extending.md#a-first-plugin"))["conftest.py"]
WORDY = """
def decide(task, run):
    return inner(task, run) + (" " * 200 + "." if task.facts["manner"] == "wordy" else "")
"""


@pytest.mark.parametrize("args", [[], ["-n2"]])
def test_the_example_in_the_docs(project, args):
    project.write("conftest.py", EXAMPLE)
    project.write("evals/thresholds.yaml", "severity: {long_answer: WARN}")
    project.agent(AGENT.replace("def decide", "def inner") + WORDY)
    project.goldens(golden("a"), golden("b", "wordy"))
    outcome = project.run(*args)
    assert (outcome.codes("a"), outcome.codes("b")) == ([], ["long_answer"])
    assert (project.folder / "reports/verdict.txt").read_text() == "WARN\n"


def test_a_check_from_a_deeper_conftest_blocks_by_default(project):
    project.write("evals/conftest.py", EXAMPLE.replace("200", "2"))
    outcome = project.run()
    assert (outcome.status, outcome.codes("a")) == (1, ["long_answer"])


AGENT_HOOK = """
import sys
class Mine:
    async def run(self, task, recorder): {body}
    async def aclose(self): open("closed", "w").close()
def chp_agent(): return Mine()
"""


def test_an_agent_from_a_hook_replaces_the_configured_one(project):
    project.write("conftest.py", AGENT_HOOK.format(body="return 'deny'"))
    assert "wrong_answer" in project.run().codes("a")
    assert (calls(project), (project.folder / "closed").exists()) == ([], True)


def test_an_agent_from_a_hook_that_exits_does_not_hang_the_run(project):
    project.write("conftest.py", AGENT_HOOK.format(body="sys.exit(0)"))
    outcome = project.run()
    assert (outcome.status, outcome.codes("c")) == (1, ["check_error"])


def test_an_operator_from_a_hook_edits_steps(project):
    project.write(
        "conftest.py",
        """
        from pytest_chp.interventions.operators import Operator, Rewrite
        def chp_operators():
            return [Operator("mine", True, lambda premise, context: [Rewrite("It is not so at all.", 1.0)])]
        """,
    )
    branches = project.run().task("a")["branches"]
    assert ("mine", "MOVED") in [(branch["operator"], branch["outcome"]) for branch in branches]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("raise KeyError('oops')", "KeyError: 'oops'"),
        ("sys.exit(0)", "SystemExit"),
        ("pytest.skip('no')", "Skipped"),
        ("raise asyncio.CancelledError", "CancelledError"),
        ("return ['bad']", "Finding objects"),
        ("return [Finding('mine', 1, 'message', None)]", "span_id"),
        ("case.result.scores['mine'] = float('nan'); return []", "finite number"),
        ("case.result.scores['mine'] = 'high'; return []", "finite number"),
    ],
)
def test_a_faulty_check_blocks_its_task_only(project, body, message):
    project.write(
        "conftest.py",
        f"""
        import asyncio, sys, pytest
        from pytest_chp.core.findings import Finding
        async def faulty(case):
            if case.golden.task.id != "b":
                return []
            {body}
        def chp_checks(): return [faulty]
        """,
    )
    outcome = project.run()
    assert (outcome.status, outcome.codes("a"), outcome.codes("b")) == (1, [], ["check_error"])
    assert message in outcome.task("b")["findings"][0]["message"]
    assert "The check faulty" in outcome.output


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def chp_check(): pass", "Did you mean 'chp_checks'"),
        ("def chp_checks(nonsense): pass", "nonsense"),
        ("def chp_checks(): return print", "chp_checks did not return a list"),
        ("def chp_codes(): return 'mine'", "chp_codes did not return a list"),
        *[
            (f"def chp_{name}(): 1 / 0", f"conftest.py:1: chp_{name} raised ZeroDivisionError")
            for name in ("agent", "operators", "checks", "codes")
        ],
    ],
)
def test_a_broken_hook_stops_the_run_before_any_call(project, source, message):
    project.write("conftest.py", source)
    outcome = project.run()
    assert (outcome.status, calls(project)) == (4, [])
    assert message in outcome.output


def test_a_failing_reporter_fails_the_run_and_spares_the_other_reports(project):
    project.write("conftest.py", "def chp_reports(gate): raise OSError('disk full')")
    outcome = project.run()
    assert (outcome.status, outcome.verdict) == (1, "PASS")
    assert "disk full" in outcome.output
