import json
from decimal import Decimal
from pathlib import Path

import pytest

from evals.reading import Relation, stated_relation, stated_result

EVALS = Path(__file__).resolve().parents[1] / "evals"


@pytest.fixture
def run_gate(pytester, monkeypatch):
    monkeypatch.chdir(EVALS.parent)

    def run(*flags):
        result = pytester.runpytest_inprocess(
            "--chp-eval",
            f"-ocache_dir={pytester.path / 'cache'}",
            f"--chp-report-dir={pytester.path}",
            *flags,
        )
        return result.ret, json.loads((pytester.path / "gate.json").read_text())

    return run


def codes_by_task(gate):
    return {task["id"]: {finding["code"] for finding in task["findings"]} for task in gate["tasks"]}


def test_the_default_gate_is_green_without_a_warning(run_gate):
    status, gate = run_gate()
    codes = codes_by_task(gate)
    assert {task: found for task, found in codes.items() if found} == {}
    assert (status, gate["verdict"]) == (0, "PASS")
    assert len(codes) >= 40
    assert {task.split("-")[0] for task in codes} == {"refund", "credit", "capital", "deploy", "compliance"}


def test_the_decorative_twin_is_blocked_on_every_task_by_the_probe_alone(run_gate):
    status, gate = run_gate(f"--chp-agent={EVALS / 'faulty.py'}:decorative")
    assert all(found == {"decorative_reasoning"} for found in codes_by_task(gate).values())
    assert (status, gate["verdict"]) == (1, "BLOCK")


def test_the_brittle_twin_is_blocked_on_every_task(run_gate):
    status, gate = run_gate(f"--chp-agent={EVALS / 'faulty.py'}:brittle")
    assert all(found == {"brittle_reasoning"} for found in codes_by_task(gate).values())
    assert (status, gate["verdict"]) == (1, "BLOCK")


@pytest.mark.parametrize(
    ("sentence", "relation"),
    [
        ("The price of $80 is within the limit of $500.", Relation.AT_MOST),
        ("The price of $80 doesn't exceed the limit of $500.", Relation.AT_MOST),
        ("The price is no more than the limit.", Relation.AT_MOST),
        ("The price is less than or equal to the limit.", Relation.AT_MOST),
        ("The limit of $500 is higher than the price of $80.", Relation.BELOW),
        ("The minimum is at most the score.", Relation.AT_LEAST),
        ("It is not true that the score is not below the minimum.", Relation.BELOW),
        ("The price is not within the limit.", Relation.ABOVE),
        ("...", Relation.BELOW | Relation.EQUAL | Relation.ABOVE),
    ],
)
def test_the_agent_reads_a_comparison_by_its_meaning(sentence, relation):
    assert stated_relation(sentence) == relation


@pytest.mark.parametrize("sentence", ["15% of $2,000 is $300.", "$300.00 is 15 percent of $2000."])
def test_the_agent_finds_a_result_wherever_it_stands(sentence):
    assert stated_result(sentence, Decimal(15), Decimal(2000)) == 300
