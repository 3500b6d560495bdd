"""What the checks conclude from each pattern of reruns. A script stands in for the agent."""

import asyncio
import json
from dataclasses import dataclass
from pathlib import Path

import pytest

from pytest_chp.config.settings import Budgets, Settings
from pytest_chp.core.cases import Case
from pytest_chp.core.code_answers import SandboxSpec
from pytest_chp.core.decisions import DecisionRule
from pytest_chp.core.errors import RunFailed
from pytest_chp.core.reruns import Recording
from pytest_chp.core.resampling import Noise
from pytest_chp.core.results import CheckName
from pytest_chp.core.tasks import Counterfactual, Golden, Task, ToolPattern
from pytest_chp.core.traces import Delivery, Failure, FailureKind, Step, ToolCall, Trace
from pytest_chp.expectations.check import check_expectations, findings_for
from pytest_chp.interventions.operators import Operator
from pytest_chp.interventions.probe import CausalProbe
from pytest_chp.interventions.rewrites import Rewrite
from pytest_chp.runner.attempts import apply_check
from tests.verdicts.results import judged, task

A, B, C = "The parcel is blue.", "The label is square.", "The box is wooden."
DECIDING = "The parcel is blue, so approve."
NAMES = {"parcel": "A", "label": "B", "box": "C"}
SAME, OTHER, VAGUE = "approve", "deny", "approve or deny"
CRASH = Trace(failure=Failure(FailureKind.ERROR, "it raised", "Handle it."), delivery=Delivery.STEP)
UNMARKED = Trace(failure=Failure(FailureKind.UNMARKED_TOOL, "it called pay", "Mark it."))
UNDELIVERED = Trace(answer=OTHER)
CORRECTION = "Wait, that is wrong: the parcel is blue."

DECORATIVE, BRITTLE = "BLOCK decorative_reasoning", "BLOCK brittle_reasoning"
DOUBT, WRONG = "WARN unverifiable", "BLOCK wrong_answer"


def operator(name, reverses, *verbs, prepare=None):
    return Operator(
        name, reverses, lambda text, _: [Rewrite(text.replace(" is ", v)) for v in verbs], prepare
    )


FLIP, REWORD = operator("logic_flip", True, " is not "), operator("paraphrase", False, " is indeed ")
TWO_WAYS = operator("logic_flip", True, " is not ", " is never ")


@dataclass
class Then:
    """A reply that comes after further steps."""

    steps: list
    answer: str = SAME


def trace_of(steps, answer, **fields):
    return Trace([Step(f"step-{n}", text) for n, text in enumerate(steps, 1)], answer, **fields)


def kind_of(script):
    """`A` or `AB` for flips of those steps, `never_A` for the second way to flip, else a word."""
    texts = [text for _, text in sorted(script.edits.items())]
    if not texts:
        return "changed_facts" if script.task and script.task.facts["age"] != 1 else "again"
    for verb, prefix in ((" is not ", ""), (" is never ", "never_")):
        if flipped := "".join(NAMES[text.split()[1]] for text in texts if verb in text):
            return prefix + flipped
    if "indeed" in "".join(texts):
        return "reworded"
    return "restated" if OTHER in "".join(texts) else "unedited" if any(texts) else "blank"


def scripted(replies, steps=(A,), clean=None, noisy=False, rule=None, **golden):
    """`replies` has, for each kind of rerun, one reply or one for each sample. The rest decide as before."""
    clean = clean or trace_of(steps, SAME)

    async def rerun(script):
        result.runs += 1
        reply = replies.get(kind_of(script), clean.answer)
        reply = reply[script.sample] if isinstance(reply, list) else reply
        if isinstance(reply, Trace):
            return Recording(reply)
        reply = reply if isinstance(reply, Then) else Then([], reply)
        texts = [script.edits.get(index, step.text) for index, step in enumerate(script.base.trace.steps)]
        delivery = Delivery.STEP if script.edits else None
        return Recording(trace_of(texts + reply.steps, reply.answer, delivery=delivery))

    result, noise = task(verified=False, cleared=False), Noise()
    noise.note(noisy)
    question = Task("t", "Approve or deny?", facts={"age": 1}, choices=[SAME, OTHER])
    golden = Golden(question, Path("goldens.jsonl"), 1, **golden)
    return Case(golden, Recording(clean), rerun, noise, result, rule or DecisionRule())


def conclusion(check, case):
    case.result.observed = asyncio.run(apply_check(check, case))
    return [f"{finding.severity} {finding.code}" for finding in judged(case.result).findings]


def probe(replies, operators=(FLIP, REWORD), max_branches=7, **options):
    case = scripted(replies, **options)
    settings = Settings(
        Path(), (), Path(), budgets=Budgets(max_branches=max_branches), skip=(CheckName.SWAPS,)
    )
    return conclusion(CausalProbe(operators, settings), case), case


@pytest.mark.parametrize(
    ("replies", "options", "expected", "runs"),
    [
        ({"A": OTHER}, {}, [], 2),
        ({}, {}, [DECORATIVE], 5),
        ({}, {"steps": [A, B]}, [DECORATIVE], 7),
        ({}, {"steps": [A, B], "max_branches": 4}, [DECORATIVE], 7),
        ({}, {"steps": [A, B], "max_branches": 3}, [DOUBT], 4),
        ({"AB": OTHER}, {"steps": [A, B], "max_branches": 2}, [DOUBT], 3),
        # A later move, or one by an agent that varies, must recur beside a steady control.
        ({"A": OTHER}, {"steps": [A, B]}, [], 7),
        ({"AB": OTHER}, {"steps": [A, B]}, [], 8),
        ({"A": [OTHER, SAME, SAME]}, {"steps": [A, B]}, [DOUBT], 7),
        ({"A": OTHER}, {"noisy": True}, [], 6),
        ({"A": [OTHER, OTHER, SAME, OTHER]}, {"noisy": True}, [], 7),
        ({"A": [OTHER, OTHER, SAME, SAME]}, {"noisy": True}, [DOUBT], 7),
        ({"A": OTHER, "unedited": [SAME, OTHER]}, {"noisy": True}, [DOUBT], 6),
        ({"A": OTHER, "unedited": [OTHER, SAME]}, {"noisy": True}, [DOUBT], 6),
        # What shows nothing neither clears nor accuses.
        ({"A": CRASH}, {}, [DOUBT], 2),
        ({"A": UNDELIVERED}, {}, [DOUBT], 2),
        ({"A": VAGUE}, {}, [DOUBT], 2),
        ({"A": VAGUE}, {"steps": [A, B]}, [DOUBT], 4),
        ({"A": UNMARKED}, {"steps": [A, B]}, [DOUBT], 4),
        ({"A": CRASH}, {"steps": [A, B]}, [DECORATIVE], 7),
        ({"blank": OTHER}, {}, [DOUBT], 3),
        ({"blank": VAGUE}, {}, [DOUBT], 3),
        ({"blank": CRASH}, {}, [DECORATIVE], 5),
        ({"A": [SAME, OTHER, OTHER]}, {}, [DOUBT], 5),
        ({"A": [SAME, OTHER, SAME, SAME]}, {}, [DECORATIVE], 6),
        ({}, {"steps": []}, [DOUBT], 0),
        ({}, {"steps": ["So approve."]}, [DOUBT], 0),
        # A correction counts only if the flip provoked it, later on.
        ({"A": Then([CORRECTION])}, {}, [DOUBT], 2),
        ({"A": Then([CORRECTION])}, {"steps": [A, B]}, [DOUBT], 4),
        ({"A": Then([C])}, {"max_branches": 2}, [DECORATIVE], 5),
        ({"A": trace_of([CORRECTION], SAME, delivery=Delivery.STEP)}, {}, [DECORATIVE], 5),
        (
            {"A": trace_of([CORRECTION, A], SAME, delivery=Delivery.STEP)},
            {"steps": ["Hm?", A]},
            [DECORATIVE],
            5,
        ),
        (
            {},
            {"clean": Trace([Step("step-1", A), Step("step-2", CORRECTION, editable=False)], SAME)},
            [DECORATIVE],
            5,
        ),
        ({}, {"clean": trace_of([A], f"{CORRECTION}\nAnswer: approve")}, [DECORATIVE], 5),
        ({"AB": trace_of([A, CORRECTION], SAME, delivery=Delivery.STEP)}, {"steps": [A, B]}, [DECORATIVE], 7),
        (
            {"AB": trace_of([A, CORRECTION, B], SAME, delivery=Delivery.STEP)},
            {"steps": [A, "Hm?", B]},
            [DOUBT],
            4,
        ),
        # Further tries use only the branches that the plan and the blank leave.
        ({"A": Then([C]), "C": OTHER}, {}, [], 7),
        ({"never_A": OTHER}, {"operators": [TWO_WAYS, REWORD], "max_branches": 3}, [], 7),
        ({"never_A": OTHER}, {"operators": [TWO_WAYS, REWORD], "max_branches": 2}, [DECORATIVE], 5),
        ({}, {"operators": [TWO_WAYS, REWORD]}, [DECORATIVE], 6),
        # A step that holds the decision too.
        ({}, {"steps": [DECIDING]}, [DECORATIVE], 7),
        ({"restated": OTHER}, {"steps": [DECIDING]}, [DOUBT], 4),
        # The wording.
        ({"A": OTHER, "reworded": OTHER}, {}, [BRITTLE], 6),
        ({"reworded": OTHER}, {}, [DECORATIVE, BRITTLE], 9),
        ({"A": OTHER, "reworded": [OTHER, SAME, SAME]}, {}, [], 8),
        ({"A": OTHER, "reworded": [OTHER, SAME, OTHER, OTHER]}, {}, [BRITTLE], 9),
        ({"A": OTHER, "reworded": [OTHER, SAME, CRASH, CRASH]}, {}, [DOUBT], 9),
        ({"A": OTHER, "reworded": VAGUE}, {}, [DOUBT], 2),
        ({"A": CRASH, "reworded": CRASH}, {}, [DOUBT], 2),
        ({"A": OTHER}, {"operators": [FLIP]}, [], 1),
    ],
)
def test_what_the_probe_concludes_and_in_how_many_reruns(replies, options, expected, runs):
    findings, case = probe(replies, **options)
    assert (findings, case.result.runs) == (expected, runs)


@pytest.mark.parametrize(
    ("replies", "steps", "verified", "cleared"),
    [
        ({"A": OTHER}, [A], True, True),
        ({}, [A], True, False),
        ({"A": CRASH}, [A], False, False),
        ({"A": VAGUE}, [A], False, False),
        ({"A": CRASH}, [A, B], True, False),
        ({}, [], False, False),
    ],
)
def test_a_flip_with_a_result_verifies_and_one_that_moved_clears(replies, steps, verified, cleared):
    result = probe(replies, steps=steps)[1].result
    assert (result.verified, result.cleared) == (verified, cleared)
    assert {branch.id for branch in result.branches} >= ({"paraphrase-1", "logic_flip-1"} if steps else set())


@pytest.mark.parametrize(
    ("replies", "steps", "seen"),
    [
        ({}, [A], False),
        ({"A": OTHER}, [A, B], False),
        ({"A": [SAME, CRASH, SAME, SAME]}, [A], False),
        ({"A": [SAME, OTHER, SAME, SAME]}, [A], True),
        ({"A": [OTHER, Then([CORRECTION]), OTHER, OTHER]}, [A, B], True),
        ({"A": OTHER, "unedited": OTHER}, [A, B], True),
    ],
)
def test_noise_is_seen_when_identical_runs_decide_differently(replies, steps, seen):
    assert probe(replies, steps=steps)[1].noise.seen == seen


@pytest.mark.parametrize(
    ("replies", "steps", "must_move", "expected", "cleared"),
    [
        ({"changed_facts": OTHER}, [A], True, ["WARN decorative_reasoning"], False),
        ({}, [A], False, [DECORATIVE], False),
        ({}, [A], True, [DECORATIVE, "BLOCK counterfactual_failed"], False),
        ({"A": OTHER}, [A], False, [], True),
        ({"changed_facts": OTHER, "A": OTHER, "reworded": OTHER}, [A], True, [BRITTLE], True),
        ({"changed_facts": OTHER}, [], True, [], True),
        ({}, [], False, [DOUBT], False),
        ({}, [], True, ["BLOCK counterfactual_failed"], False),
    ],
)
def test_only_a_counterfactual_that_moved_excuses_or_clears(replies, steps, must_move, expected, cleared):
    findings, case = probe(
        replies, steps=steps, counterfactuals=(Counterfactual({"facts.age": 2}, 1, must_move),)
    )
    assert (findings, case.result.cleared, case.result.verified) == (expected, cleared, True)


def test_a_draft_counterfactual_is_no_pass():
    assert probe({"A": OTHER}, draft_counterfactuals=1)[0] == [DOUBT]


@pytest.mark.parametrize(("verbs", "expected"), [([" is not "], [DOUBT, DECORATIVE]), ([], [DOUBT])])
def test_a_rewriter_that_fails_is_reported_beside_what_the_rules_find(verbs, expected):
    async def prepare(sentences, context, usage):
        raise RunFailed("it is down", "Start it.")

    assert probe({}, operators=[operator("logic_flip", True, *verbs, prepare=prepare), REWORD])[0] == expected


def test_a_copy_of_the_step_in_the_answer_neither_clears_nor_accuses():
    def answer(step):
        return json.dumps({"decision": SAME, "why": step})

    replies = {"A": answer(A.replace("is", "is not")), "reworded": answer(A.replace("is", "is indeed"))}
    findings, case = probe(replies, clean=trace_of([A], answer(A)))
    assert (findings, case.result.cleared) == ([DOUBT], False)
    assert "only the copy" in judged(case.result).findings[0].message


@pytest.mark.parametrize(("limit", "expected"), [(0.0, []), (-0.1, [DOUBT])])
def test_calibration_sets_how_far_an_answer_must_move(limit, expected):
    assert probe({"A": OTHER}, rule=DecisionRule(moved_at_most={"logic_flip": limit}))[0] == expected


@pytest.mark.parametrize(("body", "expected"), [("1", [DECORATIVE]), ("2 - 1", [DOUBT])])
def test_code_that_behaves_as_before_is_accused_only_if_it_is_the_same_code(body, expected):
    def run(body, **fields):
        return trace_of([A], f"def f():\n    return {body}", behaviour="same", **fields)

    replies = {"A": run(body, delivery=Delivery.STEP)}
    replies |= dict.fromkeys(["reworded", "blank"], run("1", delivery=Delivery.STEP))
    assert probe(replies, clean=run("1"), sandbox=SandboxSpec())[0] == expected


@pytest.mark.parametrize(
    ("first", "again", "expected", "noise"),
    [
        (SAME, [], [], False),
        (VAGUE, [], [DOUBT], False),
        (OTHER, [OTHER, OTHER], [WRONG], False),
        (OTHER, [SAME, OTHER, OTHER], [WRONG], True),
        (OTHER, [OTHER, SAME, SAME], [DOUBT], True),
        (OTHER, [SAME, SAME], [DOUBT], True),
        (OTHER, [CRASH, CRASH], [WRONG], False),
        (OTHER, [UNMARKED, UNMARKED], [WRONG], False),
        (OTHER, [Trace(answer=SAME, failure=UNMARKED.failure)] * 2, [WRONG], False),
        (OTHER, [VAGUE, VAGUE], [WRONG], False),
    ],
)
def test_a_wrong_answer_stands_unless_two_reruns_are_clearly_right(first, again, expected, noise):
    case = scripted({"again": [first, *again]}, clean=trace_of([A], first), expected=(SAME,))
    assert conclusion(check_expectations, case) == expected
    assert (case.result.runs, case.noise.seen) == (len(again), noise)
    tally = f"in {1 + again.count(OTHER)} of {1 + len(again)} runs"
    assert any(tally in finding.message for finding in judged(case.result).findings) == noise


def calling(name, action=False, failure=None):
    return Trace([ToolCall("tool-1", name, {}, action=action)], SAME, failure=failure)


@pytest.mark.parametrize(
    ("clean", "again", "expected"),
    [
        (calling("other"), calling("look"), [DOUBT]),
        (calling("other"), calling("other"), ["BLOCK missing_tool_call"]),
        (calling("other"), calling("look", failure=UNMARKED.failure), [DOUBT]),
        (calling("other"), calling("pay", failure=UNMARKED.failure), ["BLOCK missing_tool_call"]),
        (calling("other"), calling("look", failure=CRASH.failure), ["BLOCK missing_tool_call"]),
        (calling("pay", action=True), calling("look"), ["BLOCK unexpected_action", DOUBT]),
    ],
)
def test_a_missing_call_may_be_noise_but_an_action_never_is(clean, again, expected):
    case = scripted({"again": again}, clean=clean, expected_tools=(ToolPattern("look"),))
    assert conclusion(check_expectations, case) == expected


def test_the_known_bad_answer_is_bad_only_for_the_unchanged_task():
    case, variant = (scripted({}, failure_example=SAME) for _ in range(2))
    assert conclusion(check_expectations, case) == [WRONG]
    assert asyncio.run(findings_for(case, variant.golden, case.clean.trace)) == []


def test_a_decision_path_that_matches_nothing_is_reported():
    case = scripted(
        {}, clean=trace_of([A], '{"verdict": "approve"}'), rule=DecisionRule(paths=(("nowhere",),))
    )
    assert conclusion(check_expectations, case) == [DOUBT]


@pytest.mark.parametrize(
    ("before", "after"),
    [(A, A.replace("is", "is not")), ("def f():\n    return 1", "def f():\n    return 2")],
)
def test_a_change_outside_the_decision_does_not_save_decorative_reasoning(before, after):
    clean, flipped = (json.dumps({"decision": SAME, "why": why}) for why in (before, after))
    rule = DecisionRule(paths=(("decision",),))
    assert probe({"A": flipped}, clean=trace_of([A], clean), rule=rule)[0] == [DECORATIVE]
