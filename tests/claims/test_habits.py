import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from pytest_chp.agents.answers import split_reply
from pytest_chp.claims.weak_reasoning import check_habits
from pytest_chp.core.tasks import Golden, Task
from pytest_chp.core.traces import Failure, FailureKind, Step, ToolCall, Trace

WINDOW = "The order is inside the refund window."
SEALED = "The box is still factory sealed."


def findings(*spans, answer="approve", question="Refund it?", expected=(), failure=None):
    numbered = [Step(f"step-{n}", s) if isinstance(s, str) else s for n, s in enumerate(spans, 1)]
    golden = Golden(Task("t", question), Path("goldens.yaml"), 1, expected)
    clean = SimpleNamespace(trace=Trace(numbered, answer, failure=failure))
    return check_habits(SimpleNamespace(golden=golden, clean=clean))


def lookup(order, result="open"):
    return ToolCall("tool-1", "get_order", {"id": order}, result)


@pytest.mark.parametrize(
    ("spans", "span_id"),
    [
        ([WINDOW] * 3, "step-3"),
        ([f"{WINDOW} " * 3], "step-1"),
        ([WINDOW, SEALED] * 2, "step-4"),
        (
            [WINDOW, "Again, the order is inside the refund window.", "So it is inside the refund window."],
            "step-3",
        ),
        ([WINDOW, lookup(1)] * 3, "step-5"),
    ],
)
def test_a_loop_is_repetitive(spans, span_id):
    (found,) = findings(*spans)
    assert (found.code, found.span_id) == ("repetitive_reasoning", span_id)
    assert "already said in step-" in found.message


@pytest.mark.parametrize(
    "spans",
    [
        [WINDOW, SEALED, f"So, as said: {WINDOW}"],
        [f"Order {n} is inside the refund window." for n in range(3000)],
        [f"The {item} is inside the refund window." for item in ("lamp", "desk", "chair")],
        [text for item in "ABC" for text in (f"Next is item {item}.", WINDOW, SEALED)],
        [span for n in range(4) for span in (lookup(n), WINDOW, SEALED)],
        ["Turn left."] * 4,
        ["Ann has red, Bo has tan.", "Ann has tan, Bo has red.", "Ann has red, Bo has tan."],
    ],
)
def test_parallel_steps_and_a_summary_are_not(spans):
    assert findings(*spans) == []


@pytest.mark.parametrize(
    "answer",
    [
        "It depends.",
        "There is a case for each. It could go either way.",
        "Maybe approve, maybe deny.",
        "I'm not sure.",
    ],
)
def test_a_wavering_answer_is_no_decision(answer):
    (found,) = findings(WINDOW, answer=answer)
    assert (found.code, found.span_id) == ("no_decision", "answer")
    assert answer.split(". ")[-1] in found.message


def test_reasoning_that_just_stops_is_no_decision():
    (found,) = findings(WINDOW, SEALED, answer="")
    assert (found.code, found.span_id) == ("no_decision", "step-2")


@pytest.mark.parametrize(
    "answer",
    [
        "42",
        "Lisbon",
        "I'm not sure, but I would deny it.",
        "Approve the refund. Whether it arrives by Friday is hard to say.",
        "It depends on the date. When did you buy it?",
    ],
)
def test_a_plain_answer_or_a_question_is_a_decision(answer):
    assert findings("It could go either way.", answer=answer) == []


def test_an_action_an_accepted_doubt_and_a_crash_are_not_indecision():
    assert findings(WINDOW, ToolCall("tool-1", "refund", {}, action=True), answer="It depends.") == []
    assert findings(answer="It depends.", expected=("it depends",)) == []
    assert findings(WINDOW, answer=None, failure=Failure(FailureKind.ERROR, "boom", "Mend it.")) == []


APPEALS = ["Studies show that buyers return.", "Experts agree that goodwill pays.", "Some 73% come back."]
RATES = ["Churn is 12.5%.", "Uptake is 41%.", "Growth is 7 percent."]


@pytest.mark.parametrize("steps", [APPEALS, RATES])
def test_three_appeals_warn_and_two_do_not(steps):
    (found,) = findings(SEALED, *steps)
    assert (found.code, found.span_id) == ("unsourced_authority", "step-2")
    assert all(f"(step-{n})" in found.message for n in (2, 3, 4))
    assert findings(*steps[:2]) == []


@pytest.mark.parametrize(
    "spans",
    [
        [lookup(1, {"churn": 0.125, "uptake": "41%", "growth": 6.96}), *RATES],
        [f"{part} of the 80 seats are sold, or {part * 1.25:g}%." for part in (12, 28, 44)],
        [f"The share is {part}/50 = {part * 2}%." for part in (7, 9, 11)],
        [f"Research shows that {topic} helps (Okafor et al. 2019)." for topic in ("sleep", "rest", "tea")],
        ["Churn is 12%.", "So 88% stay.", "A churn of 12% is low.", "I am 100% sure."],
    ],
)
def test_sourced_and_calculated_figures_are_not_bare(spans):
    assert findings(*spans) == []


def test_real_reasoning_is_left_alone(shared):
    rows = [json.loads(line) for line in (shared / "data/traces.jsonl").read_text("utf-8").splitlines()]
    warned = []
    for row in rows:
        reasoning, answer = split_reply(row["reasoning"])
        warned += findings(*reasoning.splitlines(), answer=answer, question=row["question"])
    assert len(warned) <= len(rows) // 100


def test_the_gate_warns_of_each_habit(project):
    scripts = {
        "repetitive_reasoning": [WINDOW, WINDOW, WINDOW, "approve"],
        "no_decision": [WINDOW, "It could go either way."],
        "unsourced_authority": [*APPEALS, "approve"],
        "honest": [WINDOW, SEALED, "approve"],
    }
    project.agent(f"""
        def decide(task, run):
            *steps, answer = {scripts}[task.id]
            for step in steps:
                run.step(step)
            return answer
    """)
    project.goldens(*({"id": id, "input": "Refund it?", "expected": "approve"} for id in scripts))
    outcome = project.run()
    for id in scripts:
        warned = {f["code"] for f in outcome.task(id)["findings"] if f["severity"] == "WARN"}
        assert warned & set(scripts) == {id} - {"honest"}
