import random

import pytest

from tests.packets.ledgers.writing import envelopes


def embed(texts):
    return [list(random.Random(text).randbytes(16)) for text in texts]


@pytest.mark.parametrize("opener", ["lancedb"], indirect=True)
def test_a_growing_ledger_indexes_and_compacts_itself_and_still_finds_every_row(opener, monkeypatch):
    monkeypatch.setattr("pytest_chp.packets.ledgers.lancedb.ROWS_TO_INDEX", 400)
    monkeypatch.setattr("pytest_chp.packets.ledgers.lancedb.WRITES_TO_COMPACT", 16)
    ledger, texts = opener(embed=embed), [f"row {number}" for number in range(412)]
    opener().record("old", "a", "b", envelopes("no vector"))
    ledger.record("s", "a", "b", envelopes(*texts[:400]))
    for text in texts[400:]:
        ledger.record("t", "a", "b", envelopes(text))

    table = ledger._backend._table()
    assert table.index_stats("vector_idx").num_indexed_rows > 400
    assert table.stats()["fragment_stats"]["num_fragments"] < 10
    assert [row.content for session in "st" for row in ledger.rows(session)] == texts
    for text in ["no vector", texts[7], texts[400], texts[-1]]:
        assert ledger.search(text, limit=1)[0][0].content == text
    assert len(ledger.search(texts[7], session_id="t", limit=50)) == 12
    ledger.prune("s")
    assert {row.session_id for row, _ in ledger.search(texts[7], limit=50)} == {"old", "t"}


@pytest.mark.parametrize("opener", ["lancedb"], indirect=True)
@pytest.mark.parametrize("earlier_hops", [0, 1])
def test_it_is_compacted_whether_a_write_or_a_prune_falls_due(opener, monkeypatch, earlier_hops):
    monkeypatch.setattr("pytest_chp.packets.ledgers.lancedb.WRITES_TO_COMPACT", 4)
    ledger = opener()
    ledger.record("kept", "a", "b", envelopes("text") * earlier_hops)
    for _ in range(2):
        ledger.record("s", "a", "b", envelopes("text"))
        ledger.prune("s")
    assert ledger._backend._table().index_stats("session_idx")


@pytest.mark.parametrize("opener", ["lancedb"], indirect=True)
def test_vectors_of_zeros_do_not_stop_its_writes(opener, monkeypatch):
    monkeypatch.setattr("pytest_chp.packets.ledgers.lancedb.ROWS_TO_INDEX", 400)
    opener(embed=lambda texts: [[0] * 16] * len(texts)).record("s", "a", "b", envelopes("?") * 400)
    ledger = opener(embed=embed)
    ledger.record("s", "a", "b", envelopes("text"))
    assert [row.content for row, _ in ledger.search("text")] == ["text"]
