import pytest

from pytest_chp.claims import check


@pytest.mark.parametrize(("limit", "warned"), [(2, True), (3, False)])
def test_claims_past_the_limit_are_visibly_left_out(project, monkeypatch, limit, warned):
    monkeypatch.setattr(check, "MAX_CLAIMS", limit)
    project.agent('def decide(task, run): return "The fee is $5. The tax is $2. The total is $7."')
    project.goldens({"input": "What does it cost?"})
    task = project.run().task()
    assert len(task["claims"]) == limit
    assert any("not audited" in finding["message"] for finding in task["findings"]) == warned
