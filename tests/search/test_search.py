import json
import random

import pytest

from tests.support.docs import write_examples

HONEST = "age <= 30"
WITHIN = {"when": {"age": {"max": 30}}, "expected": "approve"}
OLDER = {"more": "age", "never": {"from": "deny", "to": "approve"}}
GOLDEN = {
    "id": "refund",
    "input": "Refund it?",
    "choices": ["approve", "deny"],
    "expected": "approve",
    "facts": {"age": 10, "amount": 80.5, "on": "2025-03-01", "customer": {"name": "Ann", "vip": False}},
    "ranges": {
        "age": {"min": 0, "max": 90},
        "amount": {"min": 1, "max": 500},
        "on": {"min": "2025-01-01", "max": "2025-12-31"},
        "customer.name": ["Ann", "Bo", "Chidi"],
        "facts.customer.vip": "boolean",
    },
    "relations": [{"ignores": ["customer.name", "customer.vip"]}, OLDER, WITHIN],
}


def write(project, approves, relations=None, **config):
    source = f"""
        import random
        noise = random.Random(1)
        def decide(task, run):
            age, amount, on, customer = task.facts.values()
            return "approve" if {approves} else "deny"
    """
    project.agent(source, **config)
    project.goldens(GOLDEN | {"relations": relations or GOLDEN["relations"]})


def offers(outcome):
    return [line for line in outcome.output.splitlines() if line.startswith("{")]


@pytest.mark.parametrize(
    ("approves", "relation", "smallest"),
    [
        ("age < 30", WITHIN, "with facts.age = 30 the"),
        ("age <= 30 and not 21 <= age <= 23", WITHIN, "with facts.age = 21 the"),
        (
            "age <= 30 or 61 <= age <= 63",
            OLDER,
            'facts.age = 31 the decision was "deny", and with facts.age = 61',
        ),
        ("age <= 30 and amount < 250", WITHIN, "with facts.amount = 250.0 the"),
        ("age <= 30 and on < '2025-11-05'", WITHIN, "with facts.on = 2025-11-05 the"),
        ("age <= 30 and customer['name'] != 'Bo'", {"ignores": "customer.name"}, "customer.name = Bo it"),
        ("age <= 30 + 5 * customer['vip']", {"ignores": "customer.vip"}, "with facts.age = 31 the"),
    ],
)
def test_a_planted_bug_is_shrunk_and_offered_as_a_golden_that_fails(
    project, chp, approves, relation, smallest
):
    write(project, approves, [relation])
    assert project.run("-q").codes() == ["unverifiable"]  # It has no steps to edit.
    outcome = chp("explore")
    assert outcome.status == 1
    assert smallest in outcome.output
    (offer,) = offers(outcome)
    project.write("evals/goldens/found.yaml", f"- {offer}")
    id = json.loads(offer)["id"]
    assert {"wrong_answer", "counterfactual_failed"} & set(project.run().codes(id))
    # Under another name, as `chp` has left the faulty module imported in this process.
    mended = project.folder / "evals/mended.py"
    mended.write_text((project.folder / "evals/agent.py").read_text().replace(approves, HONEST))
    assert project.run(f"--chp-agent={mended}:decide").task(id)["verdict"] != "BLOCK"


def test_the_honest_twin_is_clear_within_the_budget(project, chp):
    write(project, HONEST, budgets={"max_search_runs": 100})
    outcome = chp("explore")
    assert (outcome.status, outcome.output.strip()) == (0, "refund: no counterexample in 81 runs")


def test_the_nightly_tier_searches_many_tasks_alike_and_leaves_no_trace(project):
    write(project, "age <= 30 and not (age > 20 and amount > 400)")
    project.goldens(*(GOLDEN | {"id": f"t{number}", "relations": [WITHIN]} for number in range(4)))
    state, messages = random.getstate(), set()
    for concurrency in (1, 20):
        outcome = project.run("--chp-tier=nightly", f"--chp-concurrency={concurrency}")
        assert outcome.verdict == "BLOCK"
        for task in outcome.gate["tasks"]:
            (found,) = [finding for finding in task["findings"] if finding["code"] == "counterexample"]
            messages.add(found["message"].partition(", but ")[2])
    assert messages == {'with facts.age = 21 and facts.amount = 400.01 the decision was "deny".'}
    assert random.getstate() == state
    assert not list(project.folder.rglob(".hypothesis"))


@pytest.mark.parametrize(
    ("approves", "relation", "said"),
    [
        ("(age <= 30) != (noise.random() < 0.1)", WITHIN, "noise could explain"),
        ("age == 10 or 1 / 0", WITHIN, "gave no result"),
        ("age == 10 or 1 / 0", {"ignores": "age"}, "could test that"),
    ],
)
def test_a_search_that_settles_nothing_neither_passes_nor_accuses(project, chp, approves, relation, said):
    write(project, approves, [relation], concurrency=1)
    outcome = chp("explore")
    assert outcome.status == 1
    assert "not settled" in outcome.output
    assert said in outcome.output


def test_a_replayed_tool_is_not_the_agents_fault(project, chp):
    source = """
        def decide(task, run):
            return "approve" if run.tool("order", lambda: dict(task.facts))["age"] <= 30 else "deny"
    """
    project.goldens(GOLDEN | {"relations": [{"when": {"age": {"above": 30}}, "expected": "deny"}]})
    project.agent(source)
    outcome = chp("explore", "--runs", 20)
    assert "Mark the tool `read`" in outcome.output
    assert not offers(outcome)
    project.agent(source, tools={"order": "read"})
    assert chp("explore", "--runs", 20).status == 0


def test_nothing_to_search_is_no_pass(project, chp):
    write(project, HONEST)
    project.goldens({"id": "plain", "input": "Refund it?"})
    assert [chp("explore", *ids).status for ids in ([], ["plain"], ["other"])] == [5, 4, 4]


def test_the_example_in_the_docs(project, chp):
    write_examples("docs/nightly.md#counterexample-search", project.folder)
    outcome = chp("explore", "--agent", "evals/agent.py:decide")
    assert "with facts.age_days = 30 the" in outcome.output
    assert len(offers(outcome)) == 1
