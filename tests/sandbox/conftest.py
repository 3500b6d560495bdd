import shutil

import pytest

from tests.support.needs import missing


@pytest.fixture(autouse=True)
def _bubblewrap():
    if not shutil.which("bwrap"):
        missing("bubblewrap is not installed")
