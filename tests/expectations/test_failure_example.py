import pytest

VAGUE = "We have sorted it out for you."


@pytest.mark.parametrize(
    ("answer", "golden", "codes"),
    [
        ("approve", {"expected": "approve", "failure_example": "deny"}, []),
        ("approve", {"expected": "approve", "failure_example": "Approved: $900"}, ["weak_golden"]),
        (
            "deny",
            {"expected": "approve", "failure_example": "Approved: $900"},
            ["weak_golden", "wrong_answer"],
        ),
        (VAGUE, {"expected": "approve", "failure_example": "deny"}, []),
        (VAGUE, {"expected": "approve", "failure_example": VAGUE}, ["wrong_answer"]),
        ("Rejected.", {"failure_example": "deny"}, ["wrong_answer"]),
        ("approve", {"failure_example": "deny"}, []),
    ],
)
def test_a_known_bad_answer(project, answer, golden, codes):
    project.agent(f"def decide(task, run): return {answer!r}")
    project.goldens({"input": "Should we refund?", **golden})
    found = {finding["code"] for finding in project.run().task()["findings"]}
    assert sorted(found & {"weak_golden", "wrong_answer"}) == codes
