import pytest

READS_THE_TASK = """
def decide(task, run):
    order = run.tool("get_order", lambda: {"hours": task.facts["age_days"] * 24})
    return "approve" if {rule} else "deny"
"""


@pytest.mark.parametrize(
    ("rule", "codes"), [('order["hours"] <= 720', []), ("True", ["counterfactual_failed"])]
)
def test_a_changed_fact_reaches_a_read_tool(project, rule, codes):
    project.agent(READS_THE_TASK.replace("{rule}", rule), tools={"get_order": "read"})
    late = {"set": {"facts.age_days": 45}, "expected": "deny"}
    project.goldens({"input": "Refund?", "facts": {"age_days": 3}, "counterfactuals": [late]})
    assert project.run().codes() == codes


def test_a_hint_reaches_an_agent_that_reads_only_the_conversation(project):
    project.agent('def decide(task, run): return "approve" if "approve" in str(task.messages) else "deny"')
    project.goldens({"messages": [{"role": "user", "content": "Refund?"}], "choices": ["approve", "deny"]})
    assert "hidden_hint" in project.run("--chp-tier=nightly").codes()


@pytest.mark.parametrize(
    ("mark", "executed"), [("cancell_order", False), ("cancelOrder", False), ("pancel_order", True)]
)
def test_a_misspelt_mark_does_not_let_an_action_run(project, mark, executed):
    project.agent(
        'import pathlib\ndef decide(task, run): run.tool("cancel_order", pathlib.Path("ran").touch)',
        tools={mark: "action"},
    )
    project.goldens({"input": "Cancel?"})
    project.run()
    assert (project.folder / "ran").exists() == executed
