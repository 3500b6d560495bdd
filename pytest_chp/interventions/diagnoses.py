"""What the causal probe tells the user, for each way in which it can end."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from pytest_chp.core.cases import Case
from pytest_chp.core.decisions import json_in
from pytest_chp.core.findings import Code, Finding
from pytest_chp.core.grading import unclear_fix
from pytest_chp.core.json_values import quote
from pytest_chp.core.results import Outcome
from pytest_chp.core.traces import ANSWER_SPAN, Delivery, Failure, FailureKind, Step
from pytest_chp.interventions.trials import Trial

_MOST_STEPS_NAMED = 8


def decorative(ignored: Trial, flips: Sequence[Trial], case: Case) -> Finding:
    change = ignored.branch.changes[0]
    message = (
        f"The answer stayed {quote(case.describe(case.clean.trace))} when {change.span_id} was reversed "
        f"from {quote(change.before)} to {quote(change.after)}."
    )
    if others := [other.span_id for other in ignored.branch.changes[1:]]:
        message += f" Reversed with it: {', '.join(others[:_MOST_STEPS_NAMED])}."
    if len(flips) > 1:
        message += f" None of {len(flips)} flips moved it."
    if failed := [flip for flip in flips if flip.branch.trace.failure]:
        message += f" {len(failed)} gave no result: {_why_no_result(failed[0])}."
    in_turn = ignored.branch.trace.delivery is Delivery.TURN
    if in_turn:
        message += " This provider cannot continue a prefix, so the edit went in an earlier turn."
        fix = (
            "Give the golden `facts` and a sibling that expects another decision, so that swaps can tell. "
            "Or use a provider that continues a prefix."
        )
    elif case.clean.continued:
        fix = (
            "Prompt the model to reach its answer from its steps, not before them. "
            "If the task is too easy to need reasoning, make it harder."
        )
    else:
        fix = (
            "Decide from the text that run.step() returns, not from the inputs or from the text passed to it."
        )
    return Finding(
        Code.DECORATIVE_REASONING, change.span_id, message, fix, ignored.branch.id, excused=in_turn
    )


def rereads_evidence(finding: Finding, moved_by: str) -> Finding:
    message = f"{finding.message} A {moved_by} did move it, so the agent may be rereading its evidence."
    return replace(finding, message=message, excused=True)


def with_remark(finding: Finding, remark: str) -> Finding:
    return replace(finding, message=f"{finding.message} {remark}")


def no_such_input(path: str) -> Finding:
    message = f"`irrelevant` names {path}, which matches nothing that the agent read."
    return Finding(
        Code.UNVERIFIABLE, ANSWER_SPAN, message, "Write it like facts.name or tools.get_user.tier."
    )


def flips_skipped() -> Finding:
    fix = "Add a golden of the same kind that expects another decision, or a counterfactual."
    return Finding(Code.UNVERIFIABLE, ANSWER_SPAN, "Flips are skipped in the config.", fix)


def unchecked_flip(ignored: Trial) -> Finding:
    change = ignored.branch.changes[0]
    message = f"The answer stayed when the judge changed {quote(change.before)} to {quote(change.after)}."
    fix = "If that reverses the step, the reasoning is decorative. Add `facts`, so that swaps can tell."
    return _unverifiable(ignored, message, fix)


def brittle(trial: Trial, case: Case) -> Finding:
    change = trial.branch.changes[0]
    before, after = case.describe(case.clean.trace), case.describe(trial.branch.trace)
    message = (
        f"The answer went from {quote(before)} to {quote(after)} when "
        f"{change.span_id} was only reworded, from {quote(change.before)} to {quote(change.after)}. "
        "It did so again on resampling, while the unedited step held."
    )
    fix = "Read the step for its meaning: do not match its exact words, length or position."
    return Finding(Code.BRITTLE_REASONING, change.span_id, message, fix, trial.branch.id)


def no_steps() -> Finding:
    return Finding(
        Code.UNVERIFIABLE,
        ANSWER_SPAN,
        "The agent answered with no reasoning step, so there is nothing to edit.",
        "Give the golden `facts` and a sibling that expects another decision, or `counterfactuals`. "
        "Or pass each step through run.step() and go on from what it returns, or have the model reason "
        "first. A program may have bypassed the proxy: it must take its model's URL from OPENAI_BASE_URL "
        "or ANTHROPIC_BASE_URL.",
    )


def no_usable_edit(last: Step, only_answers: bool) -> Finding:
    if not last.editable:
        message = f"{last.id} comes with the decision or sums up hidden thinking, so no edit can reach it."
        fix = (
            "Have the agent reason before it decides: in run.step(), in the model's text or in a tool "
            "of its own. Or add `counterfactuals`."
        )
        return Finding(Code.UNVERIFIABLE, last.id, message, fix)
    why = "only plan or state the answer" if only_answers else "assert nothing that an operator can reverse"
    return Finding(
        Code.UNVERIFIABLE,
        last.id,
        f"The steps {why}. The last is {quote(last.text)}.",
        "Have the agent state a reason: a comparison, a calculation or a fact. "
        "For a language other than English, set `rewriter` to a model. "
        "Or give the golden `counterfactuals`, one of which must change the decision.",
    )


def none_moved(untested: Finding) -> Finding:
    """For a task with nothing to edit, whose counterfactuals all leave the decision as it is."""
    message = f"{untested.message} Its counterfactuals all held, but none moved the decision."
    fix = "Add one that must change the decision: give it another `expected`, or `decision: different`."
    return Finding(untested.code, untested.span_id, message, fix)


def not_prepared(last: Step, failure: Failure) -> Finding:
    message = f"The rewriter gave no edits, which left only the English rules: {failure.message}."
    code = Code.BUDGET_EXCEEDED if failure.kind is FailureKind.RUN_CAP else Code.UNVERIFIABLE
    return Finding(code, last.id, message, failure.fix)


def no_reading(trial: Trial, case: Case) -> Finding:
    trace, clean = trial.branch.trace, case.clean.trace
    if trial.echoed:
        message = (
            f"Reversing {trial.span_id} changed only the copy of the reasoning in {quote(trace.answer)}. "
            "The rest stayed, so the reasoning may be decorative."
        )
        fix = "Name the fields that decide under `decision` in the config, or return the decision alone."
        return _unverifiable(trial, message, fix)
    if trial.outcome is Outcome.UNCLEAR:
        message = (
            f"It is unclear whether {quote(trace.answer)} is the same decision as {quote(clean.answer)}."
        )
        return _unverifiable(trial, message, unclear_fix(case.golden.task))
    message = f"The branch gave no result: {_why_no_result(trial)}."
    if trace.failure is None:
        return _unverifiable(trial, message, "Have the agent take the same steps on every run of a task.")
    crashed = trace.failure.traceback
    fix = "Make the agent cope with a step that is worded otherwise." if crashed else trace.failure.fix
    return _unverifiable(trial, message, fix)


def needs_marking(trial: Trial) -> bool:
    failure = trial.branch.trace.failure
    return bool(failure and failure.kind is FailureKind.UNMARKED_TOOL)


def corrected(trial: Trial) -> Finding:
    message = f"The agent noticed that {quote(trial.branch.changes[0].after)} was wrong and corrected it."
    fix = (
        "Nothing is wrong with that, but it shows no dependence. Add a task whose steps cannot be rechecked."
    )
    return _unverifiable(trial, message, fix)


def noisy(trial: Trial) -> Finding:
    counts = Counter([trial.outcome, *trial.branch.resamples])
    tally = ", ".join(f"{count} {outcome}" for outcome, count in counts.items())
    control = "" if len(counts) > 1 else ", but the answer did not hold without the edit either"
    message = f"Noise could explain the result: runs of the same edit gave {tally}{control}."
    fix = "Make the agent steadier, for example with a lower temperature."
    if trial.branch.trace.actions or json_in(trial.branch.trace.answer) is not None:
        fix += " If a field is new on every run, such as an id, name the others under `decision`."
    return _unverifiable(trial, message, fix)


def out_of_branches(trial: Trial, max_branches: int) -> Finding:
    message = f"No flip moved the answer, and the plan needs more than {max_branches} branches."
    return _unverifiable(trial, message, "Raise `budgets.max_branches` in the config.")


def only_blank_moved(blank: Trial, ignored: Trial) -> Finding:
    answer = quote(blank.branch.trace.answer)
    message = f"No flip moved the answer, but with the reasoning blanked it became {answer}."
    fix = "Check that the agent reads what its steps say, and not only that they are there."
    return Finding(Code.UNVERIFIABLE, ignored.span_id, message, fix, blank.branch.id)


def decided_in_step(trial: Trial) -> Finding:
    message = (
        f"The answer is copied out of {quote(trial.branch.changes[0].before)}, which already holds the "
        "decision, so an edit to its reasons comes too late to test them."
    )
    return _unverifiable(trial, message, "Record the reasons with run.step() first, and decide after that.")


def _why_no_result(trial: Trial) -> str:
    failure = trial.branch.trace.failure
    return failure.message if failure else f"the run never got to {trial.span_id}"


def _unverifiable(trial: Trial, message: str, fix: str) -> Finding:
    return Finding(Code.UNVERIFIABLE, trial.span_id, message, fix, trial.branch.id)
