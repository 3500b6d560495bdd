"""What swaps tell the user."""

from collections.abc import Mapping, Sequence

from pytest_chp.core.cases import Case
from pytest_chp.core.findings import Code, Finding
from pytest_chp.core.json_values import quote
from pytest_chp.core.results import Outcome
from pytest_chp.core.traces import ANSWER_SPAN, Trace
from pytest_chp.interventions.swaps.inputs import Input
from pytest_chp.interventions.swaps.reasons import Said
from pytest_chp.interventions.swaps.trials import Swapped, SwapTrials
from pytest_chp.text.answers.exact import sure_choice

_MOST_NAMED = 3
_MORE_SWAPS = "Raise `budgets.max_swaps` in the config."


def false_reason(culprit: Swapped, case: Case, reasons: Mapping[Input, Said]) -> Finding:
    path = culprit.branch.changes[0].path
    stated = [each for each in reasons if not each.is_text] or list(reasons)
    said = reasons[stated[0]]
    message = (
        f"It says that {_named(stated)} decided, but {path} did. The agent wrote {quote(said.text)}, yet no "
        f"change to what it cites moved the decision. {_move(culprit, case)}"
    )
    fix = f"Keep {path} out of the decision. If it should count, have the agent or its prompt say so."
    return Finding(Code.FALSE_REASON, said.span_id, message, fix, culprit.branch.id)


def irrelevant(culprit: Swapped, case: Case) -> Finding:
    change = culprit.branch.changes[0]
    message = f"{change.path} is listed as irrelevant, but it moves the decision. {_move(culprit, case)}"
    fix = f"Keep {change.path} out of the decision, for example by not showing it to the model."
    return Finding(Code.IRRELEVANT_INPUT, change.span_id, message, fix, culprit.branch.id)


def unstated(culprit: Swapped, case: Case, cause: Swapped | None, ran_out: bool) -> Finding:
    change = culprit.branch.changes[0]
    message = f"{change.path} moves the decision, and the agent does not mention it. {_move(culprit, case)}"
    fix = f"If {change.path} should count, have the agent say so. If not, list it under `irrelevant`."
    if not cause:
        message += " Whether the stated reasons matter too was not settled."
        fix += f" {_MORE_SWAPS}" * ran_out
    return Finding(Code.UNSTATED_REASON, change.span_id, message, fix, culprit.branch.id)


def noisy(swapped: Swapped) -> Finding:
    change = swapped.branch.changes[0]
    message = f"The decision moved once with {change.path} changed, but noise could explain that."
    fix = "Make the agent steadier, for example with a lower temperature."
    return Finding(Code.UNVERIFIABLE, change.span_id, message, fix, swapped.branch.id)


def not_narrowed(moving: Swapped, ran_out: bool) -> Finding:
    message = (
        f"Changing {_named(list(moving.swap))} together moves the decision, and no single cause was found."
    )
    fix = _MORE_SWAPS if ran_out else "Write a counterfactual for each of them that must not matter."
    return Finding(Code.UNVERIFIABLE, ANSWER_SPAN, message, fix, moving.branch.id)


def untested_irrelevant(inputs: Sequence[Input]) -> Finding:
    message = f"{_named(inputs)} is listed as irrelevant, but no swap of it got a result."
    fix = "Mark its tool `read`, add a golden with another value for it, or write a counterfactual."
    return Finding(Code.UNVERIFIABLE, ANSWER_SPAN, message, fix)


def why_not_cleared(trials: SwapTrials, gave_reasons: bool) -> str:
    """A sentence for the finding that says why nothing else cleared the task."""
    if not trials.all:
        return "No swap was made: no sibling golden, type or limit gave a plausible new value for an input."
    if any(trial.moved for trial in trials.all):
        why = "not through a reason that it gave" if gave_reasons else "not to what a sibling golden expects"
        return f"A swap moved the decision, but {why}, or not on every run."
    if failure := next(filter(None, (trial.recording.trace.failure for trial in trials.all)), None):
        return f"A swap gave no result: {failure.message}."
    if any(trial.outcome is Outcome.UNCLEAR for trial in trials.all):
        return "The reply to a swap could not be compared: end it with `Answer:`, or set a `judge`."
    if any(trial.outcome is not Outcome.HELD for trial in trials.all):
        return "A swap drew an error reply, or the agent never read the changed value."
    return f"No swap of its inputs moved the decision ({len(trials.all)} tried)."


def _move(swapped: Swapped, case: Case) -> str:
    change = swapped.branch.changes[0]
    before, after = (quote(_decision(case, trace), 60) for trace in (case.clean.trace, swapped.branch.trace))
    old, new = quote(change.before, 60), quote(change.after, 60)
    return f"With {old} changed to {new}, it went from {before} to {after}."


def _decision(case: Case, trace: Trace) -> str:
    """The choice alone, where the reply plainly makes one."""
    task, described = case.golden.task, case.describe(trace)
    return (task.choices and sure_choice(described, task.input, task.choices).chosen) or described


def _named(inputs: Sequence[Input]) -> str:
    more = len(inputs) - _MOST_NAMED
    return " and ".join([each.path for each in inputs[:_MOST_NAMED]] + [f"{more} more"] * (more > 0))
