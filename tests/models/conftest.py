import pytest

from tests.support.brains import refund_golden


@pytest.fixture
def chat(project):
    """Runs the gate with a loopback model as the agent, and with flips alone unless `skip` is given."""

    def run(server, *args, ages=(45,), model="m", **config):
        project.goldens(*map(refund_golden, ages))
        project.config(model=model, base_url=server.url, **{"skip": ["swaps"], **config})
        return project.run(*args)

    return run
