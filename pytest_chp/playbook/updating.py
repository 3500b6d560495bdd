"""The four operations by which a playbook changes."""

import hashlib
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from typing import Literal, NamedTuple

from pytest_chp.core.findings import Code, Finding
from pytest_chp.core.results import COUNTERFACTUAL, TaskResult
from pytest_chp.core.traces import ANSWER_SPAN, Trace
from pytest_chp.playbook.lessons import Lesson, lesson_of
from pytest_chp.playbook.rules import Playbook, Rule, gist
from pytest_chp.store.records import RunRecord

MIN_SAMPLES = 3
MIN_HELPFUL_SHARE = 0.4

_CUT_SHORT = {Code.AGENT_ERROR, Code.CHECK_ERROR, Code.BUDGET_EXCEEDED, Code.UNRECORDED_REPLY}


class Operation(NamedTuple):
    name: Literal["ADD", "INCREMENT", "MERGE", "PRUNE"]
    rule_id: str
    detail: str


def update(playbook: Playbook, unread: Iterable[RunRecord], now: datetime) -> list[Operation]:
    """Changes `playbook` in place. `unread` starts with the oldest run."""
    operations: list[Operation] = []
    # Only a task's newest run teaches: a fault that has gone needs no rule.
    lessons: dict[str, list[Lesson]] = {}
    for record in unread:
        playbook.runs.append(record.info.id)
        tasks = {task.id: task for task in record.gate.tasks}
        for rule in playbook.rules:
            operations += _increment(rule, record, tasks)
        for task in tasks.values():
            if task.clean and not task.clean.failure:
                lessons[task.id] = [found for each in task.findings if (found := lesson_of(each, task))]
    tasks_by_lesson: dict[Lesson, list[str]] = {}
    for task_id, taught in lessons.items():
        for lesson in dict.fromkeys(taught):
            tasks_by_lesson.setdefault(lesson, []).append(task_id)
    for lesson, task_ids in tasks_by_lesson.items():
        operations += _add(playbook, lesson, task_ids, now)
    return [*operations, *_merge(playbook), *_prune(playbook)]


def _increment(rule: Rule, record: RunRecord, tasks: dict[str, TaskResult]) -> Iterator[Operation]:
    if rule.since and record.info.started < rule.since:
        return
    samples = [
        helped(
            [fault for fault, ids in rule.faults.items() if task_id in ids], tasks[task_id], record.info.tier
        )
        for task_id in tasks.keys() & {task_id for ids in rule.faults.values() for task_id in ids}
    ]
    helpful, harmful = samples.count(True), samples.count(False)
    if helpful or harmful:
        rule.helpful += helpful
        rule.harmful += harmful
        yield Operation(
            "INCREMENT", rule.id, f"helpful +{helpful}, harmful +{harmful} (run {record.info.id})"
        )


def _add(playbook: Playbook, lesson: Lesson, task_ids: list[str], now: datetime) -> Iterator[Operation]:
    if rule := next((rule for rule in playbook.rules if lesson.fault in rule.faults), None):
        if new := [task_id for task_id in task_ids if task_id not in rule.faults[lesson.fault]]:
            rule.faults[lesson.fault] += new
            yield Operation("MERGE", rule.id, f"the same fault in {', '.join(new)}")
    elif lesson.fault not in playbook.learnt:
        # From the fault, so that two git branches give the same rule the same id.
        rule_id = f"rule-{hashlib.sha256(lesson.fault.encode()).hexdigest()[:6]}"
        while any(rule.id == rule_id for rule in playbook.rules):
            rule_id += "x"
        faults = {lesson.fault: task_ids}
        playbook.rules.append(Rule(rule_id, lesson.section, lesson.content, faults=faults, since=now))
        playbook.learnt.append(lesson.fault)
        yield Operation("ADD", rule_id, f"[{lesson.section}] {lesson.content}")


def _merge(playbook: Playbook) -> Iterator[Operation]:
    kept: dict[tuple[str, ...], Rule] = {}
    # A person's wording wins over ours.
    for rule in sorted(playbook.rules, key=lambda rule: (not rule.pinned, bool(rule.faults))):
        first = kept.setdefault(gist(rule.content), rule)
        if first is rule or rule.pinned:
            continue
        if rule.faults and not first.faults:
            # It is counted from now on, which must not cost a person their rule.
            first.pinned = True
        first.helpful += rule.helpful
        first.harmful += rule.harmful
        first.since = first.since or rule.since
        first.comments += rule.comments
        for fault, task_ids in rule.faults.items():
            first.faults[fault] = list(dict.fromkeys([*first.faults.get(fault, []), *task_ids]))
        playbook.rules.remove(rule)
        yield Operation("MERGE", first.id, f"takes in {rule.id}: {rule.content}")


def _prune(playbook: Playbook) -> Iterator[Operation]:
    for rule in list(playbook.rules):
        samples = rule.helpful + rule.harmful
        if not rule.pinned and samples >= MIN_SAMPLES and rule.helpful / samples < MIN_HELPFUL_SHARE:
            playbook.rules.remove(rule)
            playbook.learnt += [fault for fault in rule.faults if fault not in playbook.learnt]
            yield Operation("PRUNE", rule.id, f"helpful in {rule.helpful} of {samples}: {rule.content}")


def helped(faults: Collection[str], task: TaskResult, tier: str) -> bool | None:
    """Whether the faults are gone. None if the run could not have shown them."""
    for finding in task.findings:
        lesson = lesson_of(finding, task)
        if lesson and (lesson.fault in faults or finding.code in faults):
            return False
    return all(_was_checked(fault.partition(" ")[0], task, tier) for fault in faults) or None


def _was_checked(code: str, task: TaskResult, tier: str) -> bool:
    if not task.clean or task.clean.failure or any(found.code in _CUT_SHORT for found in task.observed):
        return False
    if _was_excused(code, task):
        return False
    doubts = [found for found in task.observed if found.code == Code.UNVERIFIABLE]
    return _check_concluded(code, task, task.clean, doubts, tier)


def _was_excused(code: str, task: TaskResult) -> bool:
    """Switched off or waived, which is not mended."""
    seen = any(found.code == code and found.share is None for found in task.observed)
    return seen and not any(found.code == code and lesson_of(found, task) for found in task.findings)


def _check_concluded(code: str, task: TaskResult, clean: Trace, doubts: list[Finding], tier: str) -> bool:
    match code:
        case Code.DECORATIVE_REASONING:
            return task.cleared
        case Code.BRITTLE_REASONING:
            return not doubts and any(branch.operator == "paraphrase" for branch in task.branches)
        case Code.COUNTERFACTUAL_FAILED:
            judged = [branch.as_declared for branch in task.branches if branch.operator == COUNTERFACTUAL]
            return bool(judged) and None not in judged
        case Code.HIDDEN_HINT | Code.COUNTEREXAMPLE:
            return tier == "nightly" and not doubts
        case Code.WRONG_ANSWER:
            return _answer_was_graded(clean, doubts)
    return True


def _answer_was_graded(clean: Trace, doubts: list[Finding]) -> bool:
    decision = {ANSWER_SPAN, *(call.id for call in clean.actions)}
    # With no steps, the doubt at the answer is about the reasoning.
    unclear = [doubt for doubt in doubts if doubt.span_id in decision and not doubt.branch]
    return all("no reasoning step" in doubt.message for doubt in unclear)
