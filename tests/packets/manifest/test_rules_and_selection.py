import sqlite3
import sys
from importlib.util import find_spec

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_chp import ContextSelector, PiiRules, check_packet, draft_manifest, open_ledger
from pytest_chp.core.errors import SetupError
from pytest_chp.packets.manifest.presidio import load_presidio
from tests.support.docs import write_examples
from tests.support.mutation import mutations
from tests.support.needs import missing

M = {"agent_id": "b", "task": "t", "token_budget": 50, "on_missing": "ledger_fallback"}
M["requires"] = {"must_carry": ["sku"], "exclude": ["trace"], "accept_upstream_output": ["a"]}
C = {"chunk_id": "c", "content": "SKU 9", "source_agent": "a", "token_cost": 5, "source_turn": 1}
E = C | {"hop_sequence": ["a", "b"], "selected_because": [], "score": 1, "must_carry": True}
R = E | {"session_id": "s", "hop_number": 0, "from_agent": "a", "to_agent": "b"}
GOOD = {"manifest": M, "delivered": [C], "pool": [C], "ledger": [R], "session_id": "s"}
FAULTS = {
    "SCHEMA": M | {"token_budget": True},
    "VERSION": M | {"chp_version": "2"},
    "UNKNOWN-KEY": M | {"exlude": []},
    "BUDGET-VALUE": M | {"token_budget": 0},
    "EMPTY-TERM": M | {"requires": {"exclude": [" "]}},
    "CONFLICT": M | {"requires": {"must_carry": ["Adobe"], "exclude": ["DOB"]}},
    "LEDGER-ID": [R | {"session_id": "s 1"}],
    "LEDGER-DUPLICATE": [R, R],
    "LEDGER-COLLISION": [R, R | {"hop_number": 1, "content": "sku 8"}],
    "HOPS": E | {"hop_sequence": ["a"]},
    "MISSING": C | {"content": "hello"},
    "DROPPED": GOOD | {"delivered": []},
    "EXCLUDED": C | {"content": "sku Trace"},
    "PII": C | {"content": "sku for 219-09-9999"},
    "PII-CONTACT": C | {"content": "sku bo@example.com"},
    "BUDGET": C | {"token_cost": 51},
    "UPSTREAM": C | {"content": "x", "is_agent_output": True, "source_agent": "z"},
    "UPSTREAM-CAP": C | {"content": "x", "is_agent_output": True, "token_cost": 11},
    "DUPLICATE": [C, C],
    "ALTERED": GOOD | {"delivered": [C | {"token_cost": 4}]},
    "SCOPE": GOOD | {"pool": [], "session_id": "other"},
    "TOKEN-COST": C | {"content": "sku " * 21},
}
seeded = settings(max_examples=100, derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize("rule", FAULTS)
def test_each_rule_trips(rule):
    check = check_packet(FAULTS[rule], manifest=M)
    assert f"MF-{rule}" in {each.rule for each in check.violations + check.warnings}
    assert "219-09" not in repr(check)


@pytest.mark.parametrize("packet", [M, C, [E], [R], GOOD])
def test_an_honest_twin_trips_none(packet):
    check = check_packet(packet, manifest=M)
    assert (check.valid, check.warnings) == (True, [])


@seeded
@given(mutations(GOOD))
def test_no_mutation_crashes(packet):
    assert "PACKET-CHECK-FAILED" not in {each.rule for each in check_packet(packet).violations}


TEXTS = st.sampled_from(["sku", "sku trace", "sku for 219-09-9999", "hello"])


@seeded
@given(st.lists(st.lists(st.tuples(TEXTS, st.integers(0, 30), st.booleans()), max_size=5), max_size=3))
def test_every_selection_is_valid(pools):
    selector = ContextSelector(M, ledger=open_ledger())
    for pool in pools:
        chunks = [
            C | {"chunk_id": str(n), "content": text, "token_cost": cost, "is_agent_output": output}
            for n, (text, cost, output) in enumerate(pool)
        ]
        assert check_packet(selector.select(chunks, session_id="s").record).violations == []


def test_fail_hard_names_the_key():
    with pytest.raises(LookupError, match="sku"):
        ContextSelector(M | {"on_missing": "fail_hard"}).select(["hello"])


def test_a_newer_ledger_is_refused_untouched(tmp_path):
    db = sqlite3.connect(path := tmp_path / "l.db")
    db.execute("PRAGMA user_version = 2")
    db.close()
    before = path.read_bytes()
    with pytest.raises(SetupError, match="version 2"):
        open_ledger(path)
    assert path.read_bytes() == before


def test_a_draft_tells_needs_from_refusals():
    requires = draft_manifest("b", "Refunds by order_id, and never sees the ssn.")["requires"]
    assert requires == {"must_carry": ["order_id"], "domain_tags": ["refunds"], "exclude": ["ssn"]}


def test_a_missing_extra_names_its_install_command(monkeypatch):
    load_presidio.cache_clear()
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(SetupError, match=r"pytest-chp\[presidio\]"):
        PiiRules(presidio=True)


def test_presidio_finds_more_and_connects_to_nothing(monkeypatch):
    if not find_spec("presidio_analyzer"):
        missing("the `presidio` extra is not installed")
    monkeypatch.setattr("socket.getaddrinfo", lambda *args, **kwargs: pytest.fail("a host was looked up"))
    text = "Her bank savings are in 945456787654, says bo@example.com"
    assert {each.type for each in PiiRules().find(text)} == {"email"}
    assert {each.type for each in PiiRules(presidio=True).find(text)} == {"email", "bank_account"}


def test_the_docs_example_runs(pytester):
    write_examples("docs/packet-formats.md#context-manifests", pytester.path)
    assert pytester.runpython(pytester.path / "handoff.py").outlines == ["True 1 5"]
