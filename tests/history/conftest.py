import subprocess
from contextlib import closing

import pytest

from pytest_chp.config.load import load_project
from pytest_chp.store.opening import open_store
from tests.support.refunds import AGENT, golden


@pytest.fixture
def desk(project):
    project.agent(AGENT)
    project.goldens(golden("a"), golden("b"))
    return project


@pytest.fixture
def store(desk):
    with closing(open_store(load_project(desk.folder))) as opened:
        yield opened


@pytest.fixture
def git(project):
    def run(*arguments):
        command = ["git", "-c", "user.name=T", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false"]
        return subprocess.check_output([*command, *arguments], cwd=project.folder, text=True).strip()

    def commit():
        run("commit", "-q", "--allow-empty", "-m", "Change")
        return run("rev-parse", "HEAD")

    run("init", "-q", "-b", "main")
    run.commit = commit
    return run
