"""The baseline, waivers and report-only, in the terminal and on the page."""

import html
import re
import shlex

import pytest

from pytest_chp.core.baselines import Differences, Shift
from pytest_chp.report.html.render import render_html
from pytest_chp.report.terminal import describe_task, summary_lines
from tests.report.samples import decorative, finding, gate, passing, regressed, tolerated, warned
from tests.report.test_html import Page


def waive_commands(result):
    return [shlex.split(html.unescape(c)) for c in re.findall("<pre>(chp waive [^<]*)", render_html(result))]


def test_the_terminal_lists_each_change_and_waiver():
    pytest.LineMatcher(summary_lines(regressed(), None)).fnmatch_lines(
        [
            "baseline origin/main: 1 newly failing, 1 flaky, 1 fixed, 1 new, 1 removed, *; 5 tasks compared",
            "  Noise does not explain it.",
            "  newly failing broke (evals/goldens/refunds.yaml:17): wrong_answer (failed 3 of 3 evaluations)",
            "      What wrong_answer saw.",
            "      fix: How to mend wrong_answer.",
            "      rerun: pytest *",
            "  flaky: shaky (failed 1 of 4 evaluations)",
            "  fixed: mended",
            "  new: added",
            "  removed: dropped",
            "  expectation changed: mended",
            "waivers expired: dropped wrong_answer (last day 2030-01-08)",
            "waivers about to expire: shaky *",
            "waivers no longer needed: mended *",
            "waivers in use: old *",
        ],
        consecutive=True,
    )


def test_the_terminal_stays_brief_however_much_changed():
    ids = [f"t{n}" for n in range(500)]
    differences = Differences("main", 500, [Shift(id, ["wrong_answer"]) for id in ids], removed=ids)
    lines = summary_lines(gate(*map(tolerated, ids), differences=differences), None)
    assert "  and 495 more newly failing tasks" in lines
    assert "  removed: t0, t1, t2, t3, t4 and 495 more" in lines
    assert len(lines) < 30


def test_the_page_leads_with_what_newly_fails():
    page = Page(regressed())
    top = " ".join(page.text.partition("Agent runs")[0].split())
    for words in [
        "BLOCK 1 of 5 tasks newly failing",
        "In broke: What wrong_answer saw. Fix How to mend wrong_answer.",
        "1 flaky shaky wrong_answer, failed 1 of 4 evaluations",
        "1 removed dropped",
        "Waivers 1 expired, 1 about to expire, 1 no longer needed, 1 in use",
    ]:
        assert words in top
    assert page.ids.index("task-broke") < page.ids.index("task-old")
    assert "by ann, approved by bo" in page.text
    assert {link.removeprefix("#") for link in page.links} <= set(page.ids)


def test_no_change_is_said_and_no_baseline_is_not_mentioned():
    same = gate(passing(), differences=Differences("main", 1))
    assert "baseline main: no change; 1 task compared" in summary_lines(same, None)
    assert "No change." in Page(same).text
    for text in (Page(gate(passing())).text, "\n".join(summary_lines(gate(passing()), None))):
        assert not re.search("the baseline|compared|waivers|report-only", text, re.IGNORECASE)


def test_a_tolerated_finding_says_why():
    task = tolerated("old", "Waived until June.")
    assert re.search("tolerated: +Waived until June.", describe_task(task))
    assert "Tolerated Waived until June." in Page(gate(task)).text


def test_report_only_is_said_beside_the_verdict():
    result = gate(warned(), report_only=True)
    last = summary_lines(result, None, strict=True)[-1]
    assert last.endswith("1 task); report-only: the verdict does not set the exit status")
    assert "Report-only." in Page(result).text


@pytest.mark.parametrize("task_id", ["refund-07", "it's a $HOME; <b> & co"])
def test_the_waive_command_survives_a_shell(task_id):
    assert waive_commands(gate(decorative(task_id))) == [
        ["chp", "waive", task_id, "decorative_reasoning", "--reason=...", "--approver=..."]
    ]


def test_the_waive_command_names_the_config_of_the_run():
    task = decorative()
    task.rerun = "pytest --chp-eval '--chp-config=my evals/chp.yaml' goldens.yaml::refund-07"
    assert waive_commands(gate(task))[0][-1] == "--config=my evals/chp.yaml"


def test_an_id_cannot_pass_for_an_option():
    assert waive_commands(gate(decorative("-1")))[0][-3:] == ["--", "-1", "decorative_reasoning"]


def test_a_waiver_is_offered_only_for_what_blocks():
    assert [command[2] for command in waive_commands(regressed())] == ["broke"]
    assert waive_commands(gate(warned(), passing(findings=[finding("expired_waiver")]))) == []
