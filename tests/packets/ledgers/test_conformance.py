"""What every ledger must do."""

import asyncio
import subprocess
import sys
from contextlib import contextmanager

import pytest
from msgspec import to_builtins

from pytest_chp import ContextSelector, check_packet
from tests.packets.ledgers import writing
from tests.packets.ledgers.writing import HOPS, ROWS_A_HOP, embed, envelopes, write_at_once

IN_PROCESS = ["memory", "own"]
SHARED = ["sqlite", "postgres", "mongodb", "dynamodb", "lancedb", "lancedb+redis"]
every_ledger = pytest.mark.parametrize("opener", IN_PROCESS + SHARED, indirect=True)
EIGHT_WRITERS = {f"{name}/{hop}" for name in "abcdefgh" for hop in range(HOPS)}


def contents(rows):
    return [row.content for row in rows]


def found(hits):
    return [(row.content, round(similarity, 2)) for row, similarity in hits]


@every_ledger
def test_rows_come_back_as_written_by_session_hop_and_agent(opener):
    ledger, texts = opener(), ["Zoë \0 \U0001f4e6", *map(str, range(12))]
    ledger.record("s", "desk", "billing", envelopes(*texts))
    ledger.record("s", "desk", "nobody", [])
    ledger.record("other", "desk", "billing", envelopes("elsewhere"))
    ledger.record("s", "billing", "audit", envelopes("second"))
    with pytest.raises(ValueError, match=r"envelopes\[1\]"):
        ledger.record("s", "a", "b", [*envelopes("half"), {"content": "no id"}])

    ledger = opener()
    place = {"session_id": "s", "hop_number": 0, "from_agent": "desk", "to_agent": "billing"}
    written = [each | place | {"ledger_id": None} for each in envelopes(*texts)]
    assert to_builtins(ledger.rows("s", hop=0)) == written
    assert contents(ledger.rows("s")) == [*texts, "second"]
    assert contents(ledger.rows("s", hop=1)) == contents(ledger.rows("s", from_agent="billing")) == ["second"]
    assert contents(ledger.rows("s", to_agent="billing")) == texts
    assert ledger.rows("s", hop=1, to_agent="billing") == ledger.rows("unknown") == ledger.rows(None) == []


@every_ledger
def test_pruning_takes_one_session_whatever_its_name(opener):
    ledger, sessions = opener(), ["format", "it's\\", "it's", ""]
    for session in sessions * 2:
        ledger.record(session, "a", "b", envelopes(session))
    ledger.prune("unknown")
    for number, session in enumerate(sessions):
        assert contents(ledger.rows(session)) == [session] * 2
        ledger.prune(session)
        assert [each for each in sessions if ledger.rows(each)] == sessions[number + 1 :]
    opener().record("format", "a", "b", envelopes("anew"))
    assert [(row.hop_number, row.content) for row in ledger.rows("format")] == [(0, "anew")]


@every_ledger
def test_search_ranks_by_meaning_and_embeds_only_what_has_no_vector(opener):
    asked = []
    ledger = opener(embed=lambda texts: asked.extend(texts) or embed(texts))
    assert ledger.search("refund") == []
    opener().record("s", "a", "b", envelopes("refund refund parcel"))
    assert found(ledger.search("refund")) == [("refund refund parcel", 0.89)]
    ledger.record("s", "a", "b", envelopes("invoice", "no known word", "refund parcel"))
    ledger.record("t", "a", "b", envelopes("refund"))
    opener().record("t", "a", "b", envelopes("parcel parcel refund"))

    asked.clear()
    best = [("refund", 1), ("refund refund parcel", 0.89), ("refund parcel", 0.71)]
    assert found(ledger.search("a refund", limit=3)) == best
    assert sorted(asked) == ["a refund", "parcel parcel refund", "refund refund parcel"]
    assert found(ledger.search("refund", session_id="s")) == [*best[1:], ("invoice", 0)]
    assert ledger.search("no known word") == []
    ledger.prune("t")
    assert found(ledger.search("refund", limit=1)) == best[1:2]
    with pytest.raises(ValueError, match="gave 2 numbers where other vectors have 3"):
        opener(embed=lambda texts: [[1, 0]] * len(texts)).search("refund")


@every_ledger
def test_async_calls_serve_a_selector_that_recovers_a_key(opener):
    ledger = opener(embed=embed)
    manifest = {"agent_id": "bank", "task": "Pay.", "token_budget": 50, "on_missing": "ledger_fallback"}
    selector = ContextSelector(manifest | {"requires": {"must_carry": ["order_id"]}}, ledger=ledger)

    async def work():
        await ledger.arecord("s", "desk", "billing", envelopes("order_id: A7"))
        selection = await selector.aselect(["a refund"], session_id="s")
        assert check_packet(selection.record).valid
        assert contents(await ledger.arows("s", to_agent="bank")) == ["order_id: A7", "a refund"]
        assert found(await ledger.asearch("refund", session_id="s", limit=1)) == [("a refund", 1)]
        await ledger.aprune("s")

    asyncio.run(work())
    assert ledger.rows("s") == []


@contextmanager
def writers_elsewhere(opener):
    command = [sys.executable, writing.__file__, *opener.args, opener.keywords.get("lock") or ""]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            yield process
        finally:
            process.kill()


def whole_hops(ledger):
    """The label of each hop, once it is seen that none is partial or repeated, and no number is skipped."""
    rows = ledger.rows("s")
    firsts = rows[::ROWS_A_HOP]
    expected = [(hop, f"c{n}", first.content) for hop, first in enumerate(firsts) for n in range(ROWS_A_HOP)]
    assert [(row.hop_number, row.chunk_id, row.content) for row in rows] == expected
    labels = {row.content.split()[1] for row in firsts}
    assert len(labels) == len(firsts)
    return labels


@pytest.mark.parametrize("opener", IN_PROCESS, indirect=True)
def test_eight_threads_lose_no_row(opener):
    write_at_once(opener, HOPS, "abcdefgh")
    assert whole_hops(opener()) == EIGHT_WRITERS


def end_lease(url):
    """Spares the wait for a dead holder's lease, once it is seen that it would end."""
    from redis import Redis

    with Redis.from_url(url) as redis:
        for key in redis.scan_iter():
            assert -1 != redis.pttl(key) <= 10_000
            redis.delete(key)


@pytest.mark.parametrize("opener", SHARED, indirect=True)
def test_no_row_is_lost_by_eight_writers_on_an_empty_database_nor_when_they_are_killed(opener):
    with writers_elsewhere(opener) as process:
        write_at_once(opener, HOPS, "efgh")
        assert process.stdout.readline() == "done\n"
        assert whole_hops(opener()) == EIGHT_WRITERS

        process.stdin.close()
        written = [process.stdout.readline().strip() for _ in range(5)]
        process.kill()
        written += process.stdout.read().split()
    if lock := opener.keywords.get("lock"):
        end_lease(lock)
    write_at_once(opener, 1, ["later"])
    assert whole_hops(opener()) >= {*EIGHT_WRITERS, *written, "later/0"}
