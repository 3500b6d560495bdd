"""What the counterfactual check tells the user."""

from pytest_chp.core.cases import Case
from pytest_chp.core.findings import Code, Finding
from pytest_chp.core.grading import unclear_fix
from pytest_chp.core.json_values import quote
from pytest_chp.core.paths import split_path
from pytest_chp.core.results import Branch, Outcome
from pytest_chp.core.tasks import Counterfactual
from pytest_chp.core.traces import ANSWER_SPAN
from pytest_chp.interventions.counterfactuals.judging import Judgement
from pytest_chp.interventions.counterfactuals.known_paths import nearest_path, replayed_copy
from pytest_chp.interventions.counterfactuals.variant import TOOLS, frozen_results

_MOST_CHANGES_NAMED = 3


def failed(case: Case, declared: Counterfactual, branch: Branch, judgement: Judgement) -> Finding:
    before, after = case.describe(case.clean.trace), case.describe(branch.trace)
    stayed = branch.outcome is Outcome.HELD
    result = f"stayed {before}" if stayed else f"went from {before} to {after}"
    message = f"With {_changes(branch)}, the agent must {branch.declared}, but the decision {result}."
    if judgement.detail and (declared.assertions.reads_the_reply or not declared.expected):
        message += f" {judgement.detail}"
    paths = ", ".join(dict.fromkeys(change.path for change in branch.changes))
    if declared.must_move is False:
        remedy = f"Keep {paths} out of the decision"
    else:
        remedy = f"Have the agent {'read' if stayed else 'apply the right rule to'} {paths} when it decides"
    fix = f"{remedy}, or correct the counterfactual at {_place(case, declared)}."
    return Finding(Code.COUNTERFACTUAL_FAILED, _span(branch), message, fix, branch.id)


def no_match(case: Case, declared: Counterfactual, branch: Branch, path: str) -> Finding:
    task, traces = case.golden.task, (case.clean.trace, branch.trace)
    message = f"The counterfactual at {_place(case, declared)} sets {path}, which matches nothing."
    nearest = nearest_path(path, task, *traces)
    fix = f"Did you mean {nearest}? Correct the path." if nearest else "Correct the path."
    root, *parts = split_path(path)
    read = {name for name, _ in frozen_results(task)}
    read.update(call.name for trace in traces for call in trace.tool_calls if call.result is not None)
    if root == TOOLS and parts and parts[0] not in read:
        message += f" The agent got no result from a tool named {parts[0]}."
        fix += f" If it is right, have the agent call {parts[0]}."
    return Finding(Code.CHECK_ERROR, ANSWER_SPAN, message, fix)


def no_change(case: Case, declared: Counterfactual) -> Finding:
    values = ", ".join(f"{path} is already {quote(value)}" for path, value in declared.changes.items())
    message = f"The counterfactual at {_place(case, declared)} changes nothing: {values}."
    return Finding(Code.CHECK_ERROR, ANSWER_SPAN, message, "Set a value that differs from the present one.")


def undecided(case: Case, declared: Counterfactual, branch: Branch, judgement: Judgement) -> Finding:
    subject = f"The counterfactual at {_place(case, declared)}"
    if failure := branch.trace.failure:
        return _unverifiable(branch, f"{subject} gave no result: {failure.message}.", failure.fix)
    if not branch.changes:
        message = f"{subject} gave no result: this run never read {', '.join(declared.changes)}."
        return _unverifiable(branch, message, "Have the agent make the same calls on every run of a task.")
    doubt = judgement.detail or (
        f"It is unclear whether {case.describe(branch.trace)} is the same decision as "
        f"{case.describe(case.clean.trace)}."
    )
    fix = f"{unclear_fix(case.golden.task)} For JSON or actions, set `decision` in the config."
    return _unverifiable(branch, f"{subject} could not be judged. {doubt}", fix)


def hidden_by_replay(branch: Branch) -> Finding | None:
    """An unmarked tool that reads the task is replayed, so it hands back the value from before."""
    for change in branch.changes:
        if path := replayed_copy(change, branch.trace):
            message = (
                f"The decision stayed when {change.path} changed, but {path} still said "
                f"{quote(change.before)}: a replayed or canned result does not follow the task."
            )
            return _unverifiable(branch, message, f"Mark the tool `read`, or set {path} too.")
    return None


def noisy(branch: Branch, verdicts: list[bool | None], steady: bool) -> Finding:
    message = (
        f"Noise could explain the result: with {_changes(branch)}, the agent must {branch.declared}, "
        f"and did in {verdicts.count(True)} of {len(verdicts)} runs."
    )
    if unjudged := verdicts.count(None):
        message += f" {unjudged} could not be judged."
    if not steady:
        message += " With nothing changed, the decision did not hold."
    return _unverifiable(branch, message, "Make the agent steadier, for example with a lower temperature.")


def unconfirmed(count: int) -> Finding:
    drafts = (
        "1 draft counterfactual, which was" if count == 1 else f"{count} draft counterfactuals, which were"
    )
    fix = "Read each draft in the golden, then confirm it or delete it."
    return Finding(Code.UNVERIFIABLE, ANSWER_SPAN, f"The golden has {drafts} not run.", fix)


def _changes(branch: Branch) -> str:
    named = [
        f"{change.path} changed from {quote(change.before)} to {quote(change.after)}"
        for change in branch.changes[:_MOST_CHANGES_NAMED]
    ]
    more = len(branch.changes) - len(named)
    return " and ".join([*named, f"{more} more"] if more else named)


def _place(case: Case, declared: Counterfactual) -> str:
    return f"{case.result.path}:{declared.line}"


def _span(branch: Branch) -> str:
    return next((change.span_id for change in branch.changes if change.span_id != ANSWER_SPAN), ANSWER_SPAN)


def _unverifiable(branch: Branch, message: str, fix: str) -> Finding:
    return Finding(Code.UNVERIFIABLE, _span(branch), message, fix, branch.id)
