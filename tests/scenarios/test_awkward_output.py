import html
import re
from xml.etree import ElementTree

import pytest

from tests.support.brains import faithful, refund_golden
from tests.support.refunds import golden

ECHOES = """
def decide(task, run):
    if task.id.startswith("error"):
        raise ValueError(task.input)
    return task.input
"""


def test_a_legacy_console_survives_any_answer(project, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    project.agent(ECHOES)
    project.goldens(golden("a", input="拒否 🙂"), golden("error", input="拒否 🙂"))
    outcome = project.run(subprocess=True)
    assert (outcome.status, outcome.task("a")["answer"]) == (1, "拒否 🙂")
    assert "chp verdict: BLOCK" in outcome.output
    assert outcome.output.isascii()
    assert "拒否 🙂" in outcome.html


@pytest.mark.parametrize("text", ["""<script src="x.js">'a<b'</script>""", "{{x}} {0} %s {"])
def test_markup_and_placeholders_stay_text(project, text):
    project.agent(ECHOES)
    project.goldens(golden(text, input=text), golden(f"error {text}", input=text))
    outcome = project.run()
    assert outcome.task(text)["answer"] == text
    assert text in outcome.task(f"error {text}")["findings"][0]["message"]
    assert text in outcome.output
    assert text in html.unescape(outcome.html)
    assert "a<b" not in outcome.html
    assert not re.search(r"""<[^<>]*\b(?:src=|href=["'](?!#|data:))|@import|url\((?!#)""", outcome.html)


def test_placeholders_reach_the_model_unchanged(project, serve):
    server, text = serve(faithful), "{{x}} {0} %s {"
    project.goldens(refund_golden(45, input=text, system=text, evidence=[text]))
    project.config(model="m", base_url=server.url)
    project.run()
    assert sum(message["content"].count(text) for message in server.requests[0].body["messages"]) == 3


def test_checks_read_a_huge_answer_to_its_end_and_reports_clip_it(project):
    project.agent(r"""
        def decide(task, run):
            return "Let me think. " * 20_000 + f"\nAnswer: {task.id}"
    """)
    project.goldens(golden("approve"), golden("deny"))
    outcome = project.run()
    assert ["wrong_answer" in outcome.codes(id) for id in ("approve", "deny")] == [False, True]
    assert max(map(len, (outcome.html, outcome.output, str(outcome.gate)))) < 150_000
    assert re.search(r"[\d,]{7} (?:more )?characters", outcome.html)


def test_the_verdict_outlives_a_report_that_cannot_be_drawn(project):
    project.write("conftest.py", "def chp_reports(): raise MemoryError")
    project.goldens(golden("a", "decorative"))
    outcome = project.run()
    assert (outcome.status, outcome.codes()) == (1, ["decorative_reasoning"])
    assert "chp verdict: BLOCK" in outcome.output


def test_junit_tells_every_kind_of_result_apart(project, wrap):
    wrap(r"""
def decide(task, run):
    assert task.id != "error", "no stock"
    return "deny\x00\x1b" if task.id == "control" else honest(task, run)
""")
    project.goldens(
        golden("pass"),
        golden("warn", "silent"),
        golden("block", "decorative"),
        *map(golden, ["error", "control"]),
    )
    project.write("evals/thresholds.yaml", "min_verified_share: 0")  # A finding of the run gets a case too.
    project.run("--junitxml=junit.xml")
    cases = list(ElementTree.parse(project.folder / "junit.xml").iter("testcase"))
    assert [case.get("name") for case in cases] == ["pass", "warn", "block", "error", "control"]
    passed, warned, *failed = (case.findtext("failure") for case in cases)
    assert passed is warned is None
    for text, reason in zip(failed, ("decorative_reasoning", "no stock", "wrong_answer"), strict=True):
        assert reason in text


def test_a_slow_check_of_one_task_times_out_no_other(project, wrap):
    """As the audit of a huge answer would, the check holds up the runner for longer than the timeout."""
    wrap(
        """
import time

def decide(task, run):
    while task.id == "waiting" and not os.path.exists("checked"):
        time.sleep(0.01)
    return honest(task, run)
""",
        budgets={"timeout_s": 2},
    )
    project.write(
        "conftest.py",
        """
        import pathlib, time

        async def slow(case):
            if case.golden.task.id == "huge":
                time.sleep(2.1)
                pathlib.Path("checked").touch()
            return []

        def chp_checks():
            return [slow]
        """,
    )
    project.goldens(golden("huge"), golden("waiting"))
    assert project.run().codes("waiting") == []
