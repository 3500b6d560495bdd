"""The plugins of docs/extending.md, and the test that docs/contributing.md shows."""

import dataclasses

import pytest

from pytest_chp.hooks import Case, Operator
from tests.support.docs import examples, page, write_examples

SHOUTED_AT = """
def decide(task, run):
    return "deny" if task.id == "touchy" and task.input.isupper() else "approve"
"""
DRIVER = """
def decide(task, run):
    return "yes" if "green" in run.step("The light is green.") else "no"
"""
DISPATCHER = """
def decide(task, run):
    run.packet({"ticket_id": 7, "owner": "Sam" if task.id == "owned" else None})
    return "sent"
"""


@pytest.mark.parametrize("kind", [Case, Operator])
def test_every_field_is_documented(kind):
    table = page("docs/extending.md").split(f"| Field of `{kind.__name__}` |")[1].split("\n\n")[0]
    assert [field.name for field in dataclasses.fields(kind) if f"`{field.name}" not in table] == []


def test_the_check(project):
    write_examples("docs/extending.md#checks", project.folder)
    project.agent(SHOUTED_AT)
    project.goldens(*({"id": id, "input": "Refund this order?"} for id in ("calm", "touchy")))
    outcome = project.run()
    assert ["case_sensitive" in outcome.codes(id) for id in ("calm", "touchy")] == [False, True]


def test_the_operator(project):
    write_examples("docs/extending.md#operators", project.folder)
    project.agent(DRIVER)
    project.goldens({"input": "May I drive on?", "expected": "yes"})
    task = project.run().task()
    assert task["cleared"]
    assert ("light_flip", "MOVED") in [(branch["operator"], branch["outcome"]) for branch in task["branches"]]


def test_the_packet_format(project):
    write_examples("docs/extending.md#packet-formats", project.folder)
    project.agent(DISPATCHER)
    project.goldens(*({"id": id, "input": "Pass the ticket on."} for id in ("owned", "orphan")))
    outcome = project.run()
    assert ["invalid_packet" in outcome.codes(id) for id in ("owned", "orphan")] == [False, True]
    assert "TICKET-OWNER" in outcome.output


def test_the_contributors_example_passes(project):
    names = {}
    exec(dict(examples("docs/contributing.md"))["test_example.py"], names)
    names["test_a_misquoted_age_is_contradicted"](project)
