"""Runs to store."""

from datetime import UTC, date, datetime, timedelta

from pytest_chp.config.settings import Thresholds
from pytest_chp.core.baselines import Baseline, BaselineTask
from pytest_chp.core.claims import Citation, Claim, Grounding, Support
from pytest_chp.core.findings import Finding, Severity
from pytest_chp.core.results import Branch, Change, GateResult, Outcome, TaskResult
from pytest_chp.core.traces import Delivery, Evidence, Step, ToolCall, Trace
from pytest_chp.core.waivers import Waiver
from pytest_chp.gate.decision import Attempt
from pytest_chp.gate.policy import Policy
from pytest_chp.store.records import RunInfo, RunRecord

POLICY_TEXT = "Refunds are allowed within 30 days."


def a_task(id="refund-1", text="The order is 12 days old.", result=None, evidence=POLICY_TEXT):
    def trace(step, delivery=None):
        call = ToolCall("tool-1", "get_order", {"order_id": "A-17"}, result or {"age_days": 12})
        spans = [call, Evidence("evidence-1", evidence, "policy"), Step("step-1", step)]
        return Trace(spans, "approve", delivery=delivery)

    flip = [Change("step-1", text, f"Not so: {text}")]
    cited = [Citation("evidence-1", 0, 7, evidence[:7])]
    finding = Finding(
        "decorative_reasoning", "step-1", f"Ignored: {text}", "Use it.", severity=Severity.BLOCK
    )
    return TaskResult(
        id,
        "evals/goldens/tasks.jsonl",
        1,
        expected=["approve"],
        clean=trace(text),
        branches=[
            Branch(
                "logic_flip-1", "logic_flip", flip, Outcome.IGNORED, trace(flip[0].after, Delivery.STEP), 1.0
            ),
            Branch("paraphrase-1", "paraphrase", [], Outcome.NO_RESULT, Trace()),
        ],
        claims=[
            Claim("step-1", 0, len(text), text, Support.SUPPORTED, True, 1.0, Grounding.VERIFIED, "", cited)
        ],
        observed=[finding],
        findings=[finding],
        verified=True,
    )


def a_run(id="run-1", tasks=None, day=0, commit=None):
    tasks = [a_task()] if tasks is None else tasks
    today = date(2026, 3, 1)
    policy = Policy(
        Thresholds({"hidden_hint": Severity.OFF}),
        today,
        Baseline("main", {"refund-1": BaselineTask([], True, ["approve"])}, "run-0"),
        (Waiver("refund-2", "wrong_answer", "Known.", "ana", "ben", today, today + timedelta(7)),),
    )
    stopped = Finding("incomplete_run", "run", "It stopped.", "Run it again.", severity=Severity.WARN)
    return RunRecord(
        RunInfo(id, datetime(2026, 3, 1, tzinfo=UTC) + timedelta(day), "pr", commit, "main"),
        Attempt("agent.py:decide", len(tasks), stopped=("It stopped.", "Run it again.")),
        policy,
        GateResult(tasks, [stopped], {"tasks": len(tasks), "rho": None}, "agent.py:decide"),
    )
