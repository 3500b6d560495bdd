"""Slips of typing, pasting and saving: each is read as meant, or refused with its cause."""

import json
import random
from contextlib import suppress

import pytest

from pytest_chp.config.aliases import read_aliases
from pytest_chp.config.load import read_document
from pytest_chp.config.thresholds import OPERATORS, read_thresholds
from pytest_chp.core.errors import SetupError
from pytest_chp.gate import calibration
from pytest_chp.goldens.load import load_goldens
from pytest_chp.packets.reading import read
from pytest_chp.recorded.load import load_conversations

READERS = {
    "goldens": lambda path: load_goldens([path]),
    "log": lambda path: load_conversations([path]),
    "thresholds": lambda path: read_thresholds(read_document(path), ()),
    "aliases": lambda path: read_aliases(read_document(path)),
}
FORMATTED = ["\u221280.25", "80.25-", "(80.25)", "\uff17\uff12\uff10", "1\u00a0250.50", "1'250"]
ALIAS = "a: {patterns: ['%s'], counts: [x], does_not_count: [y]}"


@pytest.fixture
def load(tmp_path):
    def load(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return READERS[name.partition(".")[0]](tmp_path / name)

    return load


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("goldens.yaml", "input: Refund order #12 today", "starts a comment"),
        ("goldens.yaml", "input: q\nfacts: {amount: 1,200}", "column 19 is a key with no value"),
        ("goldens.yaml", "input: q\nfacts: {days:45}", "a space after each colon"),
        ("goldens.yaml", "input: q\nevidence: [{text: Refunds, if late, are void}]", "holds a comma"),
        ("goldens.yaml", "input: q\nfacts:\n\u00a0\u00a0days: 45", "no-break space"),
        ("goldens.yaml", "input:\u00a0q\nexpected: a", "no-break space"),
        ("goldens.yaml", "```yaml\ninput: q\n```", "code fence"),
        ("goldens.json", '```json\n{"input": "q"}\n```', "code fence"),
        ("goldens.json", "{\u201cinput\u201d: 1}", "curly quotes"),
        ("goldens.csv", "```csv\ninput,expected\nq,a\n```", "code fence"),
        *(("goldens.csv", f"input,facts.x\nq,{cell}", "like -1234.5") for cell in FORMATTED),
        ("goldens.csv", "input,facts.card\nq,4.11111E+15", "has rounded"),
        ("goldens.csv", "INPUT,FACTS.SCORE\nq,1", "all in capitals"),
        ("goldens.csv", "input,Facts Score\nq,1", "would be ignored"),
        ("log.json", '[{"role": "asistant", "content": "Hi"}]', "Did you mean 'assistant'"),
        ("thresholds.yaml", "moved_at_most: {logic_flp: 0.1}", "Did you mean 'logic_flip'"),
        ("aliases.yaml", ALIAS % "[[:alpha:]]", "not a regular expression"),
        pytest.param("aliases.yaml", ALIAS % ("(" * 2000), "not a regular expression", id="deep-pattern"),
    ],
)
def test_a_slip_is_refused_with_its_cause(load, name, text, cause):
    with pytest.raises(SetupError) as caught:
        load(name, text)
    assert cause in str(caught.value)


def test_their_honest_twins_load(load):
    text = "input: 'order #12' #1\nfacts: {at: 12:30, gap: , n: 1}\nexpected: a #note\nsystem: |\n  see #3"
    (golden,) = load("goldens.yaml", text)
    assert (golden.task.input, golden.task.system, golden.expected) == ("order #12", "see #3", ("a",))
    assert golden.task.facts == {"at": "12:30", "gap": None, "n": 1}
    (golden,) = load("goldens.csv", "input,facts.ID,facts.range,facts.size\nq,-80.25,10-20,6.02E+23")
    assert golden.task.facts == {"ID": -80.25, "range": "10-20", "size": 6.02e23}
    (log,) = load("log.json", '[{"role": " Assistant ", "content": "Hi"}]')
    assert log.messages[0]["role"] == "assistant"


def test_every_calibrated_operator_can_be_pinned():
    assert OPERATORS == calibration.OPERATORS


def test_a_yaml_packet_may_end_its_lines_in_carriage_returns():
    assert read("agent_id: a\rrequires: {}\r").data == {"agent_id": "a", "requires": {}}


CALL = {"id": "c", "function": {"name": "get", "arguments": "{}"}}
TALK = [{"role": "user", "content": "q"}, {"role": "assistant", "tool_calls": [CALL]}, {"role": "tool"}]
SEEDS = {
    "goldens.json": json.dumps({"messages": TALK, "facts": {"n": 1}, "expected": ["a"]}, indent=1),
    "goldens.yaml": "- &a {input: q, facts: {n: 1}}\n- <<: *a\n  id: b\n  ranges: {facts.n: [0, 9]}\n",
    "goldens.csv": 'input,facts.n,evidence\n"q, r",1,"[""a""]"\n',
    "log.json": json.dumps({"messages": TALK}),
}
PIECES = [*"[]{}:,\"'\n\t|&*!#-?.\\ ", "", "null", "1e999", "\\ud800", "\u2028", "---\n", "\u00b2"]


@pytest.mark.parametrize("name", SEEDS)
def test_a_damaged_file_loads_or_is_refused(load, name):
    chance, seed, loaded = random.Random(7), SEEDS[name], 0
    for _ in range(200):
        at = chance.randrange(len(seed))
        with suppress(SetupError):
            loaded += bool(load(name, seed[:at] + chance.choice(PIECES) + seed[at + chance.randrange(3) :]))
    assert 0 < loaded < 200
