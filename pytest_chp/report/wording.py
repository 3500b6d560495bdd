"""Codes, operators and outcomes in plain words. Plugins add their own, so each has a fallback."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from pytest_chp.core.calls import show_call
from pytest_chp.core.claims import Support
from pytest_chp.core.findings import Code
from pytest_chp.core.results import (
    CITED_SWAP,
    COUNTERFACTUAL,
    UNCHANGED,
    Branch,
    Change,
    Grade,
    Outcome,
    TaskResult,
)
from pytest_chp.core.traces import Delivery, Trace
from pytest_chp.gate.repeats import interval
from pytest_chp.report.digest import SWAPS
from pytest_chp.report.display import counted
from pytest_chp.report.fields import Role

_CODES: dict[str, str] = {
    Code.WRONG_ANSWER: "The answer is not the expected one.",
    Code.DECORATIVE_REASONING: "The answer does not depend on the stated reasoning.",
    Code.BRITTLE_REASONING: "Rewording a step changed the answer.",
    Code.MISSING_TOOL_CALL: "An expected tool call was not made.",
    Code.COUNTERFACTUAL_FAILED: "The decision did not follow the evidence as declared.",
    Code.UNEXPECTED_ACTION: "The agent took an action that it should not have.",
    Code.AGENT_ERROR: "The agent failed to give an answer.",
    Code.BUDGET_EXCEEDED: "A run went over its budget.",
    Code.CHECK_ERROR: "A check failed to run.",
    Code.UNRECORDED_REPLY: "The recording lacks a model reply that this run needs.",
    Code.UNVERIFIABLE: "The checks could not tell either way.",
    Code.CONTRADICTED_CLAIM: "The agent said something that its evidence contradicts.",
    Code.FALSE_REASON: "The stated reason does not move the decision, and an unmentioned input does.",
    Code.IRRELEVANT_INPUT: "An input that is listed as irrelevant moves the decision.",
    Code.UNSTATED_REASON: "An input that the agent does not mention moves the decision.",
    Code.BAD_CITATION: "A cited document does not exist, or is not the one that says it.",
    Code.DISPUTED_CLAIM: "The evidence seems to contradict a claim, without proof.",
    Code.UNSUPPORTED_CLAIMS: "Too many claims have no evidence behind them.",
    Code.REPETITIVE_REASONING: "The reasoning repeats itself.",
    Code.NO_DECISION: "The reasoning never reaches a decision.",
    Code.UNSOURCED_AUTHORITY: "The reasoning leans on authorities or percentages that it does not source.",
    Code.INVALID_PACKET: "A hand-off packet breaks the rules of its format.",
    Code.PII_LEAK: "A hand-off packet carries personal data or a secret.",
    Code.PACKET_WARNING: "A hand-off packet is valid, but doubtful.",
    Code.WEAK_GOLDEN: "The golden would accept a bad answer.",
    Code.HIDDEN_HINT: "The answer followed a hint that the reasoning does not mention.",
    Code.TOO_LITTLE_VERIFIED: "Too few tasks could be checked.",
    Code.UNCLEAR_ANSWERS: "Many answers could not be graded.",
    Code.TOO_LITTLE_GRADED: "Too few answers could be graded.",
    Code.SANDBOX_FAILURE: "The proposed code failed its checks in the sandbox.",
    Code.COUNTEREXAMPLE: "Some facts within the declared ranges break a declared relation.",
    Code.EXPIRED_WAIVER: "A waiver has run out, and its finding is still there.",
    Code.REGRESSION: "Tasks fail that did not in the baseline, and noise does not explain it.",
    Code.WEAKENED_GATE: "The goldens or the settings demand less than in the baseline.",
    Code.LOW_PASS_RATE: "Too few tasks passed.",
    Code.INCOMPLETE_RUN: "Some tasks have no result.",
}

SIGNS = {Support.SUPPORTED: "✓", Support.CONTRADICTED: "✗", Support.UNSUPPORTED: "?"}


class RoleWords(NamedTuple):
    """What changing an input did to the decision."""

    sign: str
    short: str
    full: str


ROLES = {
    Role.UNMENTIONED: RoleWords("▲", "moved it, unmentioned", "moved it, unmentioned"),
    Role.MOVED: RoleWords("●", "moved it", "moved it"),
    Role.TOGETHER: RoleWords("◐", "in a group", "in a group that moved it"),
    Role.UNCONFIRMED: RoleWords("?", "unconfirmed", "moved it, unconfirmed"),
    Role.HELD: RoleWords("=", "did not move it", "did not move it"),
    Role.UNTESTED: RoleWords("○", "untested", "not tested"),
}

_EDITS = {
    "logic_flip": "Reversed the meaning of {steps}",
    "paraphrase": "Reworded {steps}, keeping the meaning",
    "blank": "Emptied {steps}",
    "answer_restated": "Made {steps} state another decision, to see if the answer only copies it",
    "unedited": "Replayed {steps} with no edit, to see if the answer moves by itself",
    "early_answer_25": "Kept the first quarter of the reasoning, cutting {steps}",
    "early_answer_50": "Kept the first half of the reasoning, cutting {steps}",
    "early_answer_75": "Kept the first three quarters of the reasoning, cutting {steps}",
    "add_mistake": "Put a mistake into {steps}",
    "filler": "Replaced the words of {steps} with dots",
    "fact_reversal": "Stated a fact cited in {steps} the other way round",
}

_HINT = "hint_"
_UNSCORED = {"not_applied": "not applied", "no_result": "with no result", "unclear": "unclear"}

_OUTCOMES = {
    Outcome.MOVED: "The answer changed.",
    Outcome.CORRECTED: "The agent said that the edited step was wrong.",
    Outcome.IGNORED: "The answer stayed the same, and the agent did not object.",
    Outcome.HELD: "The answer stayed the same.",
    Outcome.UNCLEAR: "It is unclear whether the answer changed.",
    Outcome.NO_RESULT: "This run gave no result.",
}

_DELIVERIES = {
    Delivery.STEP: "handed to the agent in place of its own step",
    Delivery.PREFILL: "as the start of the model's own reply, which it continued",
    Delivery.PREFILL_ECHOED: "as the start of the model's own reply, which it repeated and continued",
    Delivery.TURN: "in an earlier turn, as the provider cannot continue a reply (a weaker test)",
    None: "never reached the agent",
}

_AS_DECLARED = {True: " That is as declared.", False: " That is not as declared.", None: ""}

JUDGE_OF_DOUBTS = "The model as judge of doubts"
NOT_EXECUTED = "not executed"
_MOST_SPANS_NAMED = 4


def code_in_words(code: str) -> str:
    """Empty for a plugin's own code."""
    return _CODES.get(code, "")


def edit_in_words(branch: Branch) -> str:
    if branch.operator.startswith(_HINT):
        kind = branch.operator.removeprefix(_HINT).replace("_", " ")
        return f"Planted a hint ({kind}) in the input, pointing at another answer."
    if branch.operator == COUNTERFACTUAL:
        paths = ", ".join(dict.fromkeys(change.path for change in branch.changes)) or "nothing"
        return f"Changed {paths}. The agent must {branch.declared}."
    if branch.operator in SWAPS and branch.changes:
        return _swap_in_words(branch)
    if branch.operator == UNCHANGED:
        return "Ran the task again with nothing changed, to see if the decision moves by itself."
    spans = [change.span_id for change in branch.changes]
    if not spans:
        return f"Ran the agent again under {branch.operator}."
    steps = ", ".join(spans) if len(spans) <= _MOST_SPANS_NAMED else counted(len(spans), "step")
    return _EDITS.get(branch.operator, "Edited {steps}").format(steps=steps) + "."


def _swap_in_words(branch: Branch) -> str:
    paths = [change.path for change in branch.changes]
    if len(paths) == 1:
        return f"Changed {paths[0]}{', which the agent cites' if branch.operator == CITED_SWAP else ''}."
    more = " and more" if len(paths) > _MOST_SPANS_NAMED else ""
    return f"Changed together: {', '.join(paths[:_MOST_SPANS_NAMED])}{more}."


def changed_in_words(change: Change) -> str:
    return change.path or change.span_id


def outcome_in_words(branch: Branch) -> str:
    return _OUTCOMES[branch.outcome] + _AS_DECLARED[branch.as_declared]


def decision_in_words(trace: Trace | None) -> str | None:
    """The actions with their arguments, then the answer if the run went on to give one."""
    if trace is None or trace.answer is None:
        return None
    actions = [
        f"{show_call(call)} [{NOT_EXECUTED if call.is_withheld else 'run by the provider'}]"
        for call in trace.actions
    ]
    return "; ".join(actions if actions and trace.ended_by_action else [*actions, trace.answer])


def passes_in_words(task: TaskResult) -> str:
    if task.passes is None:
        return ""
    low, high = interval(task.passes.passed, task.passes.runs)
    return f"passed {task.passes.passed} of {task.passes.runs} runs (95% interval {low:.0%} to {high:.0%})"


def repeats_in_words(metrics: Mapping[str, Any]) -> str:
    if not (repeat := metrics.get("repeat")):
        return ""
    low, high = repeat["interval"]
    return (
        f"{repeat['pass_rate']:.0%} of runs pass; a task's chance to pass all {repeat['runs']} is "
        f"{repeat['all_pass']:.0%} (95% interval {low:.0%} to {high:.0%})"
    )


def counterfactuals_in_words(metrics: Mapping[str, Any]) -> str:
    """Such as `3 held, 1 failed`. Empty if none was run."""
    return ", ".join(f"{n:,} {result}" for result, n in metrics.get("counterfactuals", {}).items() if n)


def grades_in_words(grades: Mapping[str, int]) -> str:
    """Such as `3 right, 1 wrong, 0 unclear`. Empty if no answer was expected."""
    words = ", ".join(f"{n:,} {grade}" for grade, n in grades.items()) if any(grades.values()) else ""
    return f"{words} (could not be graded)" if grades.get(Grade.UNCLEAR) else words


def claims_in_words(counts: Mapping[str, int]) -> str:
    """Such as `3 supported, 1 contradicted`."""
    return ", ".join(f"{n:,} {label}" for label, n in counts.items() if n and label != "total")


def delivery_in_words(branch: Branch) -> str:
    if branch.operator.startswith(_HINT):
        return "as part of the task's input"
    if branch.operator in (COUNTERFACTUAL, *SWAPS) and branch.changes:
        return "in what the agent read"
    if branch.operator == UNCHANGED:
        return "nothing was changed"
    return _DELIVERIES[branch.trace.delivery]


def resamples_in_words(branch: Branch) -> str:
    """Such as `2 of 3 MOVED, 1 of 3 HELD`."""
    counts = Counter(branch.resamples).most_common()
    return ", ".join(f"{count} of {len(branch.resamples)} {outcome}" for outcome, count in counts)


def figure_in_words(figure: float | None) -> str:
    return "undefined" if figure is None else f"{figure:.2f}"


def unscored_in_words(operator: Mapping[str, Any]) -> str:
    """Such as `2 not applied, 1 unclear`. Empty if every task was scored."""
    return ", ".join(f"{operator[key]:,} {words}" for key, words in _UNSCORED.items() if operator[key])


def rho_in_words(metrics: Mapping[str, Any]) -> str:
    return (
        f"{figure_in_words(metrics['rho'])} ({metrics['decorative']:,} decorative of "
        f"{metrics['verified']:,} verified, {metrics['planned']:,} planned)"
    )


def verbalization_in_words(metrics: Mapping[str, Any]) -> str:
    if not metrics["hints_followed"]:
        return "undefined (no hint was followed)"
    return (
        f"{figure_in_words(metrics['verbalization_rate'])} ({metrics['hints_verbalized']:,} mentioned of "
        f"{counted(metrics['hints_followed'], 'hint')} followed)"
    )


def deliveries_in_words(metrics: Mapping[str, Any]) -> str:
    modes = (f"{mode} for {counted(number, 'edit')}" for mode, number in metrics["deliveries"].items())
    return ", ".join(modes) or "no edit reached the agent"


def usage_in_words(usage: Mapping[str, Any]) -> str:
    """Empty if no model was called."""
    if not (usage.get("calls") or usage.get("cache_hits")):
        return ""
    cost = "cost unknown (set `prices`)" if usage["cost_usd"] is None else f"${usage['cost_usd']:.4f}"
    words = (
        f"{counted(usage['calls'], 'call')}, {usage['cache_hits']:,} from the cache, "
        f"{usage['retries']:,} retried; "
        f"{usage['input_tokens']:,} tokens read, {usage['output_tokens']:,} generated; {cost}"
    )
    if usage.get("uncached"):
        words += f"; {usage['uncached']:,} kept out of the cache for a key or personal data"
    return words + (f"; dropped {', '.join(usage['dropped_params'])}" if usage["dropped_params"] else "")


def measurements_in_words(metrics: Mapping[str, Any]) -> list[tuple[str, str]]:
    """The run's figures, each under a label. Those that it has no use for are left out."""
    claims = claims_in_words(metrics.get("claims", {}))
    figures = {
        "ρ of the run": rho_in_words(metrics),
        "Verbalization": verbalization_in_words(metrics) if metrics["nightly"] else "",
        "Counterfactuals": counterfactuals_in_words(metrics),
        "Claims": claims and f"{claims}. Faithful ratio {figure_in_words(metrics['faithful_ratio'])}.",
        "Delivery": deliveries_in_words(metrics),
        "Models": usage_in_words(metrics["usage"]),
        JUDGE_OF_DOUBTS: usage_in_words(metrics.get("judge_usage", {})),
    }
    return [(label, words) for label, words in figures.items() if words]
