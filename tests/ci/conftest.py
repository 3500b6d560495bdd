import pytest

AGENT = """
    def decide(task, run):
        step = run.step("The order is eligible.")
        return "deny" if "not" in step or "ineligible" in step or task.id in {broken!r} else "approve"
"""


@pytest.fixture
def desk(project, monkeypatch):
    """Two tasks. `desk.breaks(ids)` makes the agent answer those wrongly."""
    for name in ("GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY", "GITHUB_WORKSPACE"):
        monkeypatch.delenv(name, raising=False)
    project.goldens(*({"id": id, "input": f"Refund {id}?", "expected": "approve"} for id in "ab"))
    project.breaks = lambda ids: project.agent(AGENT.format(broken=list(ids)))
    project.breaks("")
    return project
