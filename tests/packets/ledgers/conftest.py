import runpy
import secrets
from functools import partial

import pytest

from pytest_chp import open_ledger
from tests.support.databases import dummy_aws, mongodb_server, moto_server, need, redis_server  # noqa: F401
from tests.support.docs import write_examples


@pytest.fixture
def opener(request, tmp_path):
    """Opens one new ledger, as often as it is called. Its parameter is the kind of ledger."""
    fixture, name = request.getfixturevalue, f"ledger_{secrets.token_hex(4)}"
    match request.param:
        case "memory":
            return partial(open_ledger, open_ledger()._backend)
        case "own":
            write_examples("docs/ledgers.md#your-own-database", tmp_path)
            return partial(open_ledger, runpy.run_path(str(tmp_path / "own_ledger.py"))["DictBackend"]())
        case "sqlite":
            return partial(open_ledger, str(tmp_path / name))
        case "postgres":
            return partial(open_ledger, fixture("postgres_url"))
        case "mongodb":
            return partial(open_ledger, f"{fixture('mongodb_server')}/{name}")
        case "dynamodb":
            fixture("dummy_aws")
            return partial(
                open_ledger, f"dynamodb://{name}?region=us-east-1&endpoint={fixture('moto_server')}"
            )
    need("lancedb")
    lock = fixture("redis_server") if request.param == "lancedb+redis" else None
    return partial(open_ledger, f"lancedb://{tmp_path / name}", lock=lock)
