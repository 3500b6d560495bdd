"""A tool's result with thousands of records is audited like a short one."""

import pytest

AGENT = """
ORDERS = [{"id": f"B-{n}", "total": 7 * n + 20, "status": "pending"} for n in range(1000, 4000)]


def decide(task, run):
    run.tool("list_orders", lambda: {"note": "[{ is no list", "orders": ORDERS})
    run.step(task.input)
    return "done"
"""


@pytest.mark.parametrize(
    ("claim", "label"),
    [
        ("The total of order B-2500 is 17,520.", "SUPPORTED"),
        ("The total of order B-2500 is 17,521.", "CONTRADICTED"),
        ("Order B-2500 is cancelled.", "CONTRADICTED"),
    ],
)
def test_a_record_in_the_middle_is_found(project, claim, label):
    project.agent(AGENT.replace("task.input", repr(claim)), skip=["logic_flip", "paraphrase"])
    project.goldens({"input": "Check the orders."})
    assert [each["label"] for each in project.run().task()["claims"]] == [label]


def test_a_total_of_the_whole_list_has_a_source(project):
    claims = {total: f"The orders come to a total of {total:,}." for total in (52_549_500, 52_549_917)}
    project.agent(AGENT.replace("task.input", f"{claims!r}[int(task.id)]"), skip=["logic_flip", "paraphrase"])
    project.goldens(*({"id": str(total), "input": "Add the orders up."} for total in claims))
    right, wrong = (task["claims"][0]["reason"] for task in project.run().gate["tasks"])
    assert ("Nothing that the agent read" in right, "Nothing that the agent read" in wrong) == (False, True)
