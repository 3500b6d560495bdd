import os

import pytest


def missing(reason):
    """Skip for want of a service, a model or data. `.ci/run` provides them all, so there it fails."""
    if os.environ.get("CHP_TESTS_NEED_ALL"):
        pytest.fail(f"must not be skipped in CI: {reason}", pytrace=False)
    pytest.skip(reason)
