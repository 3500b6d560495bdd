"""Bad input gives one clear error, and nothing half-written."""

import asyncio
import secrets
import socket
import subprocess
import sys
import time

import pytest

from pytest_chp import open_ledger
from pytest_chp.core.errors import SetupError
from tests.packets.ledgers.writing import embed, envelopes
from tests.support.databases import need


def only(*kinds):
    return pytest.mark.parametrize("opener", kinds, indirect=True)


@pytest.fixture
def dead():
    """An address of ours at which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


@pytest.mark.usefixtures("dummy_aws")
@pytest.mark.parametrize(
    ("url", "lock", "problem"),
    [
        ("mongodb://u:hunter@{dead}/db?serverSelectionTimeoutMS=50", None, "server is up"),
        ("mongodb://u:hunter@x@{dead}/db", None, "cannot be read"),
        ("mongodb://127.0.0.1:hunter/x@{dead}/db", None, "cannot be read"),
        ("mongodb://u:hunter@{dead}", None, "names no database"),
        ("dynamodb://table?region=us-east-1&endpoint=http://{dead}", None, "Could not connect"),
        ("dynamodb://u:hunter@table?region=us-east-1&endpoint=http://{dead}", None, "cannot be read"),
        ("dynamodb://table?region=us-east-1&endpoint=http://{dead}&key=hunter", None, "cannot be read"),
        ("lancedb://folder", "redis://:hunter@{dead}", "Redis is up"),
        ("lancedb://folder", "redis://:hunter/x@{dead}", "cannot be read"),
        ("lancedb://", None, "names no folder"),
        ("mongo://u:hunter@{dead}/db", None, "Did you mean 'mongodb'"),
    ],
)
def test_a_bad_url_or_a_server_that_is_down_is_explained(monkeypatch, tmp_path, dead, url, lock, problem):
    need("lancedb", "pymongo", "redis")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SetupError, match=problem) as caught:
        open_ledger(url.format(dead=dead), lock=lock and lock.format(dead=dead))
    assert "hunter" not in repr(caught.value)
    assert (caught.value.__cause__, list(tmp_path.iterdir())) == (None, [])


@pytest.mark.parametrize(
    ("client", "extra"),
    [("lancedb", "lancedb"), ("redis", "redis"), ("pymongo", "mongodb"), ("boto3", "dynamodb")],
)
def test_a_missing_client_names_its_extra(monkeypatch, client, extra):
    need("lancedb")
    monkeypatch.setitem(sys.modules, client, None)
    scheme, lock = ("lancedb", "redis://") if extra == "redis" else (extra, None)
    with pytest.raises(SetupError, match=rf"pip install 'pytest-chp\[{extra}\]'"):
        open_ledger(f"{scheme}://", lock=lock)


def test_no_client_is_imported_until_its_url_is_given():
    program = "import sys, pytest_chp as chp; chp.ContextSelector, chp.open_ledger(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"boto3", "lancedb", "numpy", "psycopg", "pyarrow", "pymongo", "redis"} & set(loaded)


@only("mongodb", "dynamodb", "lancedb")
def test_a_newer_format_is_refused_untouched(opener, monkeypatch):
    module = f"pytest_chp.packets.ledgers.{opener.args[0].partition(':')[0]}"
    with monkeypatch.context() as later_release:
        later_release.setattr(f"{module}._VERSION", 2)
        newer = opener()
    newer.record("s", "a", "b", envelopes("kept"))
    for _ in range(2):
        with pytest.raises(SetupError, match="has version 2, and this release reads 1"):
            opener()
    assert [row.content for row in newer.rows("s")] == ["kept"]


@pytest.mark.parametrize(
    ("opener", "size", "limit"), [("dynamodb", 5e5, "400 KB"), ("mongodb", 9e6, "16 MB")], indirect=["opener"]
)
def test_a_hop_that_is_too_large_is_refused_whole(opener, size, limit):
    ledger = opener()
    with pytest.raises(SetupError, match=limit):
        ledger.record("s", "a", "b", envelopes("small", secrets.token_hex(int(size))))
    assert ledger.rows("s") == []


@only("dynamodb")
def test_a_request_that_the_client_repeats_adds_one_hop(opener, monkeypatch):
    ledger = opener()
    put = ledger._backend._client.put_item
    repeats = [put]
    monkeypatch.setattr(
        ledger._backend._client, "put_item", lambda **item: (repeats and repeats.pop()(**item), put(**item))
    )
    ledger.record("s", "a", "b", envelopes("once"))
    assert (len(ledger.rows("s")), repeats) == (1, [])


@pytest.mark.parametrize("vectors", [[], [[]], [[float("nan")]]])
def test_a_faulty_embed_writes_nothing(vectors):
    ledger = open_ledger(embed=lambda texts: vectors)
    with pytest.raises(ValueError, match="`embed` must return"):
        ledger.record("s", "a", "b", envelopes("text"))
    assert ledger.rows("s") == []


@only("lancedb")
def test_lancedb_refuses_vectors_of_another_length(opener):
    opener(embed=embed).record("s", "a", "b", envelopes("refund"))
    with pytest.raises(ValueError, match="use one model"):
        opener(embed=lambda texts: [[1, 0]]).record("s", "a", "b", envelopes("parcel"))
    assert len(opener().rows("s")) == 1


@only("lancedb+redis")
def test_a_slow_writer_keeps_its_turn_and_one_that_lost_it_writes_nothing(opener, monkeypatch, redis_server):
    from redis import Redis

    def wait_for_renewal(table):
        (key,) = redis.keys()
        redis.expire(key, 90)
        while (left := redis.ttl(key)) > 10:
            assert left > 30, "the lease was not renewed"
            time.sleep(0.01)

    ledger = opener()
    monkeypatch.setattr("pytest_chp.packets.ledgers.redis_lock._RENEWAL_S", 0.01)
    with Redis.from_url(redis_server) as redis:
        monkeypatch.setattr("pytest_chp.packets.ledgers.lancedb._maintain", wait_for_renewal)
        ledger.record("s", "a", "b", envelopes("slow"))
        monkeypatch.setattr("pytest_chp.packets.ledgers.lancedb._maintain", lambda table: redis.flushdb())
        with pytest.raises(SetupError, match="no longer owned"):
            ledger.record("s", "a", "b", envelopes("late"))
    assert [row.content for row in ledger.rows("s")] == ["slow"]


@pytest.mark.parametrize(
    ("call", "problem"),
    [
        (lambda: open_ledger().search("refund"), "open it with `embed`"),
        (lambda: open_ledger(embed=embed).search("refund", limit=0), "`limit`"),
        (lambda: open_ledger().prune(None), "`session_id`"),
        (lambda: open_ledger(embed=asyncio.sleep), "must not be async"),
        (lambda: open_ledger(lock="redis://"), "only for a lancedb://"),
        (lambda: open_ledger(object()), "`append`, `read` and `delete`"),
    ],
)
def test_a_wrong_argument_is_named(call, problem):
    with pytest.raises((TypeError, ValueError), match=problem):
        call()
