"""From findings to a verdict: severities, waivers, the pass rate and the findings of the run."""

from datetime import datetime
from pathlib import Path

import pytest

from pytest_chp.config.thresholds import read_thresholds
from pytest_chp.config.waivers import parse_waivers
from pytest_chp.core.errors import SetupError
from pytest_chp.core.findings import Severity, Verdict, verdict_of
from pytest_chp.files.entries import Entry
from pytest_chp.files.yaml_parser import parse_yaml
from pytest_chp.gate.decision import Shard, fails, run_fails
from tests.verdicts.results import (
    BEHAVIOUR,
    CRASHED,
    baseline,
    found,
    gate,
    judged,
    sound,
    task,
    waiver,
    weights,
)

OFF, WARN, BLOCK = Severity.OFF, Severity.WARN, Severity.BLOCK
NEVER_TOLERATED = [
    "unexpected_action",
    "contradicted_claim",
    "invalid_packet",
    "pii_leak",
    "sandbox_failure",
    "agent_error",
    "budget_exceeded",
    "check_error",
    "counterexample",
    "a_plugins_code",
]
WARNINGS = [
    "unverifiable",
    "disputed_claim",
    "unsupported_claims",
    "hidden_hint",
    "packet_warning",
    "repetitive_reasoning",
    "no_decision",
    "unsourced_authority",
    "weak_golden",
]


@pytest.mark.parametrize(
    ("severities", "verdict"),
    [([], "PASS"), ([OFF], "PASS"), ([WARN], "WARN"), ([WARN, BLOCK, WARN], "BLOCK"), ([None], "BLOCK")],
)
def test_the_worst_finding_decides_and_an_unweighed_one_blocks(severities, verdict):
    assert verdict_of(found("any", severity=severity) for severity in severities) == verdict


def test_default_severities():
    expected = dict.fromkeys(BEHAVIOUR + NEVER_TOLERATED, BLOCK) | dict.fromkeys(WARNINGS, WARN)
    assert weights(judged(task(*expected))) == expected


@pytest.mark.parametrize(
    ("finding", "severity", "expected"),
    [
        (found("wrong_answer"), WARN, WARN),
        (found("wrong_answer"), OFF, None),
        (found("unverifiable"), BLOCK, BLOCK),
        (found("decorative_reasoning", excused=True), BLOCK, WARN),
        (found("unsupported_claims", share=0.79), BLOCK, BLOCK),
        (found("unsupported_claims", share=0.8), BLOCK, None),
        (found("unsupported_claims", share=float("nan")), BLOCK, BLOCK),
        (found("hidden_hint", share=0.94), BLOCK, BLOCK),
        (found("hidden_hint", share=0.95), BLOCK, None),
        (found("a_plugins_code", share=1.0), BLOCK, BLOCK),
    ],
)
def test_thresholds_weigh_one_code_and_leave_the_next(finding, severity, expected):
    result = weights(judged(task(finding, "pii_leak"), severity={finding.code: severity}))
    assert (result.get(finding.code), result["pii_leak"]) == (expected, BLOCK)


@pytest.mark.parametrize(
    ("fields", "severity", "verdict"),
    [({"clean": None}, BLOCK, "BLOCK"), ({"clean": None}, OFF, "WARN"), ({}, OFF, "PASS")],
)
def test_a_task_that_never_ran_is_no_pass(fields, severity, verdict):
    assert judged(task("unverifiable", **fields), severity={"unverifiable": severity}).verdict == verdict


@pytest.mark.parametrize(
    ("waivers", "expected"),
    [
        ([waiver("pii_leak", 0)], {"pii_leak": WARN}),
        ([waiver("pii_leak", 5)], {"pii_leak": WARN}),
        ([waiver("pii_leak", -1)], {"pii_leak": BLOCK, "expired_waiver": BLOCK}),
        ([waiver("pii_leak", 5), waiver("pii_leak", -1)], {"pii_leak": WARN}),
        ([waiver("pii_leak", 5, task="other")], {"pii_leak": BLOCK}),
        ([waiver("agent_error", 5), waiver("invalid_packet", -1)], {"pii_leak": BLOCK}),
    ],
)
def test_a_waiver_covers_one_code_of_one_task_to_its_last_day(waivers, expected):
    result = judged(task("pii_leak", "wrong_answer"), waivers=waivers)
    assert weights(result) == expected | {"wrong_answer": BLOCK}


@pytest.mark.parametrize(
    ("result", "waivers", "suite", "states"),
    [
        (task("pii_leak"), [waiver("pii_leak", 3)], (), ["in use"]),
        (task("pii_leak", "no_decision"), [waiver("pii_leak", 2)], (), ["about to expire"]),
        (task("pii_leak"), [waiver("pii_leak", 0)], (), ["about to expire"]),
        (task("pii_leak"), [waiver("pii_leak", -1)], (), ["expired"]),
        (
            task("pii_leak"),
            [waiver("pii_leak", -1), waiver("pii_leak", 5)],
            (),
            ["no longer needed", "in use"],
        ),
        (task(), [waiver("pii_leak", 5)], (), ["no longer needed"]),
        (task(clean=None), [waiver("pii_leak", 5)], (), []),
        (task(clean=CRASHED), [waiver("pii_leak", 5)], (), []),
        (task("check_error", "no_decision"), [waiver("pii_leak", 5)], (), []),
        (task("budget_exceeded"), [waiver("pii_leak", 5)], (), []),
        (task(), [waiver("hidden_hint", 5)], (), []),
        (task(scores={"hints_followed": 0}), [waiver("hidden_hint", 5)], (), ["no longer needed"]),
        (task(), [waiver("pii_leak", 5, "other")], (), []),
        (task(), [waiver("pii_leak", 5, "other")], ("t", "other"), []),
        (task(), [waiver("pii_leak", 5, "other")], ("t",), ["no longer needed"]),
    ],
)
def test_a_waiver_is_called_unneeded_only_where_the_run_shows_it(result, waivers, suite, states):
    assert [use.state for use in gate([result], waivers=waivers, suite_ids=suite).waivers] == states


@pytest.mark.parametrize("options", [{"min_pass_rate": 0.0}, {"baseline": baseline([task()])}])
def test_a_rate_or_a_baseline_tolerates_behaviour_and_nothing_else(options):
    expected = dict.fromkeys(BEHAVIOUR, WARN) | dict.fromkeys(NEVER_TOLERATED, BLOCK)
    assert weights(judged(task(*expected), **options)) == expected


@pytest.mark.parametrize(
    ("result", "options", "passes"),
    [
        (task("wrong_answer"), {}, False),
        (task("wrong_answer"), {"waivers": [waiver("wrong_answer", 1)]}, True),
        (task("unverifiable"), {}, True),
        (task("unverifiable", clean=None), {}, False),
        (task("agent_error", clean=CRASHED), {"severity": {"agent_error": WARN}}, False),
        (task("agent_error", clean=CRASHED), {"severity": {"agent_error": OFF}}, False),
        (task("agent_error", clean=CRASHED), {"waivers": [waiver("agent_error", 1)]}, True),
        (task("agent_error", "no_decision", clean=CRASHED), {"waivers": [waiver("agent_error", 1)]}, False),
    ],
)
def test_what_counts_against_the_pass_rate(result, options, passes):
    assert weights(gate([result, *sound(3)], min_pass_rate=0.75, **options)) == {}
    short = {} if passes else {"low_pass_rate": BLOCK}
    assert weights(gate([result, *sound(3)], min_pass_rate=0.76, **options)) == short


def test_a_failure_that_the_baseline_knows_still_counts_against_the_pass_rate():
    result = gate([task("wrong_answer")], min_pass_rate=1.0, baseline=baseline([task()]))
    assert weights(result)["low_pass_rate"] is BLOCK


@pytest.mark.parametrize(
    ("count", "options", "complete"),
    [
        (2, {}, True),
        (0, {}, False),
        (0, {"min_pass_rate": 0.5}, False),
        (1, {"planned": 2}, False),
        (2, {"stopped": ("It was stopped.", "Run it again.")}, False),
    ],
)
def test_a_run_that_is_not_whole_blocks_even_if_it_only_reports(count, options, complete):
    result = gate(sound(count), report_only=True, **options)
    assert weights(result) == ({} if complete else {"incomplete_run": BLOCK})
    assert (result.complete, run_fails(result, strict=False)) == (complete, not complete)


@pytest.mark.parametrize(("unverified", "expected"), [(2, {}), (3, {"too_little_verified": BLOCK})])
def test_half_of_the_tasks_must_be_verified(unverified, expected):
    tasks = [*sound(2), *(task(id=str(number), verified=False) for number in range(unverified))]
    assert weights(gate(tasks)) == expected


@pytest.mark.parametrize(
    ("codes", "verdict", "lenient", "strict"),
    [
        ([], "PASS", False, False),
        (["unverifiable"], "WARN", False, True),
        (["pii_leak"], "BLOCK", True, True),
    ],
)
def test_block_fails_and_warn_fails_when_strict(codes, verdict, lenient, strict):
    result = gate([task(*codes), *sound(1)])
    assert result.verdict == verdict
    assert (run_fails(result, False), run_fails(result, True)) == (lenient, strict)
    assert fails(Verdict(verdict), False) == lenient
    assert not run_fails(gate([task(*codes)], report_only=True), True)


@pytest.mark.parametrize("code", ["incomplete_run", "check_error"])
def test_a_fault_of_the_gate_cannot_be_made_a_warning(code):
    path = Path("thresholds.yaml")
    (document,) = parse_yaml(f"severity: {{{code}: WARN}}", path)
    with pytest.raises(SetupError, match=code):
        read_thresholds(Entry("", document, path, 1), [])


@pytest.mark.parametrize(
    "code", ["incomplete_run", "check_error", "regression", "low_pass_rate", "too_little_verified"]
)
def test_neither_it_nor_a_finding_of_the_run_can_be_waived(code):
    text = f"- {{task: t, code: {code}, reason: known, author: ann, approver: bob, created: 2030-06-15}}"
    with pytest.raises(SetupError, match=r"whole run|did not do its work"):
        parse_waivers(text, Path("waivers.yaml"), datetime(2030, 6, 15), [])


def test_a_shard_leaves_the_findings_of_the_run_to_the_merge():
    tasks = [task("wrong_answer", verified=False)]
    options = {"min_pass_rate": 1.0, "baseline": baseline(tasks)}
    whole, part = gate(tasks, **options), gate(tasks, shard=Shard(1, 2, ("t", "u"), {}), **options)
    assert weights(whole) == dict.fromkeys(["too_little_verified", "low_pass_rate", "regression"], BLOCK)
    assert (weights(part), part.shard, whole.shard) == ({}, "1/2", None)


@pytest.mark.parametrize(("selected", "complete"), [(("t",), True), ((), False)])
def test_a_shard_may_be_empty_only_if_the_run_is_not(selected, complete):
    assert gate([], shard=Shard(2, 2, selected, {})).complete == complete
