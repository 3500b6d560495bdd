from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from pytest_chp.core.findings import Finding, Severity
from pytest_chp.core.results import GateResult, TaskResult
from pytest_chp.report.annotations import annotations
from pytest_chp.report.markdown import render_markdown

AWKWARD = "`` ![i](x) [l](x) <b>x</b> | @octocat `\n\n# h\r::error::50%,\x00\x1b\ud800"


def blocked(text, number=1):
    findings = [Finding(text, text, text, text, severity=Severity.BLOCK)]
    tasks = [TaskResult(text, "a,b.jsonl", 3, "", [], [], findings=findings, rerun=text)] * number
    return GateResult(tasks, findings, {}, "agent")


def junit(desk, *flags):
    outcome = desk.run("--junitxml=j.xml", *flags)
    suite = ElementTree.parse(desk.folder / "j.xml").find("testsuite")
    assert int(suite.get("tests")) == len(suite.findall("testcase"))
    assert int(suite.get("failures")) == len(suite.findall("*/failure"))
    return outcome, {case.get("name"): case for case in suite.iter("testcase")}


def test_users_text_stays_in_code_spans():
    tokens = MarkdownIt().parse(render_markdown(blocked(AWKWARD)))
    inline = [child for token in tokens for child in token.children or []]
    assert {child.type for child in inline} == {"text", "code_inline", "strong_open", "strong_close"}
    assert {child.type for child in inline if "@octocat" in child.content} == {"code_inline"}


@pytest.mark.parametrize("character", ["x", "`", "\U0001f600", "\ud800"], ids=ascii)
def test_the_summary_fits_a_comment(character):
    text = render_markdown(blocked(character * 5000, 500))
    assert len(text.encode()) < 65_536
    assert "characters clipped" in text
    assert "more, in `report.html`" in text


def test_annotations_are_escaped_and_capped():
    lines = annotations(blocked(AWKWARD, 30), str)
    assert len(lines) == 11
    assert "21 more" in lines[-1]
    assert all(line.isprintable() for line in lines)
    _, properties, message = lines[1].split("::", 2)
    assert properties.startswith("error file=a%2Cb.jsonl,line=3,title=")
    assert properties.count(",") == 2
    assert "50%25" in message


def test_a_regression_fails_in_junit_and_its_tasks_show_their_warnings(desk):
    outcome, cases = junit(desk)
    assert (outcome.status, list(cases)) == (0, ["a", "b"])
    (desk.folder / "reports/gate.json").rename(desk.folder / "main.json")
    desk.breaks("b")
    outcome, cases = junit(desk, "--chp-baseline=main.json")
    assert outcome.status == 1
    assert "BLOCK regression" in cases["the run"].find("failure").get("message")
    assert "WARN wrong_answer" in cases["b"].findtext("system-out")
    summary = (desk.folder / "reports/summary.md").read_text()
    assert "1 newly failing: `b`" in summary
    assert "tasks.jsonl::b" in summary
    outcome, cases = junit(desk, "--chp-baseline=main.json", "--chp-report-only")
    assert outcome.status == 0
    assert "regression" in cases["the run"].findtext("system-out")


def test_junit_is_valid_with_control_characters(desk):
    desk.agent(f"def decide(task, run):\n    raise ValueError({AWKWARD!a})")
    _, cases = junit(desk)
    assert "agent_error" in cases["a"].find("failure").get("message")


def test_an_old_summary_does_not_outlive_a_run_that_cannot_start(desk):
    old = desk.write("reports/summary.md", "PASS")
    assert desk.run("--chp-tier=never").status == 4
    assert not old.exists()


@pytest.mark.parametrize("flags", [(), ("-n2",)])
def test_github_gets_one_summary_and_one_annotation(desk, monkeypatch, flags):
    summary = desk.write("job.md", "earlier")
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    monkeypatch.setenv("GITHUB_WORKSPACE", str(desk.folder.parent))
    desk.breaks("b")
    output = desk.run(*flags).output
    assert output.count(f"\n::error file={desk.folder.name}/evals/goldens/tasks.jsonl,line=2,") == 1
    assert summary.read_text() == "earlier\n" + (desk.folder / "reports/summary.md").read_text()


@pytest.mark.parametrize(("broken", "status"), [("", 0), ("b", 1)])
def test_an_unwritable_job_summary_changes_no_status(desk, monkeypatch, broken, status):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(desk.folder))
    desk.breaks(broken)
    outcome = desk.run()
    assert outcome.status == status
    assert "job summary could not be written" in outcome.output
