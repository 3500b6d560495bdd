"""`chp.check` in an ordinary test, with and without the gate."""

import pytest

from tests.support import refunds
from tests.support.docs import write_examples

ASYNC = """
import asyncio, contextvars, sqlite3, pytest

tenant = contextvars.ContextVar("tenant")


@pytest.mark.asyncio
async def test_async(chp):
    tenant.set("approve")
    loop = asyncio.get_running_loop()

    async def decide(task, run):
        assert asyncio.get_running_loop() is loop
        await run.tool("notify", asyncio.sleep, delay=0)
        return tenant.get()

    await chp.acheck(decide, {"input": "Refund?", "expected": "approve"})
    assert (await chp.acheck(lambda task, run: tenant.get(), {"input": "Refund?"})).verdict == "WARN"


def test_sync(chp):
    tenant.set("deny")
    database, loops = sqlite3.connect(":memory:"), set()

    async def decide(task, run):
        loops.add(asyncio.get_running_loop())
        return database.execute("SELECT ?", [tenant.get()]).fetchone()[0]

    for _ in range(2):
        chp.check(decide, {"input": "Refund?", "expected": "deny"})
    assert len(loops) == 1
    database.close()
"""
HANGING = """
import asyncio, threading, pytest


def blocks(task, run):
    threading.Event().wait()


async def blocks_its_loop(task, run):
    threading.Event().wait()


async def waits(task, run):
    await asyncio.Event().wait()


@pytest.mark.parametrize("agent", [blocks, blocks_its_loop, waits])
def test_sync(chp, agent):
    chp.check(agent, {"input": "Refund?"})


def test_async(chp):
    asyncio.run(chp.acheck(blocks_its_loop, {"input": "Refund?"}))
"""


@pytest.fixture
def example(project):
    write_examples("docs/fixture.md", project.folder)
    return project.folder / "test_refunds.py"


def plain(project, *arguments):
    return project.pytester.runpytest_inprocess("-p", "no:asyncio", *arguments)


def lose_the_rule(example):
    example.write_text(example.read_text().replace("age > 30", "age > 300"))


def test_it_needs_no_flag_and_fails_the_test_on_a_block(project, example):
    plain(project).assert_outcomes(passed=2)
    lose_the_rule(example)
    result = plain(project)
    result.assert_outcomes(passed=1, failed=1)
    assert "wrong_answer" in result.stdout.str()
    assert not (project.folder / "reports").exists()


def test_an_agent_runs_on_the_tests_loop_and_in_its_context(project):
    project.write("test_async.py", ASYNC)
    options = ["-o", "asyncio_default_fixture_loop_scope=function"]
    project.pytester.runpytest_inprocess(*options).assert_outcomes(passed=2)


def test_an_agent_that_hangs_is_stopped_at_its_time_limit(project):
    project.config(budgets={"timeout_s": 0.1})
    project.write("test_hanging.py", HANGING)
    result = plain(project)
    result.assert_outcomes(failed=4)
    assert result.stdout.str().count("no answer within 0.1 s") >= 4


def test_a_warning_is_shown_and_a_nightly_golden_hides_no_later_check(project):
    project.write(
        "test_it.py",
        """
        def test_it(chp):
            chp.check(lambda task, run: "deny", {"id": "first", "input": "Refund?", "tier": "nightly"})
            chp.check(lambda task, run: "deny", {"id": "second", "input": "Refund?"})
        """,
    )
    result = plain(project)
    result.assert_outcomes(passed=1)
    result.stdout.fnmatch_lines(["chp: WARN first: unverifiable", "chp: WARN second: unverifiable"])
    assert "not counted: 1 test" in project.run("--chp-plan").output


def test_an_action_is_held_back(project):
    project.config(tools={"refund": "action"})
    project.write(
        "test_action.py",
        """
        def test_it(chp):
            def pay(task, run):
                run.tool("refund", lambda: open("paid", "w"))

            chp.check(pay, {"input": "Refund?", "expected_tools": ["refund"]})
            chp.check(pay, {"input": "Refund?"})
        """,
    )
    assert "unexpected_action" in plain(project).stdout.str()
    assert not (project.folder / "paid").exists()


@pytest.mark.parametrize(
    ("call", "said"),
    [
        ("lambda task, run: 1, {'input': 'x', 'expectd': 'y'}", "test_bad.py:1: "),
        ("lambda task: 1, {'input': 'x'}", "cannot be called with (task, run)"),
        ("lambda task, run: 1, 'x'", "not a mapping"),
        ("lambda task, run: exit(0), {'input': 'x'}", "agent_error"),
    ],
)
def test_bad_input_fails_the_test_with_a_remedy(project, call, said):
    project.write("test_bad.py", f"def test_it(chp):\n    chp.check({call})\n")
    result = plain(project)
    result.assert_outcomes(failed=1)
    assert said in result.stdout.str()
    assert "fix: " in result.stdout.str()


def test_the_gate_needs_nothing_but_such_tests_and_imports_no_other(project, example):
    project.write("test_other.py", "raise SystemExit('chp.check')")
    green = project.run()
    assert (green.status, green.verdict, len(green.gate["tasks"])) == (0, "PASS", 2), green.output
    assert project.run("-k", "A7", "--chp-baseline=reports/gate.json").verdict == "PASS"
    project.run()
    lose_the_rule(example)
    red = project.run("--chp-baseline=reports/gate.json")
    assert red.status == 1, red.output


@pytest.mark.parametrize("workers", [[], ["-n2"]])
def test_tests_and_goldens_share_one_verdict_and_report(project, example, monkeypatch, workers):
    project.load_only_our_plugins(monkeypatch)
    project.agent(refunds.AGENT)
    project.goldens(refunds.golden("a"))
    lose_the_rule(example)
    example.write_text(example.read_text() + "\ndef test_plain():\n    assert False\n")
    outcome = project.run(*workers)
    verdicts = {task["id"]: task["verdict"] for task in outcome.gate["tasks"]}
    name = "test_refunds.py::test_refunds"
    assert verdicts == {"a": "PASS", f"{name}[A7-deny]": "BLOCK", f"{name}[B2-approve]": "PASS"}, (
        outcome.output
    )
    assert (outcome.status, outcome.gate["complete"], "A7-deny" in outcome.html) == (1, True, True)


@pytest.mark.parametrize(
    "test",
    [
        "def test_it(chp):\n    helper.verify(chp)",
        "def test_it(request):\n    helper.verify(request.getfixturevalue('chp'))",
        "def test_it(chp):\n    chp.acheck(lambda task, run: 'no', {'input': 'Well?'})",
    ],
)
def test_a_check_by_a_helper_or_one_never_awaited_is_not_lost(project, example, test):
    project.write(
        "helper.py", "def verify(it):\n    it.check(lambda task, run: 1, {'input': 'Sum?', 'expected': 2})"
    )
    project.write("test_more.py", f"import helper\n{test}\n")
    outcome = project.run()
    assert (outcome.status, outcome.verdict, len(outcome.gate["tasks"])) == (1, "BLOCK", 3), outcome.output


def test_shards_run_them_once(project, example, chp):
    for shard in ("1/2", "2/2"):
        assert (outcome := project.run(f"--chp-shard={shard}")).status == 0, outcome.output
    merged = chp("merge", "reports")
    assert (merged.verdict, len(merged.gate["tasks"])) == ("PASS", 2), merged.output


@pytest.mark.parametrize("fault", ["    assert 1 == 2\n", "import missing\n", "def ("])
def test_a_test_that_fails_by_itself_is_never_a_green_gate(project, example, fault):
    example.write_text(example.read_text() + fault)
    outcome = project.run()
    assert (outcome.status != 0, outcome.verdict) == (True, "BLOCK"), outcome.output
