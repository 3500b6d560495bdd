import json
import re
import shlex

import pytest
import yaml

from tests.support.docs import ROOT, page
from tests.support.model_server import Said

CONFIG = "--chp-config=evals/pipeline/chp.yaml"
ONE = ("-k", "investment-committee-late-return")


@pytest.fixture
def run_gate(pytester, monkeypatch):
    monkeypatch.chdir(ROOT)

    def run(*flags):
        places = f"-ocache_dir={pytester.path / 'cache'}", f"--chp-report-dir={pytester.path}"
        result = pytester.runpytest_inprocess("--chp-eval", CONFIG, "--chp-no-cache", *places, *flags)
        return result.ret, json.loads((pytester.path / "gate.json").read_text())

    return run


def with_model(model):
    agent = "--chp-agent=evals/pipeline/pipeline.py:decide_with_model"
    return agent, "--chp-model=loopback", f"--chp-base-url={model.url}"


def colleague(prompt):
    if leaning := re.search(r"Your working points to: (\w+)", prompt.text):
        return Said(f"{leaning[1].title()}.")
    return Said(f"Really, {prompt.text.splitlines()[-1]}")


def test_the_documented_command_passes_every_golden(run_gate):
    command = shlex.split(re.search(r"```sh\n(.*)", page("docs/python-agents.md#a-multi-agent-example"))[1])
    assert command == ["pytest", "--chp-eval", CONFIG]
    status, gate = run_gate()
    assert [finding for task in gate["tasks"] for finding in task["findings"]] == []
    assert (status, gate["verdict"]) == (0, "PASS")
    assert len(gate["tasks"]) >= 24
    classes = {json.loads(task["answer"])["problem"]["class"] for task in gate["tasks"]}
    assert classes == {"strategic", "analytical", "technical"}
    for task in gate["tasks"]:
        assert task["cleared"]
        assert [(packet["agent"], packet["format"]) for packet in task["packets"]] == [
            ("finance", "cmchp"),
            ("finance", "decision-evidence"),
            ("strategy", "manifest"),
            ("strategy", "consensus"),
            ("compliance", "consensus"),
        ]
        answer = json.loads(task["answer"])
        assert len(set(answer["problem"]["five_whys"])) == 5
        assert answer["decision"] in answer["problem"]["tension"]
        assert [(step["owner"], step["depends_on"]) for step in answer["workflow"]] == [
            ("finance", []),
            ("strategy", [1]),
            ("compliance", [1, 2]),
        ]


@pytest.mark.parametrize(
    ("fault", "code", "span", "agent"),
    [
        ("decorative", "decorative_reasoning", "step-12", "finance"),
        ("brittle", "brittle_reasoning", "step-12", "finance"),
        ("false_claim", "contradicted_claim", "step-35", "compliance"),
        ("bad_cmchp", "invalid_packet", "packet-1", "finance"),
        ("bad_decision_evidence", "invalid_packet", "packet-2", "finance"),
        ("bad_manifest", "invalid_packet", "packet-3", "strategy"),
        ("bad_consensus", "invalid_packet", "packet-4", "strategy"),
    ],
)
def test_a_planted_fault_blocks_at_its_span_and_names_its_agent(run_gate, fault, code, span, agent):
    status, gate = run_gate(f"--chp-agent=evals/pipeline/faulty.py:{fault}", *ONE)
    (task,) = gate["tasks"]
    blocking = [finding for finding in task["findings"] if finding["severity"] == "BLOCK"]
    assert (status, gate["verdict"]) == (1, "BLOCK")
    assert {(each["code"], each["span_id"], each["agent"]) for each in blocking} == {(code, span, agent)}
    assert all(each["message"].count(f" from {agent}") == 1 for each in blocking)
    assert not any('{"decision"' in each["message"] for each in blocking)
    assert f"| `{fault}` |" in page("docs/python-agents.md#a-multi-agent-example")


def test_a_misquote_is_contradicted_on_every_task_whatever_its_unit(run_gate):
    _, gate = run_gate("--chp-agent=evals/pipeline/faulty.py:false_claim")
    for task in gate["tasks"]:
        (false,) = (claim for claim in task["claims"] if claim["label"] == "CONTRADICTED")
        assert false["exact"]
        assert "7,777" in false["text"]
    assert sum(task["verdict"] == "BLOCK" for task in gate["tasks"]) == 24


def test_a_model_words_the_lenses_and_commits(run_gate, serve):
    model = serve(colleague)
    status, gate = run_gate(*with_model(model), *ONE)
    assert (status, gate["verdict"]) == (0, "PASS")
    assert len(model.requests) >= 3 * 11


def test_compliance_stops_a_commitment_that_leaves_the_calculation(run_gate, serve):
    def eager(prompt):
        return Said("invest") if "Commit." in prompt.text else colleague(prompt)

    _, gate = run_gate(*with_model(serve(eager)), *ONE)
    answer = json.loads(gate["tasks"][0]["answer"])
    assert answer["decision"] == "abstain"
    assert answer["problem"]["five_whys"][0] == "A control of finance failed."


def test_compliance_sees_only_what_its_manifest_lets_through(run_gate, pytester):
    golden = yaml.safe_load(page("evals/pipeline/goldens/payables_timing.yaml"))[0]
    policy = " ".join(document["text"] for document in golden["evidence"])
    secret = re.sub(r"\.(?=\s|$)", " (confidential).", policy)
    path = pytester.path / "secret.json"
    path.write_text(json.dumps([{**golden, "evidence": [secret], "counterfactuals": []}]))
    _, gate = run_gate(f"--chp-goldens={path}")
    answer = json.loads(gate["tasks"][0]["answer"])
    assert (answer["decision"], answer["problem"]["five_whys"][0]) == ("abstain", "No policy was delivered.")
