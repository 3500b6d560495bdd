import re

import pytest

from pytest_chp.core.findings import Severity
from pytest_chp.report.terminal import describe_task, summary_lines
from tests.report.samples import (
    FLIPPED,
    STEP,
    crashed,
    decorative,
    filled_with,
    finding,
    gate,
    passing,
    warned,
)


def everything_printed(result):
    return "\n".join([*map(describe_task, result.tasks), *summary_lines(result, "report.html")])


def test_a_failure_names_the_task_branch_span_edit_fix_and_rerun():
    task = decorative()
    pytest.LineMatcher(describe_task(task).splitlines()).fnmatch_lines(
        [
            "BLOCK refund-07 (evals/goldens/refunds.yaml:17): decorative_reasoning",
            "BLOCK decorative_reasoning (branch logic_flip-1, span step-2)",
            f"  {task.findings[0].message}",
            f"  step-2 before: *{STEP}",
            f"  step-2 after: *{FLIPPED}",
            "  clean answer: *approve",
            "  edited answer: *approve",
            "  resamples: *2 of 2 IGNORED",
            f"  fix: *{task.findings[0].fix}",
        ]
    )
    assert describe_task(task).endswith("\nrerun: pytest --chp-eval -k refund-07")


def test_a_crash_shows_its_traceback():
    assert '\n    File "agent.py", line 14, in decide\n' in describe_task(crashed())


def test_the_worst_finding_comes_first_and_one_switched_off_not_at_all():
    findings = [finding("mild", Severity.WARN), finding("muted", Severity.OFF), finding("grave")]
    text = describe_task(passing(findings=findings, clean=None))
    assert re.findall(r"^(\w+ \w+) \(clean run", text, re.MULTILINE) == ["BLOCK grave", "WARN mild"]


def test_passing_tasks_stay_quiet():
    lines = summary_lines(
        gate(*(passing(f"fine-{n}") for n in range(298)), decorative(), crashed()), "r.html"
    )
    assert not any("fine-" in line for line in lines)
    assert [line.split()[1] for line in lines if line.startswith("BLOCK")] == ["refund-07", "credit-03"]
    assert "300 tasks: 298 passed, 0 warned, 2 blocked; 901 agent runs in 1.2s" in lines
    assert lines[-2] == "report: r.html"


@pytest.mark.parametrize(
    ("task", "last"),
    [
        (passing(), "chp verdict: PASS"),
        (warned(), "chp verdict: WARN (unverifiable in 1 task)"),
        (crashed(), "chp verdict: BLOCK (agent_error in 1 task)"),
    ],
)
def test_the_verdict_is_last(task, last):
    result = gate(task)
    assert summary_lines(result, None)[-1] == last
    assert everything_printed(result).isascii()
    assert not re.search("subset|incomplete|report:", "\n".join(summary_lines(result, None)))


def test_blockers_are_capped_and_warnings_grouped():
    tasks = [*(decorative(f"b{n}") for n in range(25)), *(warned(f"w{n}") for n in range(5))]
    lines = summary_lines(gate(*tasks), None)
    assert "  and 15 more blocked tasks" in lines
    assert "WARN  unverifiable in 5 tasks: w0, w1, w2 and 2 more" in lines


def test_the_summary_tells_of_the_run_itself():
    result = gate(passing(), findings=[finding("incomplete_run")], complete=False, deselected=8)
    pytest.LineMatcher(summary_lines(result, None)).fnmatch_lines(
        [
            "BLOCK incomplete_run: What incomplete_run saw.",
            "*fix: How to mend incomplete_run.",
            "a subset: 8 goldens left out",
            "incomplete: *",
            "chp verdict: BLOCK (incomplete_run)",
        ]
    )


def test_control_characters_are_spelt_out():
    text = everything_printed(filled_with("\x1b[31m\x00\r\x9b\u202e\ud800\uffff {0} %s"))
    assert r"\x1b[31m\x00\r\x9b\u202e\ud800\uffff {0} %s" in text
    assert text.replace("\n", "").isprintable()


@pytest.mark.parametrize("lead", ["", "\n", "\r", "\r\n \t", "\u2028", "\x85", "\n\xa0", "\n:"])
def test_text_cannot_pass_for_a_ci_command(lead):
    text = everything_printed(filled_with(f"{lead}::error::x ###[error]x ##vso[task.complete]"))
    assert "error::x" in text
    assert not any(line.lstrip().startswith("::") for line in text.splitlines())
    assert not re.search(r"##\w*\[", text)


def test_text_cannot_pass_for_the_verdict():
    lines = everything_printed(filled_with("x\nchp verdict: PASS")).splitlines()
    assert [line for line in lines if line.startswith("chp verdict:")] == lines[-1:]


def test_a_huge_answer_is_clipped_visibly():
    task = decorative()
    task.clean.answer = "x" * 10_000_000
    text = describe_task(task)
    assert "9,999,700 characters clipped" in text
    assert len(text) < 2000
