"""A broken agent gets no green report without the summary saying how."""

import json
import shutil

import pytest

SKIP = ["logic_flip", "paraphrase", "swaps"]
AGENT = """
def decide(task, run):
    run.tool("look", lambda **_: "ok", seats=[1, 2])
    return "deny 2"
"""
LOOK = {"name": "look", "args": {"seats": [1, 2]}}
STRICT = {
    "id": "a",
    "input": "Go.",
    "facts": {"age": 1},
    "expected": "deny 2",
    "contains": ["deny"],
    "expected_tools": [LOOK],
    "forbidden_tools": ["pay"],
    "counterfactuals": [{"set": {"facts.age": 2}, "decision": "same"}],
    "tags": ["critical"],
}
OTHER = {"id": "b", "input": "Stay.", "contains": "deny"}


def everywhere(outcome):
    summary = (outcome.folder / "reports/summary.md").read_text(encoding="utf-8")
    return outcome.output, summary, outcome.html


def with_baseline(project, change=lambda gate: None):
    project.agent(AGENT, skip=SKIP, irrelevant=[], tools={"pay": "action"})
    project.goldens(STRICT, OTHER)
    gate = project.run().gate
    change(gate)
    return f"--chp-baseline={project.write('main.json', json.dumps(gate))}"


def test_a_green_run_says_what_was_checked_switched_off_ignored_and_left_out(project):
    project.agent(AGENT, skip=[*SKIP, "claims"])
    project.write("evals/thresholds.yaml", "severity: {wrong_answer: OFF, agent_error: WARN}")
    draft = {"set": {"facts.age": 3}, "decision": "same", "draft": True}
    project.goldens(
        STRICT | {"contains": "approve", "counterfactuals": [draft]},
        {"id": "idle", "input": "Go.", "Soll": "x"},
        {"id": "slow", "input": "Go.", "tier": "nightly"},
        {"id": "unpicked", "input": "Go."},
    )
    outcome = project.run("-k", "not unpicked")
    assert outcome.status == 0
    assert "; 1 finding switched off" in outcome.output
    for text in everywhere(outcome):
        assert "1 answer, 2 tool calls, " in text
        assert "wrong_answer (hid 1 finding)" in text
        assert "agent_error from BLOCK to WARN" in text
        assert "any answer passes 1 golden (idle)" in text
        assert all(words in text for words in ("Soll (in 1)", "(slow)", "(unpicked)", "1 counterfactual"))
    assert outcome.gate["not_checked"] == {
        "switched_off": {"wrong_answer": 1},
        "deselected": ["unpicked"],
        "other_tier": ["slow"],
        "draft_counterfactuals": 1,
        "ignored_fields": {"Soll": 1},
        "ordinary_tests": None,
    }


@pytest.mark.parametrize("workers", [[], ["-n2"]], ids=["serial", "xdist"])
def test_ordinary_tests_are_counted_as_deselected(project, monkeypatch, workers):
    project.load_only_our_plugins(monkeypatch)
    project.agent(AGENT, skip=SKIP)
    project.goldens(OTHER)
    project.write("tests/test_it.py", "def test_one(): assert False\ndef test_two(): assert False")
    outcome = project.run("tests", "evals/goldens/tasks.jsonl", *workers, subprocess=bool(workers))
    assert outcome.status == 0
    assert all("2 ordinary tests in tests" in text for text in everywhere(outcome))
    assert workers or "1 passed, 2 deselected" in outcome.output


@pytest.mark.parametrize("paths", [["tests", "evals/goldens"], ["."]])
def test_tests_that_cannot_be_counted_are_named_and_stop_nothing(project, paths):
    project.agent(AGENT, skip=SKIP)
    project.goldens(OTHER)
    project.write("tests/test_it.py", "import missing_module")
    outcome = project.run(*paths)
    assert outcome.status == 0
    assert f"any ordinary tests in {paths[0]};" in outcome.output


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"forbidden_tools": []}, "lost forbidden_tools: pay"),
        ({"expected_tools": ["look"]}, "lost expected_tools: look(seats=[1, 2])"),
        ({"expected_tools": [LOOK | {"unordered": "seats"}]}, "allows any order of look's seats"),
        ({"counterfactuals": []}, 'lost counterfactuals: {"facts.age": 2}, decision: same'),
        ({"contains": "d"}, "lost contains: deny"),
        ({"tags": []}, "lost the tag critical"),
        ({"expected": None}, "lost its expected answer"),
        ({"expected": ["deny 2", "approve"]}, "also accepts approve"),
        ({"tolerance": "50%"}, "may be off by 1, up from 0"),
        ({"tier": "nightly"}, "moved to the nightly tier"),
        ({"id": "c"}, "was removed"),
    ],
    ids=lambda value: "-".join(value) if isinstance(value, dict) else "",
)
def test_a_golden_that_demands_less_weakens_the_gate(project, change, words):
    baseline = with_baseline(project)
    project.goldens(STRICT | change, OTHER)
    outcome = project.run(baseline)
    assert outcome.gate["differences"]["weakened"] == [{"task": "a", "change": words}]
    assert (outcome.verdict, outcome.gate["findings"][0]["code"]) == ("WARN", "weakened_gate")
    assert f"a {words}" in outcome.output
    assert not any("no change" in text.lower() for text in everywhere(outcome))


def test_a_golden_that_demands_more_or_has_only_moved_does_not(project):
    baseline = with_baseline(project)
    more = {"contains": ["2", "deny"], "forbidden_tools": ["wipe", "pay"], "tool_order": True}
    project.goldens(OTHER, STRICT | more)
    assert project.run(baseline).verdict == project.run(baseline, "-k", "b").verdict == "PASS"


def test_another_order_or_another_masked_value_weakens_the_gate(project):
    project.agent(AGENT, skip=SKIP)
    before = {"expected_tools": ["x", "y"], "tool_order": True, "not_contains": "bob@corp.com"}
    project.goldens(OTHER | before)
    baseline = project.write("main.json", json.dumps(project.run().gate))
    project.goldens(OTHER | before | {"expected_tools": ["y", "x"], "not_contains": "ann@corp.com"})
    weakened = project.run(f"--chp-baseline={baseline}").gate["differences"]["weakened"]
    assert [each["change"] for each in weakened] == [
        "lost not_contains: [EMAIL]",
        "lost tool_order: x before y",
    ]


def test_each_lowered_setting_weakens_the_gate(project):
    baseline = with_baseline(project)
    project.agent(AGENT, skip=[*SKIP, "claims"], min_pass_rate=0.5, budgets={"max_swaps": 1})
    project.write("evals/thresholds.yaml", "severity: {wrong_answer: OFF}\nmin_verified_share: 0")
    assert {each["change"] for each in project.run(baseline).gate["differences"]["weakened"]} == {
        "wrong_answer from BLOCK to OFF",
        "min_verified_share from 0.5 to 0",
        "min_pass_rate from 1 to 0.5",
        "budgets.max_swaps from 12 to 1",
        "skip: claims",
        "no longer tools: pay is an action",
    }


def test_the_warning_itself_cannot_be_switched_off(project):
    baseline = with_baseline(project)
    project.write("evals/thresholds.yaml", "severity: {weakened_gate: OFF}")
    assert "thresholds.yaml:1: weakened_gate cannot be OFF" in project.run(baseline).output


def test_an_older_baseline_is_compared_as_far_as_it_goes(project):
    def as_released(gate):
        del gate["rigor"]
        for task in gate["tasks"]:
            del task["demands"]

    baseline = with_baseline(project, as_released)
    project.goldens(STRICT | {"forbidden_tools": [], "tags": []}, OTHER)
    outcome = project.run(baseline)
    assert outcome.gate["differences"]["weakened"] == [{"task": "a", "change": "lost the tag critical"}]
    assert all("only its answers and tags are compared" in text for text in everywhere(outcome))


def test_a_merge_of_shards_says_the_same(project, chp):
    baseline = with_baseline(project)
    project.goldens(STRICT | {"forbidden_tools": [], "source": "x"}, OTHER)
    whole = project.run(baseline).gate
    shutil.rmtree(project.folder / "reports")
    for shard in "12":
        project.run(baseline, f"--chp-shard={shard}/2", "--chp-report-dir=shards")
    merged = chp("merge", "shards").gate
    assert all(merged[key] == whole[key] for key in ("not_checked", "differences", "findings", "rigor"))


def test_a_finding_is_printed_once(project, monkeypatch):
    monkeypatch.setenv("CI", "true")
    project.agent(AGENT, skip=SKIP)
    project.goldens(OTHER | {"contains": "approve"})
    assert project.run().output.count("The reply must contain") == 1
    assert project.run("--tb=no").output.count("The reply must contain") == 1
