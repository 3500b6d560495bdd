from contextlib import closing

import pytest

from pytest_chp.config.settings import Settings
from pytest_chp.store.opening import open_store


@pytest.fixture
def sqlite_settings(tmp_path):
    return Settings(tmp_path, (), tmp_path / "reports")


@pytest.fixture(params=["sqlite", "postgres"])
def store_settings(request, tmp_path):
    url = request.getfixturevalue("postgres_url") if request.param == "postgres" else None
    return Settings(tmp_path, (), tmp_path / "reports", store=url)


@pytest.fixture
def store(store_settings):
    with closing(open_store(store_settings)) as store:
        yield store
