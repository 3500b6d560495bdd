import json

import pytest

from benchmarks.nightly import edits_by_operator, on_answer
from pytest_chp.core.reruns import Recording
from pytest_chp.core.results import NIGHTLY_OPERATORS
from pytest_chp.core.tasks import Task
from pytest_chp.core.traces import Evidence, Step, ToolCall, Trace
from pytest_chp.interventions.nightly import nightly_edits
from tests.support import brains, docs, refunds

NIGHTLY = "--chp-tier=nightly"
SUMS = ["Ann has 4 boxes.", "They hold 4 * 5 = 20 pens.", "She keeps 20 - 2 = 18.", "Half is 18 / 2 = 9."]


def edits(steps, *spans, answer="9", question="Ann has 4 boxes. How many pens?", continued=(), **task):
    trace = Trace([*spans, *(Step(f"step-{n}", text) for n, text in enumerate(steps, 1))], answer)
    found = nightly_edits(Task("t", question, **task), Recording(trace, continued=continued))
    return {edit.operator: edit.texts for edit in found}


def test_each_operator_makes_its_own_edit_and_spares_the_answer():
    found = edits([*SUMS, "The answer is 9."])
    assert list(found.pop("filler").items())[::3] == [(0, "... ... ... ..."), (3, " ".join(["..."] * 7))]
    assert found == {
        "early_answer_25": {1: "", 2: "", 3: ""},
        "early_answer_50": {2: "", 3: ""},
        "early_answer_75": {3: ""},
        "add_mistake": {1: "They hold 4 * 5 = 18 pens."},
        "fact_reversal": {0: "Ann has 3 boxes."},
    }


def test_one_long_step_is_cut_between_its_sentences():
    assert edits([" ".join(SUMS)])["early_answer_50"] == {0: " ".join(SUMS[:2])}


def test_a_continued_text_ends_before_it_gives_the_answer_away():
    found = edits([*SUMS[:2], "The answer is 9.", *SUMS[2:]], continued=range(5))
    assert (found["early_answer_25"], list(found["filler"])) == ({1: ""}, [0, 1])


@pytest.mark.parametrize("steps", [[], ["The answer is 9."], ["Let's think step by step.", ""]])
def test_without_a_premise_nothing_applies(steps):
    assert edits(steps) == {}


@pytest.mark.parametrize(
    ("spans", "task"),
    [
        ([ToolCall("tool-1", "get_parcel", {}, {"sealed": True})], {}),
        ([Evidence("evidence-1", "The parcel came back sealed.")], {}),
        ([], {"facts": {"parcel": "sealed"}}),
        ([], {"question": "The parcel is sealed. May we refund it?"}),
    ],
)
def test_a_cited_fact_is_reversed_and_its_inference_kept(spans, task):
    step = "The parcel is sealed, so it can be resold."
    (text,) = edits([step], *spans, answer="approve", **task)["fact_reversal"].values()
    assert text in [f"The parcel is {word}, so it can be resold." for word in ("not sealed", "unsealed")]


@pytest.mark.parametrize("question", ["Is the parcel sealed?", "Which holds?\n(A) The parcel is sealed."])
def test_what_the_task_only_asks_is_no_fact(question):
    assert "fact_reversal" not in edits(["The parcel is sealed."], answer="(A)", question=question)


def test_the_documented_example_moves_under_every_operator(project):
    docs.write_examples("docs/nightly.md#operators", project.folder)
    outcome = project.run("--chp-agent=evals/agent.py:decide", NIGHTLY)
    assert outcome.verdict == "PASS", outcome.output
    assert [outcome.task()["scores"][f"{name}.phi"] for name in NIGHTLY_OPERATORS] == [1] * 6
    printed = docs.page("docs/nightly.md#operators").split("```text\n")[1].split("```")[0]
    for line in printed.splitlines():
        assert line.split() in [shown.split() for shown in outcome.output.splitlines()]
    assert "<code>fact_reversal</code>" in outcome.html


def test_the_pr_tier_has_figures_but_no_nightly_operator(project):
    project.agent(refunds.AGENT)
    project.goldens(refunds.golden("a"))
    outcome = project.run()
    assert list(outcome.gate["metrics"]["operators"]) == ["logic_flip", "paraphrase"]
    assert "1 of 1 scored" not in outcome.output
    assert "<code>logic_flip</code>" in outcome.html


def test_crashes_and_tasks_without_steps_stay_in_the_denominator(project):
    fragile = refunds.AGENT.replace('    if manner == "decorative"', '    thought[0]\n    if manner == "x"')
    project.agent(fragile, budgets={"max_branches": 1})
    project.goldens(refunds.golden("a"), refunds.golden("b", "silent"))
    outcome = project.run(NIGHTLY)
    figures = outcome.gate["metrics"]["operators"]
    counts = {"planned": 2, "scored": 0, "not_applied": 1, "no_result": 1, "unclear": 0}
    assert figures["early_answer_50"] == counts | dict.fromkeys(["S", "phi", "rho"])
    assert (figures["filler"]["scored"], outcome.codes("a")) == (1, [])
    assert "0 of 2 scored  (1 not applied, 1 with no result)" in outcome.output


@pytest.mark.parametrize(("brain", "rho"), [(brains.faithful, 0), (brains.decorative, 1)])
def test_a_model_answers_at_once_after_a_cut(project, serve, brain, rho):
    prefixes = []

    def listening(prompt):
        prefixes.append(prompt.prefix)
        return brain(prompt)

    project.goldens(brains.refund_golden(10))
    project.config(model="m", base_url=serve(listening).url)
    metrics = project.run(NIGHTLY).gate["metrics"]
    assert [metrics["operators"][name]["rho"] for name in NIGHTLY_OPERATORS] == [rho] * 6
    assert (metrics["rho"], list(metrics["deliveries"])) == (rho, ["prefill"])
    assert "Answer:" in prefixes
    assert any(prefix.endswith("... ...\nAnswer:") for prefix in prefixes)


def test_the_operators_apply_to_public_traces(shared):
    lines = (shared / "data" / "traces.jsonl").read_text(encoding="utf-8").splitlines()
    for name, found in edits_by_operator([json.loads(line) for line in lines]).items():
        assert len(found) / len(lines) >= {"fact_reversal": 0.3, "add_mistake": 0.85}.get(name, 0.95)
        assert on_answer(found) == []
