import json
import runpy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_chp import check_packet, compress_context, expand_context
from tests.support.docs import write_examples

PHRASES = [
    "limit=40",
    "limit=75.",
    "1,200 rows",
    "You must wait.",
    "We decided on app/main.py.",
    "Why?",
    "\n",
]
texts = st.lists(st.sampled_from(PHRASES) | st.text(max_size=20), max_size=30).map(" ".join)
messages = st.fixed_dictionaries({"role": st.sampled_from(["system", "user", "assistant"]), "content": texts})
calls = st.fixed_dictionaries({"tool": st.just("run"), "input": st.text(max_size=9), "output": texts})


def test_the_example_in_the_docs(tmp_path, monkeypatch, capsys):
    write_examples("docs/packet-formats.md#cmchp", tmp_path)
    monkeypatch.chdir(tmp_path)
    runpy.run_path("handoff.py")
    assert "batch_size=250" in capsys.readouterr().out


@settings(max_examples=40, derandomize=True, deadline=None)
@given(said=st.lists(messages, max_size=6), history=st.lists(calls, max_size=2))
def test_a_packet_made_by_rule_is_valid(source, said, history):
    conversation = {"conversation": source["conversation"] * 3 + said, "tool_history": history}
    packet = compress_context(conversation)
    assert check_packet(json.dumps(packet), source=conversation).violations == []
    assert "must not change the schema" in expand_context(packet)


def test_a_model_is_sent_its_faults(packet_with, source):
    replies = iter(
        ["I cannot.", json.dumps(packet_with(("workers", "250"))), f"Here:\n{json.dumps(packet_with())}"]
    )
    asked = []

    def chat(sent):
        asked.append(sent[-1]["content"])
        return next(replies)

    packet = compress_context(source, chat=chat, model_used="a/one")
    assert "CM-CONTRADICTED" in asked[2]
    assert "Fact workers: 16" in expand_context(packet)
    assert check_packet(packet, source=source).valid


def test_a_model_that_keeps_inventing_gives_no_packet(packet_with, source):
    with pytest.raises(ValueError, match=r"3 attempts.*CM-UNGROUNDED"):
        compress_context(source, chat=lambda sent: json.dumps(packet_with(("workers", "99"))))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"source": [{"role": "user", "content": "Hi"}]}, "CM-EXPANDED"),
        ({"source": []}, "no text"),
        ({"source": "hello"}, "list of messages"),
        ({"session_id": "one", "chat": pytest.fail}, "session_id"),
        ({"max_tokens": 5}, "max_tokens is 5"),
        ({"max_tokens": 0}, "above 0"),
        ({"chat": "gpt"}, "must be a function"),
        ({"chat": lambda sent: None}, "must return a str"),
    ],
)
def test_bad_arguments(source, arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        compress_context(**{"source": source, **arguments})


def test_expanding_drops_the_least_first_and_never_a_critical_goal(packet_with):
    packet = packet_with()
    minor = {"description": "Tidy up. " * 9, "priority": 0.1, "status": "active"}
    packet["goals"] = [
        {**minor, "id": "a"},
        {**minor, "id": "b", "description": "Top", "subgoals": packet["goals"]},
    ]
    whole = expand_context(packet)
    assert expand_context(packet, max_tokens=len(whole) // 4 - 1) == whole.partition("\n")[2]
    bare = expand_context({**packet, "goals": packet["goals"][1:], "working_memory": []})
    assert expand_context(packet, max_tokens=len(bare) // 4) == bare
    with pytest.raises(ValueError, match="may not be dropped"):
        expand_context(packet, max_tokens=len(bare) // 4 - 1)
    with pytest.raises(ValueError, match="CM-NO-GOALS"):
        expand_context(packet_with(goals=[]))
