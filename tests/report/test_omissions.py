"""What was not checked is said wherever the verdict is."""

import pytest

from pytest_chp.core.results import GateResult, Grade
from pytest_chp.core.traces import Usage
from pytest_chp.gate.metrics import measure
from pytest_chp.report.markdown import render_markdown
from pytest_chp.report.terminal import summary_lines
from tests.report.lenders import set_up_desk
from tests.report.samples import gate, passing
from tests.report.test_charts import words_of

NO_STEPS = "the agent shows no reasoning steps"


def renderings(result):
    return "\n".join(summary_lines(result, None)), render_markdown(result), words_of(result)


def says_both(text):
    words = " ".join(text.lower().translate(dict.fromkeys(map(ord, "*`"))).split())
    for tag in ("<b>", "</b>", "<code>", "</code>"):
        words = words.replace(tag, "")
    return "skipped in the config: claims" in words and "not possible: logic_flip in 8 tasks" in words


@pytest.mark.parametrize("shards", [[], ["1/2", "2/2"]], ids=["whole", "merged"])
def test_a_pass_names_what_was_skipped_and_what_was_impossible(project, chp, shards):
    set_up_desk(project, "honest", skip=["claims"])
    for number, shard in enumerate(shards):
        project.run(f"--chp-shard={shard}", f"--chp-report-dir=shards/{number}")
    outcome = chp("merge", "shards") if shards else project.run()
    assert outcome.verdict == "PASS"
    markdown = (project.folder / "reports/summary.md").read_text(encoding="utf-8")
    assert all(map(says_both, [outcome.output, markdown, outcome.html]))
    assert outcome.gate["metrics"]["not_run"] == [
        {"check": "claims", "why": "skipped in the config", "tasks": 8},
        {"check": "logic_flip", "why": NO_STEPS, "tasks": 8},
    ]
    again = chp("report", "-o", "reports/report.html")
    assert all(map(says_both, [again.output, again.html]))
    assert "What the decisions rest on" in again.html


def test_ungraded_answers_and_the_judges_calls_are_shown_apart():
    tasks = [passing("a", graded=Grade.UNCLEAR, judge_usage=Usage(3), usage=Usage(7)), passing("b")]
    terminal, markdown, page = renderings(GateResult(tasks, [], measure(tasks, 2, 1), "agent"))
    for text in (terminal, markdown):
        assert "1 unclear (could not be graded)" in text
        assert "judge of doubts: 3 calls" in text.replace("`", "")
    assert "1 answer could not be proved right or wrong" in page
    assert "Judge's calls3" in page


def test_a_run_that_checked_everything_has_no_caveat():
    for text in renderings(gate(passing())):
        assert not any(words in text.lower() for words in ("skipped", "not possible", "judge"))


def test_a_reason_for_each_task_is_bounded():
    result = gate(*(passing(f"t{n}", not_run={"own": f"why {n}"}) for n in range(50)))
    assert all("42 more reasons" in text for text in renderings(result))
