import pytest

from tests.support.refunds import AGENT, golden


@pytest.fixture
def project(project, monkeypatch):
    """Three tasks that pass."""
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)
    project.agent(AGENT)
    project.goldens(golden("a"), golden("b"), golden("c"))
    return project
