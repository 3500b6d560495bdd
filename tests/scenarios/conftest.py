"""Faults that users of other eval tools have met, each tried from the outside."""

import pytest

from tests.support.refunds import AGENT, golden


@pytest.fixture
def project(project, monkeypatch):
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)
    project.agent(AGENT)
    project.goldens(golden("a"))
    return project


@pytest.fixture
def wrap(project):
    """Makes `source` the agent. It may call `honest`, the refund desk."""
    return lambda source, **config: project.agent(
        AGENT.replace("def decide", "def honest") + source, **config
    )
