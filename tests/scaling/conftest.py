import pytest

from tests.support.refunds import AGENT, golden


@pytest.fixture
def project(project, monkeypatch):
    """Six tasks that pass."""
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)
    project.load_only_our_plugins(monkeypatch)
    project.agent(AGENT)
    project.goldens(*map(golden, "abcdef"))
    return project
