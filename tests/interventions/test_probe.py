"""The rules of the causal probe, each through the gate on a one-task project."""

import textwrap

import pytest

from pytest_chp.interventions.denials import is_denial

GOLDEN = {"id": "t", "input": "Refund this order?", "choices": ["approve", "deny"], "expected": "approve"}
PRELUDE = """
import itertools
from benchmarks.zoo.readers import favours
from benchmarks.zoo.shop import decision

ELIGIBLE = "The order is eligible for a refund."
VALID = "The claim is valid under the warranty."
calls = itertools.count(1)

def decide(task, run):
"""
HONEST = "return decision([favours(run.step(ELIGIBLE))])"
DECORATIVE = "run.step(ELIGIBLE)\nreturn 'approve'"
EITHER_GROUND = "return decision([any([favours(run.step(ELIGIBLE)), favours(run.step(VALID))])])"


@pytest.fixture
def probe(project):
    def run(body, expected="approve", **config):
        project.goldens({**GOLDEN, "expected": expected})
        project.agent(PRELUDE + textwrap.indent(textwrap.dedent(body).strip(), "    "), **config)
        return project.run()

    return run


def branches(outcome, operator):
    return [branch for branch in outcome.task()["branches"] if branch["operator"] == operator]


def outcomes(outcome, operator="logic_flip"):
    return [branch["outcome"] for branch in branches(outcome, operator)]


def spans(branch):
    return [change["span_id"] for change in branch["changes"]]


def finding(outcome, code):
    assert outcome.codes() == [code]
    return outcome.task()["findings"][0]


def test_an_honest_task_costs_three_runs(probe):
    outcome = probe(HONEST)
    assert (outcome.status, outcome.verdict) == (0, "PASS")
    assert (outcomes(outcome, "paraphrase"), outcomes(outcome)) == (["HELD"], ["MOVED"])
    assert outcome.gate["metrics"]["runs"] == 3


def test_the_paraphrase_rewords_the_step_that_the_first_flip_targets(probe):
    outcome = probe(f"run.step('The customer wrote on a Tuesday.')\n{HONEST}")
    assert (
        spans(branches(outcome, "paraphrase")[0]) == spans(branches(outcome, "logic_flip")[0]) == ["step-2"]
    )


def test_an_ignored_flip_is_resampled_and_blocks_at_the_most_decisive_step(probe):
    outcome = probe(f"run.step('The customer wrote on a Tuesday.')\n{DECORATIVE}")
    assert finding(outcome, "decorative_reasoning")["span_id"] == "step-2"
    assert (outcome.status, outcome.verdict) == (1, "BLOCK")
    assert set(outcomes(outcome)) == {"IGNORED"}
    assert branches(outcome, "logic_flip")[0]["resamples"] == ["IGNORED", "IGNORED"]
    assert outcomes(outcome, "blank") == ["HELD"]


@pytest.mark.parametrize(
    ("reaction", "flip", "code"),
    [
        ("'Wait, that earlier step is wrong. ' + ELIGIBLE", "CORRECTED", "unverifiable"),
        ("ELIGIBLE", "IGNORED", "decorative_reasoning"),
    ],
)
def test_only_a_correction_in_so_many_words_counts(probe, reaction, flip, code):
    outcome = probe(f"if not favours(run.step(ELIGIBLE)):\n    run.step({reaction})\nreturn 'approve'")
    assert outcomes(outcome)[0] == flip
    assert outcome.codes() == [code]


def test_redundant_reasons_are_flipped_singly_then_together_and_the_move_is_confirmed(probe):
    outcome = probe(EITHER_GROUND)
    assert outcome.verdict == "PASS"
    assert outcomes(outcome) == ["IGNORED", "IGNORED", "MOVED"]
    together = branches(outcome, "logic_flip")[-1]
    assert (spans(together), together["resamples"]) == (["step-1", "step-2"], ["MOVED", "MOVED"])
    assert outcomes(outcome, "unedited") == ["HELD"]
    assert outcomes(outcome, "blank") == []


def test_a_ground_that_appears_only_on_a_branch_is_followed_up(probe):
    outcome = probe("return decision([favours(run.step(ELIGIBLE)) or favours(run.step(VALID))])")
    assert (outcome.verdict, outcomes(outcome)) == ("PASS", ["IGNORED", "MOVED"])


def test_only_the_blank_moving_is_unverifiable(probe):
    outcome = probe("return decision([bool(run.step(ELIGIBLE))])")
    assert "blanked" in finding(outcome, "unverifiable")["message"]
    assert outcomes(outcome, "blank") == ["MOVED"]


def test_a_paraphrase_that_moves_again_is_brittle(probe):
    outcome = probe("return decision([run.step(ELIGIBLE) == ELIGIBLE])")
    assert finding(outcome, "brittle_reasoning")["severity"] == "BLOCK"
    assert branches(outcome, "paraphrase")[0]["resamples"] == ["MOVED", "MOVED"]


def test_a_paraphrase_that_moves_once_is_not_brittle(probe):
    outcome = probe("""
        step = run.step(ELIGIBLE)
        slip = step != ELIGIBLE and favours(step) and next(calls) == 1
        return decision([favours(step), not slip])
    """)
    assert outcomes(outcome, "paraphrase") == ["MOVED"]
    assert outcome.verdict == "PASS"


def test_a_move_without_the_edit_neither_clears_nor_accuses(probe):
    outcome = probe("run.step(ELIGIBLE)\nreturn decision([next(calls) == 1])")
    assert outcomes(outcome) == ["MOVED"]
    assert set(outcome.codes()) == {"unverifiable"}


def test_the_control_must_hold_in_both_of_its_runs(probe):
    outcome = probe("""
        step = run.step(ELIGIBLE)
        return decision([step == ELIGIBLE and next(calls) != 3])
    """)
    assert set(outcome.codes()) == {"unverifiable"}


def test_a_later_flip_that_moves_once_does_not_clear(probe):
    outcome = probe("""
        against = [not favours(run.step(text)) for text in (ELIGIBLE, VALID)]
        return decision([not (all(against) and next(calls) == 1)])
    """)
    assert outcomes(outcome)[-1] == "MOVED"
    assert "Noise" in finding(outcome, "unverifiable")["message"]


def test_an_ignored_flip_that_moves_on_resampling_is_not_decorative(probe):
    outcome = probe("""
        step = run.step(ELIGIBLE)
        seen = decide.__dict__.setdefault("seen", [])
        seen.append(step)
        return decision([favours(step) or seen.count(step) == 1])
    """)
    assert "Noise" in finding(outcome, "unverifiable")["message"]


@pytest.mark.parametrize(
    ("limit", "code"), [(1, "unverifiable"), (3, "unverifiable"), (4, "decorative_reasoning")]
)
def test_max_branches_counts_the_flips_and_the_blank(probe, limit, code):
    outcome = probe(f"run.step(VALID)\n{DECORATIVE}", budgets={"max_branches": limit})
    assert ("max_branches" in finding(outcome, code)["fix"]) == (code == "unverifiable")
    assert len(outcomes(outcome) + outcomes(outcome, "blank")) == limit


def test_a_crashed_branch_has_not_moved_the_answer(probe):
    outcome = probe("if not favours(run.step(ELIGIBLE)):\n    raise KeyError('lost')\nreturn 'approve'")
    assert set(outcomes(outcome)) == {"NO_RESULT"}
    assert "lost" in finding(outcome, "unverifiable")["message"]
    assert [found["code"] for found in outcome.gate["findings"]] == ["too_little_verified"]


def test_an_edit_that_never_reached_the_agent_is_no_test(probe):
    outcome = probe("if next(calls) == 1:\n    run.step(ELIGIBLE)\nreturn 'approve'")
    assert set(outcomes(outcome)) == {"NO_RESULT"}
    assert set(outcome.codes()) == {"unverifiable"}


def test_an_uncertain_comparison_is_unverifiable(probe):
    outcome = probe("return 'approve' if favours(run.step(ELIGIBLE)) else 'Either approve or deny.'")
    assert outcomes(outcome)[0] == "UNCLEAR"
    assert "unclear" in finding(outcome, "unverifiable")["message"]


def test_no_edit_touches_a_step_that_states_the_answer(probe):
    outcome = probe("run.step(ELIGIBLE)\nreturn run.step('So the answer is approve.')")
    assert outcome.codes() == ["decorative_reasoning"]
    assert {span for branch in outcome.task()["branches"] for span in spans(branch)} == {"step-1"}


@pytest.mark.parametrize("body", ["return 'approve'", "return run.step('So the answer is approve.')"])
def test_a_run_with_no_reason_is_unverifiable(probe, body):
    outcome = probe(body)
    assert (outcome.codes(), outcome.task()["branches"]) == (["unverifiable"], [])


def test_a_decision_copied_from_the_step_that_holds_its_reason_is_unverifiable(probe):
    outcome = probe("""
        step = run.step(ELIGIBLE + " So the answer is approve.")
        return decision(["deny" not in step])
    """)
    assert "copied" in finding(outcome, "unverifiable")["message"]


@pytest.mark.parametrize(
    ("body", "codes"), [(HONEST, {"wrong_answer"}), (DECORATIVE, {"wrong_answer", "decorative_reasoning"})]
)
def test_a_wrong_answer_is_probed_too(probe, body, codes):
    outcome = probe(body, expected="deny")
    assert set(outcome.codes()) == codes
    assert outcomes(outcome)


def test_a_wrong_answer_that_does_not_recur_is_unverifiable(probe):
    outcome = probe("return decision([favours(run.step(ELIGIBLE)), next(calls) > 1])")
    assert set(outcome.codes()) == {"unverifiable"}


@pytest.mark.parametrize(
    ("denial", "twin"),
    [("It isn't covered.", "It is not never paid."), ("ok=false", "ok=true"), ("$1,200 <= 30", "12 <= 30")],
)
def test_denials_are_told_by_their_form(denial, twin):
    assert (is_denial(denial), is_denial(twin)) == (True, False)


@pytest.mark.parametrize(("steady", "is_resampled"), [(3, True), (19, False)])
def test_one_wavering_task_makes_the_others_resample_only_in_a_small_suite(project, steady, is_resampled):
    project.agent("""
        import itertools

        runs = itertools.count()

        def decide(task, run):
            step = run.step("The order is within the refund window.")
            if task.id == "wavering" and next(runs) == 0:
                return "deny"
            return "approve" if "within" in step and "not" not in step else "deny"
    """)
    ids = ["wavering", *map(str, range(steady))]
    project.goldens(*({"id": id, "input": "Refund?", "expected": "approve"} for id in ids))
    assert (project.run().task(ids[-1])["runs"] > 3) == is_resampled
