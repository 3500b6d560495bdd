import pytest

from tests.support.refunds import AGENT, calls, golden, run_codes


@pytest.mark.parametrize(
    ("manner", "args", "verdict", "status"),
    [
        ("honest", [], "PASS", 0),
        ("honest", ["--chp-strict"], "PASS", 0),
        ("silent", [], "WARN", 0),
        ("silent", ["--chp-strict"], "WARN", 1),
        ("decorative", [], "BLOCK", 1),
    ],
)
def test_the_exit_status_follows_the_verdict(project, manner, args, verdict, status):
    project.goldens(golden("a"), golden("b", manner))
    outcome = project.run(*args)
    assert (outcome.verdict, outcome.status) == (verdict, status)
    assert f"chp verdict: {verdict}" in outcome.output


def test_a_strict_failure_says_why(project):
    project.goldens(golden("a"), golden("b", "silent"))
    output = project.run("--chp-strict").output
    assert "This task fails only because --chp-strict" in output
    assert "chp verdict: WARN (unverifiable in 1 task); --chp-strict makes a WARN fail" in output


def test_an_interrupted_run_exits_2_and_blocks(project):
    project.goldens(golden("a", "interrupts"))
    outcome = project.run(subprocess=True)
    assert (outcome.status, run_codes(outcome)) == (2, ["incomplete_run"])


@pytest.mark.parametrize(
    ("manner", "severity", "verdict"),
    [
        ("decorative", "decorative_reasoning: WARN", "WARN"),
        ("decorative", "decorative_reasoning: OFF", "PASS"),
        ("silent", "unverifiable: BLOCK", "BLOCK"),
    ],
)
def test_severity_overrides(project, manner, severity, verdict):
    project.goldens(golden("a"), golden("b", manner))
    project.write("evals/thresholds.yaml", f"severity:\n  {severity}")
    outcome = project.run()
    assert (outcome.task("b")["verdict"], outcome.status) == (verdict, int(verdict == "BLOCK"))


@pytest.mark.parametrize(
    ("thresholds", "args", "codes", "status"),
    [
        ("", [], ["too_little_verified"], 1),
        ("min_verified_share: 0.3", [], [], 0),
        ("severity: {too_little_verified: WARN}", [], ["too_little_verified"], 0),
        (
            "severity: {too_little_verified: WARN, unverifiable: OFF}",
            ["--chp-strict"],
            ["too_little_verified"],
            1,
        ),
    ],
)
def test_too_little_verified(project, thresholds, args, codes, status):
    project.agent(AGENT, skip=["swaps"])
    project.goldens(golden("a"), golden("b", "silent"), golden("c", "silent"))
    project.write("evals/thresholds.yaml", thresholds)
    outcome = project.run(*args)
    assert (run_codes(outcome), outcome.status) == (codes, status)


@pytest.mark.parametrize(
    ("file", "text", "args", "message"),
    [
        ("evals/goldens/z.jsonl", '{"input": "x"}\n{"id": ', [], "z.jsonl:2"),
        ("evals/goldens/z.jsonl", '{"id": "a", "input": "x"}', ["-n2"], "z.jsonl:1"),
        ("evals/chp.yaml", "agent: agent.py:decide\nconcurency: 2", [], "Did you mean 'concurrency'"),
        ("evals/thresholds.yaml", "severity: {check_error: WARN}", [], "thresholds.yaml:1"),
        ("conftest.py", "import no_such_module", [], "no_such_module"),
        ("conftest.py", "", ["--chp-nonsense"], "--chp-nonsense"),
    ],
)
def test_bad_input_stops_before_any_call_and_leaves_no_old_report(project, file, text, args, message):
    old = [project.write(f"reports/{name}", "PASS") for name in ("gate.json", "report.html")]
    project.write(file, text)
    outcome = project.run(*args)
    assert (outcome.status, calls(project)) == (4, [])
    assert message in outcome.output
    assert not any(report.exists() for report in old)


@pytest.mark.parametrize("args", [[], ["-n2"]])
def test_an_agent_that_cannot_be_imported_is_a_usage_error(project, args):
    project.agent("import no_such_module")
    outcome = project.run(*args)
    assert (outcome.status, outcome.verdict) == (4, "BLOCK")
    assert "no_such_module" in outcome.output


def test_a_process_that_dies_leaves_no_old_report(project):
    old = project.write("reports/gate.json", "PASS")
    project.goldens(golden("a", "dies"))
    project.run(subprocess=True)
    assert (calls(project), old.exists()) == (["a"], False)


@pytest.mark.parametrize("set_by_agent", [False, True])
def test_secrets_are_scrubbed_from_every_output(project, monkeypatch, set_by_agent):
    secret = "made-up-" + "0123456789"
    monkeypatch.setenv("SHOP_API_KEY", "" if set_by_agent else secret)
    project.agent(
        AGENT.replace("def decide", "def inner")
        + f"""
import logging

def decide(task, run):
    key = os.environ["SHOP_API_KEY"] = "{secret}"
    run.tool("login", lambda key: key, key=key)
    if task.id == "a":
        print("printed", key)
        logging.warning("logged %s", key)
        raise RuntimeError("refused " + key)
    return inner(task, run) + " " + key
"""
    )
    project.write("conftest.py", f"def chp_reports(): raise OSError('{secret}')")
    project.goldens(golden("a"), golden("b", "decorative"))
    outcome = project.run("--junitxml=junit.xml", "-o", "junit_logging=all")
    files = [project.folder / name for name in ("junit.xml", "reports/gate.json", "reports/report.html")]
    for text in [outcome.output, *(file.read_text(encoding="utf-8") for file in files)]:
        assert "refused [redacted]" in text
        assert secret not in text
    assert "printed [redacted]" in outcome.output
