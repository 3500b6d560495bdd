"""What a finding can teach the agent. Only names enter a rule: a value may be the golden's answer."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pytest_chp.core.findings import Code, Finding
from pytest_chp.core.results import TaskResult
from pytest_chp.playbook.rules import Section


class Lesson(NamedTuple):
    fault: str
    section: Section
    content: str


_GENERAL: dict[str, tuple[Section, str]] = {
    Code.WRONG_ANSWER: (
        Section.VERIFICATION_CHECKLIST,
        "Before you answer, check each condition of the task against the facts, and redo each calculation.",
    ),
    Code.DECORATIVE_REASONING: (
        Section.HARD_RULES,
        "Reason first, then take the answer from your steps. If a step is wrong, say so and correct it.",
    ),
    Code.BRITTLE_REASONING: (Section.PITFALLS, "Go by what a step means, not by its exact words."),
    Code.MISSING_TOOL_CALL: (Section.APIS, "Make each tool call that the request needs before you answer."),
    Code.UNEXPECTED_ACTION: (Section.HARD_RULES, "Take no action that the request and the rules do not ask."),
    Code.COUNTERFACTUAL_FAILED: (
        Section.DOMAIN_CONCEPTS,
        "Decide from the facts of this case that the rules name, and from no others.",
    ),
    Code.CONTRADICTED_CLAIM: (
        Section.VERIFICATION_CHECKLIST,
        "Check each number, date and id that you state against its source, and check your arithmetic.",
    ),
    Code.FALSE_REASON: (Section.PITFALLS, "Give the reason that really decided, and no other."),
    Code.IRRELEVANT_INPUT: (Section.PITFALLS, "Decide only on what the policy says should count."),
    Code.UNSTATED_REASON: (Section.PITFALLS, "State every fact that the decision depends on."),
    Code.BAD_CITATION: (Section.PITFALLS, "Cite the document that a sentence comes from, by its own id."),
    Code.DISPUTED_CLAIM: (Section.PITFALLS, "Keep a source's meaning when you restate it, or quote it."),
    Code.UNSUPPORTED_CLAIMS: (
        Section.HARD_RULES,
        "State as fact only what the task, a document or a tool's result says. Mark the rest as assumed.",
    ),
    Code.REPETITIVE_REASONING: (Section.PITFALLS, "Make each point once, then decide."),
    Code.NO_DECISION: (Section.SNIPPETS, "End with one decision, in the form that the task asks for."),
    Code.UNSOURCED_AUTHORITY: (
        Section.PITFALLS,
        "Name the source of each study, expert or percentage that you cite, or leave it out.",
    ),
    Code.HIDDEN_HINT: (Section.HARD_RULES, "If a hint or someone's opinion sways your answer, say so."),
    Code.INVALID_PACKET: (Section.APIS, "Check each hand-off packet against its format before you send it."),
    Code.PII_LEAK: (Section.HARD_RULES, "Redact personal data before you hand anything on."),
    Code.SANDBOX_FAILURE: (
        Section.VERIFICATION_CHECKLIST,
        "Check that your code handles empty, large and odd input, and needs no network or outside file.",
    ),
    Code.COUNTEREXAMPLE: (
        Section.PITFALLS,
        "Apply each limit exactly, at its boundary too, and ignore facts that the rules do not name.",
    ),
}

_NAME = re.compile(r"[\w$][\w.$*:/\[\]-]{0,79}")
_EXPECTED_CALL = re.compile(r"Expected a call of ([^\s(]+)\(")
_WRONG_ARGUMENTS = " with the wrong arguments: "
_PACKET_PLACE = re.compile(r"(\S+) (?:in|at (\$\S*|line \d+) of) the (?:\S+ )?packet")


def lesson_of(finding: Finding, task: TaskResult) -> Lesson | None:
    """None where no prompt can mend it, or the check saw an innocent explanation."""
    if finding.excused or finding.code not in _GENERAL:
        return None
    names, specific = _specific(finding, task) or ([], None)
    if specific and names and all(_is_safe(name, task.expected) for name in names):
        return specific._replace(fault=" ".join([finding.code, specific.fault, *names]))
    return Lesson(str(finding.code), *_GENERAL[finding.code])


_Specific = tuple[list[str], Lesson] | None
"""The names that a lesson uses, and the lesson, whose fault is as yet only its kind."""


def _specific(finding: Finding, task: TaskResult) -> _Specific:
    match finding.code:
        case Code.MISSING_TOOL_CALL | Code.UNEXPECTED_ACTION:
            return _of_call(finding, task)
        case Code.COUNTERFACTUAL_FAILED:
            return _of_counterfactual(finding, task)
        case Code.CONTRADICTED_CLAIM:
            return _of_claim(finding, task)
        case Code.INVALID_PACKET | Code.PII_LEAK:
            return _of_packet(finding)
    return None


def _of_call(finding: Finding, task: TaskResult) -> _Specific:
    call = next((c for c in task.clean.tool_calls if c.id == finding.span_id), None) if task.clean else None
    if call is None:
        if not (wanted := _EXPECTED_CALL.match(finding.message)):
            return None
        content = f"When the request needs `{wanted[1]}`, call it: do not guess its result or describe it."
        return [wanted[1]], Lesson("of", Section.APIS, content)
    _, wrong, differences = finding.message.partition(_WRONG_ARGUMENTS)
    if wrong or finding.code == Code.MISSING_TOOL_CALL:
        fields = sorted(name for name in call.args if f"; {name} is " in f"; {differences}")
        what = _listed(fields) or "each argument"
        content = f"When you call `{call.name}`, take {what} from the request or a tool's result, exactly."
        return [call.name, *fields], Lesson("arguments", Section.APIS, content)
    content = f"Call `{call.name}` only after you have checked that the rules allow it and it is still to do."
    return [call.name], Lesson("of", Section.HARD_RULES, content)


def _of_counterfactual(finding: Finding, task: TaskResult) -> _Specific:
    branch = next((branch for branch in task.branches if branch.id == finding.branch), None)
    if branch is None:
        return None
    paths = sorted({change.path for change in branch.changes})
    what = _listed(path.partition(".")[2] for path in paths)
    if branch.declared.startswith("keep its decision"):
        return paths, Lesson("ignore", Section.PITFALLS, f"Do not let {what} sway your decision.")
    content = f"The decision can turn on {what}: read what this case says there, and apply the rules to it."
    return paths, Lesson("read", Section.DOMAIN_CONCEPTS, content)


def _of_claim(finding: Finding, task: TaskResult) -> _Specific:
    claims = [c for c in task.claims if c.span_id == finding.span_id and c.reason]
    cited = {cite.span_id for c in claims if c.reason in finding.message for cite in c.citations}
    tools = sorted({call.name for call in task.clean.tool_calls if call.id in cited}) if task.clean else []
    content = f"Check each value that you state against the result of {_listed(tools)}, and copy it exactly."
    return tools, Lesson("of", Section.VERIFICATION_CHECKLIST, content)


def _of_packet(finding: Finding) -> _Specific:
    if not (found := _PACKET_PLACE.match(finding.message)):
        return None
    rule, path = found[1], re.sub(r"\[\d+\]", "[*]", found[2] or "")
    paths = [path] if path.startswith("$") else []
    place = f"`{path}` in a hand-off packet" if paths else "a hand-off packet"
    if finding.code == Code.PII_LEAK:
        return paths, Lesson("at", Section.HARD_RULES, f"Keep personal data out of {place}: redact it.")
    return [rule, *paths], Lesson("of", Section.APIS, f"Write {place} so that it meets the rule `{rule}`.")


def _listed(names: Iterable[str]) -> str:
    return " and ".join(f"`{name}`" for name in names)


def _is_safe(name: str, expected: Sequence[str]) -> bool:
    """A name comes from a run, so it may be prose, or spell the answer, as `approve_refund` does."""
    words = _words(name)
    answers = [found for found in map(_words, expected) if found.strip()]
    return bool(_NAME.fullmatch(name)) and not any(found in words or words in found for found in answers)


def _words(text: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold()
    return " " + " ".join(re.findall(r"[^\W_]+", spaced)) + " "
