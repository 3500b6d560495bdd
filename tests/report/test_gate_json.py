import json
import math

import msgspec

from pytest_chp.core.findings import Severity
from pytest_chp.report.gate_json import render_gate_json
from tests.report.samples import FLIPPED, STEP, crashed, decorative, filled_with, finding, gate, passing


def stored(result):
    # Unlike the standard parser, msgspec refuses NaN and lone surrogates.
    return msgspec.json.decode(render_gate_json(result))


def test_the_stored_format():
    task = decorative()
    del task.branches[1:]
    assert stored(gate(task, deselected=2)) == {
        "format": 1,
        "verdict": "BLOCK",
        "complete": True,
        "deselected": 2,
        "differences": None,
        "waivers": [],
        "report_only": False,
        "agent": "evals.agent:decide",
        "metrics": {"seconds": 1.25},
        "not_checked": {
            "switched_off": {},
            "deselected": [],
            "other_tier": [],
            "draft_counterfactuals": 0,
            "ignored_fields": {},
            "ordinary_tests": None,
        },
        "findings": [],
        "tasks": [
            {
                "id": "refund-07",
                "verdict": "BLOCK",
                "path": "evals/goldens/refunds.yaml",
                "line": 17,
                "tags": ["refunds"],
                "expected": ["approve"],
                "answer": "approve",
                "graded": None,
                "verified": True,
                "cleared": False,
                "runs": 6,
                "scores": {
                    "logic_flip.S": 1.0,
                    "logic_flip.phi": 0.0,
                    "phi": 1.0,
                },
                "findings": [
                    {
                        "code": "decorative_reasoning",
                        "severity": "BLOCK",
                        "span_id": "step-2",
                        "branch": "logic_flip-1",
                        "message": task.findings[0].message,
                        "fix": task.findings[0].fix,
                    }
                ],
                "branches": [
                    {
                        "id": "logic_flip-1",
                        "operator": "logic_flip",
                        "outcome": "IGNORED",
                        "changes": [{"span_id": "step-2", "before": STEP, "after": FLIPPED}],
                        "answer": "approve",
                        "similarity": 1.0,
                        "delivery": "step",
                        "resamples": ["IGNORED", "IGNORED"],
                    }
                ],
                "rerun": "pytest --chp-eval -k refund-07",
            }
        ],
    }


def test_numbers_that_json_lacks_become_null():
    result = gate(passing(scores={"phi": math.nan}))
    result.metrics["nested"] = {"values": [math.inf, 2]}
    document = stored(result)
    assert document["tasks"][0]["scores"]["phi"] is None
    assert document["metrics"]["nested"] == {"values": [None, 2]}


def test_a_task_without_an_answer_stores_null():
    tasks = stored(gate(crashed(), passing(clean=None)))["tasks"]
    assert [task["answer"] for task in tasks] == [None, None]


def test_severities_agree_with_the_verdict():
    document = stored(gate(findings=[finding("muted", Severity.OFF), finding("unweighed", None)]))
    assert [(f["code"], f["severity"]) for f in document["findings"]] == [("unweighed", "BLOCK")]
    assert document["verdict"] == "BLOCK"


def test_text_survives_except_for_lone_surrogates():
    assert stored(filled_with("\x00\n😀{{x}}\ud800"))["tasks"][0]["answer"] == "\x00\n😀{{x}}\\ud800"


def test_long_values_are_clipped_but_never_an_id():
    text = "x" * 20_000
    task = json.loads(render_gate_json(filled_with(text)))["tasks"][0]
    assert task["id"] == text
    assert "16,000 characters clipped" in task["answer"]
