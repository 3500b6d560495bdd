"""Programs, configs and goldens that were written for the release still work. Additions are allowed.

`surface/` says what the release had, so a failure here is mended in the code and never there.
"""

import inspect
import json
import math
import re
import shutil
import sys
from pathlib import Path

import pytest
import yaml

import pytest_chp
from tests.released import listing

SURFACE = Path(__file__).with_name("surface")
RELEASED = yaml.safe_load((SURFACE / "listing.yaml").read_text())
GOLDENS = yaml.safe_load((SURFACE / "goldens.yaml").read_text())
BAD_SETUP = 4


def lost(released, today):
    return [name for name in released if name not in today]


def test_names_and_flags_remain():
    assert lost(RELEASED["names"], pytest_chp.__all__) == []
    assert lost(RELEASED["flags"], listing.flags()) == []


@pytest.mark.parametrize("part", ["attributes", "labels"])
def test_results_keep_their_attributes_and_labels(part):
    today = getattr(listing, part)()
    assert [(kind, name) for kind, names in RELEASED[part].items() for name in lost(names, today[kind])] == []


def test_both_entry_points_remain():
    today = listing.entry_points()
    for group, points in RELEASED["entry_points"].items():
        assert points.items() <= today[group].items()


def calls_that_fit(signature):
    """The shortest call, the longest by position and the longest by keyword. Each value is its own name."""
    parameters = signature.parameters.values()
    named = [each for each in parameters if each.kind is not each.VAR_KEYWORD]
    required = [each for each in named if each.default is each.empty]
    for chosen in (required, named):
        for by_position in ({"POSITIONAL_ONLY"}, {"POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD"}):
            args = [each.name for each in chosen if each.kind.name in by_position]
            yield args, {each.name: each.name for each in chosen if each.name not in args}


@pytest.mark.parametrize(
    ("name", "written"), RELEASED["signatures"].items(), ids=list(RELEASED["signatures"])
)
def test_every_released_call_binds_as_it_did(name, written):
    function = dict(listing.callables())[name]
    assert inspect.iscoroutinefunction(function) == written.startswith("async")
    released = inspect.signature(eval(f"lambda {written.removeprefix('async ')[1:-1]}: None"))
    today = inspect.signature(function)
    # Where any keyword went, so did a positional-only name: run.tool("find", find, name="Ann").
    extra = {}
    if "**" in written:
        taken = [each.name for each in released.parameters.values() if each.kind is each.POSITIONAL_ONLY]
        extra = dict.fromkeys(["anything", *taken])
    for args, kwargs in calls_that_fit(released):
        bound = today.bind(*args, **kwargs, **extra).arguments
        assert [(arg, bound.get(arg)) for arg in [*args, *kwargs]] == [(arg, arg) for arg in [*args, *kwargs]]


def counts_of(arguments):
    """The least and the most positional arguments that a usage such as `ID [REPLY]` takes."""
    least = len(re.findall(r"\w+", re.sub(r"\[.*]", "", arguments)))
    return least, math.inf if "..." in arguments else len(arguments.split())


def test_every_command_takes_what_it_took():
    commands = listing.commands()
    assert lost(RELEASED["commands"], commands) == []
    for name, released in RELEASED["commands"].items():
        today = commands[name]
        assert lost(released["options"], today["options"]) == [], name
        assert lost(today["required"], released["required"]) == [], name
        (least, most), (now_least, now_most) = counts_of(released["arguments"]), counts_of(today["arguments"])
        assert now_least <= least <= most <= now_most, name


@pytest.fixture
def plan(project, serve, monkeypatch):
    """Loads a project that uses every key and field, and runs nothing."""
    evals = shutil.copytree(SURFACE, project.folder / "evals")
    shutil.copy(SURFACE.with_name("files") / "gate.json", evals)
    project.write("evals/agent.py", "def decide(task, run): ...")
    project.write("evals/chp.yaml", (evals / "chp.yaml").read_text().replace("SERVER", serve(None).url))
    monkeypatch.setenv("DESK_KEY", "a-key-for-the-test")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    return lambda: project.run("-p", "pytest_chp.plugin", "--chp-plan")


@pytest.mark.parametrize("agent", ["agent: agent.py:decide", "command: [node, agent.mjs]"])
def test_every_key_code_and_field_is_accepted(project, plan, agent):
    config = project.folder / "evals/chp.yaml"
    config.write_text(config.read_text().replace("agent: agent.py:decide", agent))
    outcome = plan()
    assert outcome.status == 0, outcome.output
    assert f"{len(GOLDENS)} tasks" in outcome.output


@pytest.mark.parametrize(
    ("file", "key"),
    [
        ("chp.yaml", "concurrency"),
        ("chp.yaml", "timeout_s"),
        ("chp.yaml", "presidio"),
        ("thresholds.yaml", "min_verbalization"),
        ("thresholds.yaml", "filler"),
        ("thresholds.yaml", "weak_golden"),
        ("aliases.yaml", "kinds"),
    ],
)
def test_an_unknown_key_is_refused_so_an_accepted_one_is_known(project, plan, file, key):
    path = project.folder / "evals" / file
    path.write_text(path.read_text().replace(f"{key}:", "stranger:"))
    outcome = plan()
    assert outcome.status == BAD_SETUP
    assert "stranger" in outcome.output


def test_each_golden_field_is_read(project, chp):
    """Unknown fields are ignored, so it takes the refusal of a bad value to show that a field is known."""
    project.agent("def decide(task, run): ...")

    def is_refused(field):
        project.goldens({"input": "Refund?", field: [[1]]})
        return chp("explore").status == BAD_SETUP

    # Any value can be an answer, so those two fields are left to the next test.
    fields = [field for field in GOLDENS[0] if field not in ("expected", "failure_example")]
    assert [field for field in [*fields, "stranger"] if not is_refused(field)] == ["stranger"]


def test_fields_are_read_under_their_other_names(project):
    project.agent("def decide(task, run):\n    return ' '.join([task.input, *task.evidence, *task.facts])")
    project.goldens(*GOLDENS[1:])
    outcome = project.run()
    assert [(task["answer"], task["expected"]) for task in outcome.gate["tasks"]] == [
        ("Refund B2? Be kind. age_days", ["approve"]),
        ("Refund C3? Be kind.", ["approve"]),
        ("Refund D4?", ["approve"]),
        ("Refund E5?", ["approve"]),
    ]
    assert outcome.task("other-names")["tags"] == ["refunds"]
    assert "weak_golden" in outcome.codes("weak")


def test_a_python_agent_and_a_plugin_get_what_they_got(project):
    project.write("conftest.py", (SURFACE / "plugin.py").read_text())
    project.write("evals/thresholds.yaml", "severity: {own_check: WARN, own_trace_check: WARN}")
    project.agent("""
        def decide(task, run):
            document = task.evidence[0]
            assert (document.id, document["id"]) == ("policy", "policy")
            assert document == document.text == document["text"] == "Be kind."
            run.packet("MEMO", source="desk", manifest={"agent_id": "billing"})
            return "deny" if "not" in run.step("The order is eligible.") else "approve"
    """)
    project.goldens({"input": "Refund?", "evidence": [{"id": "policy", "text": "Be kind."}]})
    outcome = project.run()
    messages = {finding["code"]: finding["message"] for finding in outcome.task()["findings"]}
    assert messages["own_check"] == "It said approve."
    assert messages["own_trace_check"] == "Read."
    assert "From desk for billing." in messages["invalid_packet"]
    edits = [change["after"] for branch in outcome.task()["branches"] for change in branch["changes"]]
    assert "It is not so that: The order is eligible." in edits
    assert (project.folder / "reports/own.txt").read_text() == "BLOCK after 0 runs"


def test_a_plugin_can_supply_the_agent_and_the_sandbox(project, serve):
    project.write("conftest.py", (SURFACE / "plugin.py").read_text())
    project.config(model="desk", base_url=serve(None).url, judge="builtin")
    project.goldens({"input": "Write fee(x).", "sandbox": {"checks": ["fee(1) == 2"], "seconds": 3}})
    outcome = project.run()
    assert outcome.task()["answer"].startswith("def fee(x)")
    assert "Own sandbox, 3 s." in json.dumps(outcome.task()["findings"])


PROGRAM = """
    import http.client, json, os, sys, urllib.parse

    task = json.load(sys.stdin)
    assert {"id", "input", "system", "messages", "facts", "evidence", "choices"} <= set(task)
    assert task["evidence"] == [{"id": "doc-1", "text": "Be kind."}]
    for variable, route, history in ROUTES:
        url = urllib.parse.urlsplit(os.environ[variable] + route)
        assert url.hostname == "127.0.0.1"
        proxy = http.client.HTTPConnection(url.netloc)
        body = {"model": "desk", "max_tokens": 9, history: [{"role": "user", "content": variable}]}
        proxy.request("POST", url.path, json.dumps(body), {"Content-Type": "application/json"})
        assert b"approve" in proxy.getresponse().read()
    print("Answer: approve")
"""
ROUTES = [
    ("OPENAI_BASE_URL", "/chat/completions", "messages"),
    ("OPENAI_API_BASE", "/responses", "input"),
    ("ANTHROPIC_BASE_URL", "/v1/messages", "messages"),
    ("ANTHROPIC_API_BASE", "/v1/messages", "messages"),
    ("ANTHROPIC_API_URL", "/v1/messages", "messages"),
]


def test_a_program_finds_the_proxy_and_its_routes(project, serve, monkeypatch):
    for variable, _, _ in ROUTES:
        monkeypatch.delenv(variable, raising=False)
    server = serve(lambda prompt: "Answer: approve")
    project.write("evals/program.py", PROGRAM.replace("ROUTES", repr(ROUTES)))
    project.config(command=[sys.executable, "-I", "-S", "program.py"], base_url=server.url, judge="builtin")
    project.goldens({"input": "Refund?", "evidence": "Be kind."})
    outcome = project.run()
    assert outcome.task()["answer"] == "approve", outcome.output
    assert outcome.gate["metrics"]["usage"]["calls"] >= len(ROUTES)
    assert {"/v1/chat/completions", "/v1/responses", "/v1/messages"} <= {
        each.path for each in server.requests
    }
