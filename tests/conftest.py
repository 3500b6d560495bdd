from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.gate import Project
from tests.support.needs import missing

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "data").is_dir():
        missing("the public data sets are not in ../shared")
    return folder


@pytest.fixture
def project(pytester):
    return Project(pytester)
