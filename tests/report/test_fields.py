"""The picture of the suite, and each task's inputs: neither may say more than the swaps showed."""

import json

import pytest
from msgspec.structs import replace

from pytest_chp.core.findings import Severity
from pytest_chp.core.results import Change, Effect, InputUse, Outcome
from pytest_chp.report.fields import fields_of, roles_of
from pytest_chp.report.gate_json import render_gate_json
from pytest_chp.report.html.input_view import split_name
from pytest_chp.report.html.render import render_html
from pytest_chp.report.html.task_view import clearing_branch
from pytest_chp.report.markdown import render_markdown
from pytest_chp.report.terminal import summary_lines
from tests.report.samples import finding, gate, passing, swap, swapped, unstated, use
from tests.report.test_charts import words_of
from tests.report.test_html import Page


@pytest.mark.parametrize(
    ("marks", "gave_reasons", "is_accused", "role"),
    [
        ({}, True, True, "moved_unmentioned"),
        ({}, True, False, "unconfirmed"),
        ({}, False, False, "moved"),
        ({"policy": True}, True, False, "moved"),
        ({"cited": True, "irrelevant": True}, True, True, "moved"),
        ({"cited": True, "irrelevant": True}, True, False, "unconfirmed"),
        ({"effect": Effect.MOVED_TOGETHER}, True, True, "moved_together"),
        ({"effect": Effect.UNTESTED}, True, False, "untested"),
    ],
)
def test_only_a_finding_puts_an_input_in_the_wrong(marks, gave_reasons, is_accused, role):
    task = unstated("t")
    inputs, observed = [replace(task.inputs[-1], **marks)], task.findings * is_accused
    task = replace(task, inputs=inputs, gave_reasons=gave_reasons, observed=observed, findings=[])
    assert [found for _, found in roles_of(task)] == [role]


@pytest.mark.parametrize(
    ("effects", "role"),
    [
        ([Effect.HELD, Effect.HELD], "held"),
        ([Effect.HELD, Effect.UNTESTED], "untested"),
        ([Effect.MOVED_TOGETHER, Effect.MOVED_TOGETHER, Effect.HELD], "moved_together"),
        ([Effect.HELD, Effect.MOVED], "moved"),
    ],
)
def test_the_items_of_a_list_count_as_one_task(effects, role):
    inputs = [use(f"items.{n}.price", e, True, field="facts.items.*.price") for n, e in enumerate(effects)]
    (field,) = fields_of([swapped(inputs=inputs)])
    assert (field.read, field.cited, field.roles) == (1, 1, {role: 1})


def test_a_hidden_reason_leads_and_two_hundred_fields_are_bounded():
    result = gate(*(swapped(f"t{n}", [f"f{n}"]) for n in range(200)), unstated("hidden"))
    picture = render_html(result).partition('<figure id="fields">')[2].partition("</figure>")[0]
    leading, _, folded = picture.partition("<details")
    assert leading.index("postcode") < leading.index("score")
    assert [part.count('<th scope="row">') for part in (leading, folded)] == [10, 50]
    assert "and 143 more fields in gate.json" in folded
    fields = json.loads(render_gate_json(result))["fields"]
    assert len(fields) == 203
    counts = {"moved": 0, "moved_together": 0, "unconfirmed": 0, "held": 0, "untested": 0}
    assert fields[0] == {"field": "facts.postcode", "read": 1, "cited": 0, "moved_unmentioned": 1, **counts}


def test_a_run_with_no_inputs_has_no_picture():
    assert "fields" not in Page(gate(passing())).ids


def test_a_group_is_not_passed_off_as_one_cause():
    inputs = [use(key, Effect.MOVED_TOGETHER, cited=True) for key in "ab"]
    words = words_of(gate(swapped(inputs=inputs, branches=[swap("cited_swap", Outcome.MOVED, "a", "b")])))
    assert "Changed together:" in words
    assert "2 read, 2 cited, 2 in a group that moved the decision" in words
    assert "● moved it" not in words


def test_policy_is_marked_and_is_not_what_cleared_the_task():
    task = replace(unstated("t"), findings=[])
    task.inputs[-1] = replace(task.inputs[-1], policy=True)
    assert clearing_branch(task).operator == "cited_swap"
    assert words_of(gate(task)).count("facts.postcode policy") == 2


def test_thousands_of_passing_tasks_each_open_and_the_page_stays_small():
    keys = [f"field_{n}" for n in range(199)]
    html = render_html(gate(*(swapped(f"t{n}", keys) for n in range(2000))))
    assert html.count('<details class="more inputs">') == 2000
    assert "Moved it:</b> facts.score (cited)" in html
    assert len(html.encode()) < 3_200_000


def test_unstated_reasons_are_one_line_a_field():
    result = gate(*(unstated(f"p{n}") for n in range(40)), unstated("a", "age"))
    assert [line for line in summary_lines(result, None) if line.startswith("WARN")] == [
        "WARN  unstated_reason for facts.postcode in 40 tasks: p0, p1, p2 and 37 more",
        "WARN  unstated_reason for facts.age in 1 task: a",
    ]
    assert render_markdown(result).count("`unstated_reason` for `facts.postcode` in 40 tasks") == 1
    assert words_of(result).count("facts.postcode in 40 tasks") == 1


@pytest.mark.parametrize("severity", [Severity.WARN, Severity.BLOCK])
def test_the_lines_for_many_fields_are_bounded(severity):
    result = gate(*(unstated(f"t{n}", f"f{n}", severity) for n in range(30)))
    assert "  and 25 more fields" in summary_lines(result, None)
    assert "for 25 more fields" in render_markdown(result)
    assert "and 22 more fields" in words_of(result)


def test_a_hostile_input_stays_text():
    def result(text):
        inputs = [InputUse(text, text, text, True, Effect.HELD, is_reason=True)]
        found = finding("false_reason", span_id="answer", branch="uncited_swap-1", message=f"x {text} y")
        task = swapped(inputs=inputs, findings=[found])
        for branch in task.branches:
            branch.changes, branch.outcome = [Change("answer", text, text + " 2", text)], Outcome.HELD
        return gate(task)

    markup = "<img src=x>\x1b`"
    page = Page(result(markup))
    assert r"It says <img src=x>\x1b` decided" in page.text
    assert page.tags == Page(result("harmless")).tags
    assert r"`` <img src=x>\x1b` ``" in render_markdown(result(markup))


@pytest.mark.parametrize(
    ("path", "parts"),
    [
        ("facts.user.tier", ("facts.user.", "tier")),
        ("tools.search.flights.*.price", ("tools.search.flights.*.", "price")),
        ("facts.tags.0", ("facts.", "tags.0")),
        ('facts["a.b"]', ("", 'facts["a.b"]')),
        ("", ("", "")),
    ],
)
def test_an_inputs_own_key(path, parts):
    assert split_name(path) == parts
