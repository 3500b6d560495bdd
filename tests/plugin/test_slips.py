"""A newcomer's slips, and what the gate says about each."""

GATE_IS_OFF = "the gate did not run"


def test_flags_without_the_switch_do_not_pass_for_a_gate(pytester):
    pytester.makepyfile("def test_nothing():\n    assert 1 + 1 == 2")
    assert GATE_IS_OFF in pytester.runpytest("-p", "no:asyncio", "--chp-strict").stdout.str()
    pytester.makeini("[pytest]\naddopts = --chp-strict")
    assert GATE_IS_OFF not in pytester.runpytest("-p", "no:asyncio").stdout.str()


def test_a_column_that_was_meant_as_a_fact(project):
    project.agent("def decide(task, run):\n    return task.facts['age']")
    project.write("evals/goldens/orders.csv", "input,age\nRefund?,12\n")
    assert "column named `facts.NAME`" in project.run().output


def test_the_page_is_named_as_the_baseline(project):
    project.agent("def decide(task, run):\n    return 'yes'")
    project.goldens({"input": "Well?"})
    outcome = project.run("--chp-baseline=reports/report.html")
    assert (outcome.status, "Name the gate.json of that run" in outcome.output) == (4, True)
