"""How the gate grades replies with no model. Where it has no proof it may abstain, and never err."""

import re
from pathlib import Path

import pytest

from pytest_chp.agents.answers import answer_of
from pytest_chp.core.decisions import DecisionRule
from pytest_chp.core.tasks import Golden, Task
from pytest_chp.core.traces import Trace
from tests.support.docs import page
from tests.support.grading import answered

ALLOWED = {
    "[accepted]": [[]],
    "[never rejected]": [[], ["unverifiable"]],
    "[rejected]": [["wrong_answer"]],
    "[never accepted]": [["wrong_answer"], ["unverifiable"]],
}


def replies():
    text = Path(__file__).with_name("chat_replies.txt").read_text(encoding="utf-8")
    sections = (section.splitlines() for section in text.split("\n\n")[1:])
    return [(heading, line) for heading, *lines in sections for line in lines]


@pytest.mark.parametrize(("heading", "line"), replies())
def test_reply(heading, line):
    expected, reply, question, choices = [*line.replace("\\n", "\n").split(" | "), "", ""][:4]
    task = Task("t", question or "What now?", choices=choices.split(",") if choices else [])
    golden = Golden(task, Path("g"), 1, expected=(expected,))
    for answer in (reply, answer_of(reply)):
        codes = [finding.code for finding in answered(DecisionRule(), golden, Trace(answer=answer))]
        assert codes in ALLOWED[heading]


def test_the_documented_grades_hold():
    examples = re.findall(
        r"(?m)^\| `(.+?)` \| `(.+?)` \| (right|wrong|unclear) \|", page("docs/grading.md#answers")
    )
    codes = {"right": [], "wrong": ["wrong_answer"], "unclear": ["unverifiable"]}
    assert examples
    for expected, reply, grade in examples:
        golden = Golden(Task("t", "What now?"), Path("g"), 1, expected=(expected,))
        found = answered(DecisionRule(), golden, Trace(answer=reply))
        assert [finding.code for finding in found] == codes[grade], reply
