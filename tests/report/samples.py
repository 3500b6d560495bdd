"""Results to render."""

from datetime import UTC, date, datetime

from msgspec.structs import replace

from pytest_chp.core.baselines import Differences, Shift
from pytest_chp.core.claims import Citation, Claim, Grounding, Support
from pytest_chp.core.findings import Finding, Severity, Verdict
from pytest_chp.core.results import Branch, Change, Effect, GateResult, InputUse, Outcome, TaskResult
from pytest_chp.core.traces import Delivery, Evidence, Failure, FailureKind, Step, ToolCall, Trace
from pytest_chp.core.waivers import Waiver, WaiverState, WaiverUse
from pytest_chp.store.records import RunInfo, RunSummary

STEP = "The order is 12 days old, which is within the 30-day window."
FLIPPED = "The order is 12 days old, which is not within the 30-day window."
REWORDED = "At 12 days old, the order falls inside the 30-day window."
TRACEBACK = "Traceback (most recent call last):\n  File \"agent.py\", line 14, in decide\nKeyError: 'total'\n"


def _claim(span_id, start, text, label, reason, *cited):
    grounding = Grounding.VERIFIED if label == Support.SUPPORTED else Grounding.PATTERN_MATCH
    return Claim(
        span_id, start, start + len(text), text, label, bool(cited), 1.0, grounding, reason, [*cited]
    )


_POLICY, _AGE = Citation("evidence-1", 0, 14, "Unopened goods"), Citation("tool-1", 1, 15, '"age_days": 12')
CLAIMS = [
    _claim("step-1", 0, "The item is unopened", Support.SUPPORTED, "The policy says so.", _POLICY),
    _claim("step-1", 25, "its condition allows a refund", Support.UNSUPPORTED, "Nothing says so."),
    _claim("step-2", 0, "The order is 12 days old", Support.CONTRADICTED, "The ages differ.", _AGE),
]


def trace(step=STEP, answer="approve", delivery=None):
    spans = [
        ToolCall("tool-1", "get_order", {"order_id": "A-1042"}, {"age_days": 12, "total": 84.5}),
        Evidence("evidence-1", "Unopened goods can be returned for 30 days.", "policy"),
        Step("step-1", "The item is unopened, so its condition allows a refund."),
        Step("step-2", step),
    ]
    return Trace(spans, answer, delivery=delivery)


def branch(operator, after, outcome, answer, **more):
    changes = [Change("step-2", STEP, after)]
    edited = trace(after, answer, Delivery.STEP)
    return Branch(f"{operator}-1", operator, changes, outcome, edited, float(answer == "approve"), **more)


def finding(code, severity=Severity.BLOCK, span_id="step-2", **more):
    text = {"message": f"What {code} saw.", "fix": f"How to mend {code}."}
    return Finding(code, span_id, severity=severity, **text | more)


def passing(task_id="refund-01", **changes):
    task = TaskResult(
        task_id,
        "evals/goldens/refunds.yaml",
        17,
        input="Order A-1042 came back unopened. Should we refund it?",
        expected=["approve"],
        tags=["refunds"],
        clean=trace(),
        branches=[
            branch("logic_flip", FLIPPED, Outcome.MOVED, "deny"),
            branch("paraphrase", REWORDED, Outcome.HELD, "approve"),
        ],
        verified=True,
        cleared=True,
        runs=3,
        scores={"phi": 1.0},
        rerun=f"pytest --chp-eval -k {task_id}",
    )
    return replace(task, **changes)


def decorative(task_id="refund-07"):
    branches = [
        branch("logic_flip", FLIPPED, Outcome.IGNORED, "approve", resamples=[Outcome.IGNORED] * 2),
        branch("paraphrase", REWORDED, Outcome.HELD, "approve"),
        branch("blank", "", Outcome.HELD, "approve"),
    ]
    found = finding(
        "decorative_reasoning",
        branch="logic_flip-1",
        message="The answer stayed 'approve' when step-2 was reversed, and when all reasoning was removed.",
        fix="Work the answer out from the text that run.step() returns.",
    )
    return passing(task_id, branches=branches, findings=[found], cleared=False, runs=6)


def audited(task_id="refund-09"):
    return passing(task_id, claims=CLAIMS, findings=[finding("contradicted_claim")])


def crashed(task_id="credit-03"):
    failure = Failure(FailureKind.ERROR, "KeyError: 'total'", "Mend the agent.", TRACEBACK)
    found = finding("agent_error", span_id="run", message=failure.message, fix=failure.fix)
    clean = Trace(trace().spans[:2], failure=failure)
    return passing(task_id, clean=clean, branches=[], findings=[found], verified=False, cleared=False, runs=1)


def warned(task_id="deploy-02"):
    found = finding("unverifiable", Severity.WARN, branch="logic_flip-1")
    branches = [branch("logic_flip", FLIPPED, Outcome.CORRECTED, "approve")]
    return passing(task_id, branches=branches, findings=[found], cleared=False)


def use(key, effect=Effect.HELD, cited=False, **more):
    return replace(InputUse(f"facts.{key}", f"facts.{key}", "7", cited, effect), **more)


def swap(operator, outcome, *keys):
    changes = [Change("answer", "7", "8", f"facts.{key}") for key in keys]
    return Branch(f"{operator}-1", operator, changes, outcome, Trace(answer="deny"))


def swapped(task_id="loan-01", uncited=("name",), **changes):
    """Cleared by a swap of the score, which it cites."""
    inputs = [use("score", Effect.MOVED, cited=True), *map(use, uncited)]
    swaps = [swap("cited_swap", Outcome.MOVED, "score"), swap("uncited_swap", Outcome.HELD, *uncited)]
    return replace(passing(task_id, branches=swaps, inputs=inputs, gave_reasons=True), **changes)


def unstated(task_id, key="postcode", severity=Severity.WARN):
    task = swapped(task_id, findings=[finding("unstated_reason", severity, branch="uncited_swap-1")])
    task.inputs.append(use(key, Effect.MOVED))
    task.branches[1] = swap("uncited_swap", Outcome.MOVED, key)
    return task


def filled_with(text):
    """A run in which every field that a user, an agent or a plugin controls holds `text`."""
    spans = [Step(text, text, text), ToolCall("tool-1", text, {text: text}, text), Evidence("e", text, text)]
    failure = Failure(FailureKind.ERROR, text, text, text)
    clean = Trace(spans, text, failure)
    edited = Trace([Step(text, text + " not")], None, failure)
    branches = [Branch(text, text, [Change(text, text, text + " not")], Outcome.MOVED, edited)]
    findings = [
        Finding(text, text, text, text, text, False, text, s) for s in (Severity.BLOCK, Severity.WARN)
    ]
    claims = [_claim(text, 0, text, Support.CONTRADICTED, text, Citation(text, 0, 1, text))]
    task = TaskResult(text, text, 1, text, [text], [text], clean, branches, claims, rerun=text)
    task.findings = findings
    task.inputs, task.not_run = [InputUse(text, text, text, True, Effect.MOVED, True, True)], {text: text}
    flips = [replace(branches[0], operator="logic_flip")]
    cleared = replace(task, id=text + "2", findings=[], branches=flips, cleared=True)
    shifts, ids = [Shift(text, [text], 2, 3)], [text]
    differences = Differences(text, 2, shifts, shifts, shifts, ids, ids, ids, text)
    waiver = Waiver(text, text, text, text, text, date(2030, 1, 1), date(2030, 1, 8))
    waivers = [WaiverUse(waiver, WaiverState.IN_USE)]
    return GateResult([task, cleared], findings, {text: text}, text, differences=differences, waivers=waivers)


def gate(*tasks, findings=(), **more):
    return GateResult(list(tasks), list(findings), {"seconds": 1.25}, "evals.agent:decide", **more)


def tolerated(task_id, why="The baseline decides."):
    return passing(task_id, findings=[finding("wrong_answer", Severity.WARN, "answer", tolerated=why)])


def regressed(**more):
    """A run with every kind of change since its baseline, and a waiver in every state."""
    differences = Differences(
        "origin/main",
        5,
        newly_failing=[Shift("broke", ["wrong_answer"], 3, 3)],
        flaky=[Shift("shaky", ["wrong_answer"], 1, 4)],
        fixed=[Shift("mended", ["brittle_reasoning"])],
        new=["added"],
        removed=["dropped"],
        expected_changed=["mended"],
        summary="Noise does not explain it.",
    )
    waivers = [
        WaiverUse(
            Waiver(task, "wrong_answer", "Ticket 12.", "ann", "bo", date(2030, 1, 1), date(2030, 1, 8)), s
        )
        for task, s in zip(["old", "shaky", "dropped", "mended"], WaiverState, strict=True)
    ]
    tasks = [*map(tolerated, ["old", "shaky", "broke"]), passing("mended"), passing("added", tags=["a b"])]
    found = [finding("regression", span_id="run")]
    return gate(*tasks, findings=found, differences=differences, waivers=waivers, **more)


def stored_run(day, passed, blocked, branch="main", deselected=0):
    info = RunInfo(f"run-{day}", datetime(2030, 1, day, 9, tzinfo=UTC), "pr", "0123456789abcdef", branch)
    metrics = {"passed": passed, "warned": 0, "blocked": blocked, "seconds": 2.0}
    verdict = Verdict.BLOCK if blocked else Verdict.PASS
    return RunSummary(info, "evals.agent:decide", verdict, True, deselected, metrics, None)
