import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_chp import check_packet
from pytest_chp.core.packets import MAX_BYTES, MAX_DEPTH, PacketCheck, Violation
from pytest_chp.packets.checking import check_with
from pytest_chp.packets.reading import read
from tests.support.mutation import mutations

MANIFEST = {"agent_id": "a", "task": "t", "requires": {}, "token_budget": 5}
TEXT = json.dumps(MANIFEST)


def cycle():
    packet = {}
    packet["self"] = packet
    return packet


def doubling():
    packet = []
    for _ in range(60):
        packet = [packet, packet]
    return packet


@pytest.mark.parametrize(
    "packet",
    [
        MANIFEST,
        TEXT,
        *(TEXT.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32")),
        "# for a\nagent_id: a\ntask: t\nrequires: {}\ntoken_budget: 5\n",
        "{agent_id: a, task: t, requires: {}, token_budget: 5}",
    ],
)
def test_every_spelling_reads_the_same(packet):
    assert read(packet).data == MANIFEST
    assert check_packet(packet).valid


@pytest.mark.parametrize("text", ["From: a\nTo: b", "[INFO] started", ""])
def test_prose_stays_text_and_is_never_valid(text):
    assert read(text).data is None
    assert not check_packet(text).valid


@pytest.mark.parametrize(
    ("rule", "make"),
    [
        ("DUPLICATE-KEY", lambda: '{"a": 1, "a": 2}'),
        ("NUMBER", lambda: '{"a": NaN}'),
        ("NUMBER", lambda: '{"a": 1e999}'),
        ("NUMBER", lambda: '{"a": ' + "9" * 9000 + "}"),
        ("NUMBER", lambda: {"a": float("nan")}),
        ("DEPTH", lambda: "[" * 100_000),
        ("DEPTH", lambda: "[" * (MAX_DEPTH + 1) + "]" * (MAX_DEPTH + 1)),
        ("DEPTH", cycle),
        ("SIZE", doubling),
        ("SIZE", lambda: b" " * (MAX_BYTES + 1)),
        ("SYNTAX", lambda: TEXT[:-1]),
        ("SYNTAX", lambda: "chp_version: a\nchp_version: b\n"),
        ("ENCODING", lambda: b"{\xff}"),
        ("TYPE", lambda: {1: 2}),
        ("TYPE", object),
        ("FILE", lambda: Path("no-such-packet")),
    ],
)
def test_bad_input_is_refused(rule, make):
    assert [violation.rule for violation in check_packet(make()).violations] == [f"PACKET-{rule}"]


def test_an_unreadable_companion_is_a_violation():
    assert "source is unreadable" in check_packet(MANIFEST, source="{").violations[0].message


def test_a_message_loses_its_personal_data():
    class Careless:
        name = "careless"

        def recognises(self, packet):
            return True

        def check(self, packet, companions):
            return PacketCheck(self.name, [Violation("X", packet.text, packet.text)])

    assert "219" not in repr(check_with([Careless()], "219-09-9999"))


@given(st.binary() | st.text() | mutations(MANIFEST) | mutations(MANIFEST).map(json.dumps))
def test_anything_gets_a_verdict(packet):
    check = check_packet(packet)
    assert check.valid or check.violations
    assert "PACKET-CHECK-FAILED" not in repr(check)
