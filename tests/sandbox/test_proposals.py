import json
import re
import sys
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from pytest_chp.core.code_answers import code_in
from pytest_chp.core.traces import ToolCall, Trace
from tests.support.docs import write_examples

MEAN = "def mean(xs):\n    if not xs:\n        raise ValueError('empty')\n    return sum(xs) / len(xs)\n"
FRAGILE = "def mean(xs):\n    return sum(xs) / len(xs)\n"
GOLDEN = {"id": "a", "input": "Write ok(age).", "sandbox": ["ok(17) == False", "ok(40) == True"]}
WRITER = """
def decide(task, run):
    rule = run.step("An age of 40 is above the limit of 18, so it is allowed.")
    sign = ">" if {follows} and "above" not in rule and "over" not in rule or "not" in rule else "<"
    name = "v" + str(len(rule)) if {follows} else "v"
    sign = sign if {follows} else "<"
    return f"Here:\\n```python\\ndef ok({{name}}):\\n    return {limit} {{sign}} {{name}}\\n```"
"""


@pytest.mark.parametrize(
    "trace",
    [
        Trace(answer=MEAN),
        Trace(answer=f"So:\n```python\n{MEAN}```\nUse it:\n```\nmean([1])\n```"),
        Trace([ToolCall("tool-1", "write", {"path": "m.py", "text": MEAN}, action=True)]),
    ],
)
def test_code_is_found(trace):
    assert code_in(trace) == MEAN


@pytest.mark.parametrize(
    ("follows", "limit", "codes"),
    [(True, 18, []), (False, 18, ["decorative_reasoning"]), (True, 10, ["sandbox_failure"])],
)
def test_code_is_judged_by_what_it_does(project, follows, limit, codes):
    project.goldens({**GOLDEN, "evidence": "An age of 40 is above the limit of 18, so it is allowed."})
    project.agent(WRITER.format(follows=follows, limit=limit))
    assert project.run().codes() == codes


def test_a_chat_model_answers_in_a_fence(project, serve):
    code = "import math\n\n\ndef ok(age):\n    limit = 18\n\n    return math.floor(age) > limit"
    server = serve(lambda prompt: f"The limit is 18.\nAnswer:\n```python\n{code}\n```")
    project.goldens(GOLDEN)
    outcome = project.run("--chp-model", "m", "--chp-base-url", server.url)
    assert outcome.task()["answer"] == code
    assert "sandbox_failure" not in outcome.codes()


def test_the_example_names_the_failing_check_at_its_span(project):
    write_examples("docs/sandbox.md#code", project.folder)
    project.agent(f"def decide(task, run): return {FRAGILE!r}")
    (finding,) = [f for f in project.run().task()["findings"] if f["code"] == "sandbox_failure"]
    assert finding["span_id"] == "evidence-1"
    assert "mean([]) raises ValueError" in finding["message"]


def test_without_a_sandbox_nothing_runs(project, monkeypatch):
    project.goldens(GOLDEN)
    code = f"open({str(project.folder / 'ran')!r}, 'w')\n{MEAN}"
    project.agent(f"def decide(task, run): return {code!r}")
    monkeypatch.setenv("PATH", "")
    outcome = project.run()
    assert "check_error" in outcome.codes()
    assert "install bubblewrap" in str(outcome.task())
    assert not (project.folder / "ran").exists()


@pytest.mark.parametrize(
    ("code", "check", "status", "said"),
    [
        (MEAN, "mean([1, 3]) == 2", 0, "passed"),
        (MEAN, "mean([max([1, 3])]) == 3", 0, "passed"),
        (MEAN + "eval('1')", "mean([1, 3]) == 2", 0, "line 5: eval"),
        (FRAGILE, "mean([1, 3]) == 2", 1, "mean([]) crashed with ZeroDivisionError"),
        ("def mean(:", "mean([1, 3]) == 2", 1, "not valid Python: line 1"),
        (MEAN, "mean([1, 3])", 4, "must be a check"),
    ],
)
def test_files(project, chp, code, check, status, said):
    outcome = chp("sandbox", "check", project.write("mean.py", code), "--check", check)
    assert (outcome.status, said in outcome.output) == (status, True), outcome.output


def test_superserve_through_the_hook_with_a_fake_sdk(project, chp, monkeypatch):
    machine = Mock()
    stdout = '{}\n{"value": "None"}\n{"value": "7"}\n'
    machine.commands.run.return_value = SimpleNamespace(
        stdout=stdout, stderr="", exit_code=0, truncated=False
    )
    create = Mock(return_value=machine)
    errors = {"SandboxError": OSError, "SandboxTimeoutError": TimeoutError}
    sdk = SimpleNamespace(Sandbox=SimpleNamespace(create=create), NetworkConfig=dict, **errors)
    monkeypatch.setitem(sys.modules, "superserve", sdk)
    hook = "from pytest_chp.sandbox.superserve import superserve\ndef chp_sandbox(): return superserve"
    project.write("conftest.py", hook)
    outcome = chp("sandbox", "check", project.write("mean.py", MEAN), "--check", "mean([1]) == 31415")
    assert "it gave 7" in outcome.output
    assert create.call_args.kwargs["network"] == {"deny_out": ["0.0.0.0/0"]}
    assert create.call_args.kwargs["from_template"] == "superserve/python-3.11"
    assert create.call_args.kwargs["auto_delete_seconds"] > 0
    assert "31415" not in machine.files.write.call_args.args[1]
    machine.kill.assert_called_once()
    job = {"answer": MEAN, "sandbox": {"checks": ["mean([1]) == 1"], "hosts": ["localhost"]}}
    outcome = chp("sandbox", "batch", project.write("batch.jsonl", json.dumps(job)))
    assert (outcome.status, "cannot open `hosts`" in outcome.output, create.call_count) == (4, True, 1)


def test_a_run_with_no_sandbox_golden_leaves_the_sandbox_unimported(project, monkeypatch):
    project.load_only_our_plugins(monkeypatch)
    project.goldens({"input": "Say yes.", "expected": "yes"})
    project.agent("def decide(task, run): return 'yes'")
    project.write("conftest.py", "import atexit, sys\natexit.register(lambda: print(*sys.modules))")
    imported = re.findall(r"pytest_chp\.sandbox\.(\w+)", project.run(subprocess=True).output)
    assert sorted(imported) == ["backend", "check"]
