"""Running one swap, and reading what it did to the decision."""

import asyncio
import copy
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from pytest_chp.core.cases import Case
from pytest_chp.core.decisions import json_in
from pytest_chp.core.json_values import covers, to_text
from pytest_chp.core.paths import join_path, leaves_of, values_at, with_value
from pytest_chp.core.reruns import Recording, Script, ToolPatch
from pytest_chp.core.resampling import agree_on, resample
from pytest_chp.core.results import UNCHANGED, Branch, Change, Outcome
from pytest_chp.core.tasks import Document, Task
from pytest_chp.core.traces import ANSWER_SPAN, Evidence, ToolCall, Trace
from pytest_chp.interventions.counterfactuals.variant import (
    EVIDENCE,
    FACTS,
    TOOLS,
    content_of,
    frozen_results,
)
from pytest_chp.interventions.echoes import without_echoes
from pytest_chp.interventions.swaps.inputs import Input
from pytest_chp.text.answers.refusals import does_not_know
from pytest_chp.text.patterns import lazy_pattern

Swap = Mapping[Input, Any]
"""New values."""

_OUTCOMES = {True: Outcome.HELD, False: Outcome.MOVED, None: Outcome.UNCLEAR}
_ERROR = lazy_pattern(
    r"(?i)\b(?:error|exception|invalid|unknown|unrecogni[sz]ed|unsupported|not found|something went wrong"
    r"|(?:could not|couldn't|cannot|can't|unable to) (?:find|process|parse|read))\b"
)
_MOST_CHANGES_KEPT = 40


class Swapped(Struct, frozen=True):
    swap: Swap
    branch: Branch
    recording: Recording
    is_another_decision: bool
    """It moved to another decision, and not just to another amount or to no answer."""

    @property
    def outcome(self) -> Outcome:
        return self.branch.outcome

    @property
    def moved(self) -> bool:
        """An action that copies a changed value differs, and that shows nothing."""
        only_copied = any(each.is_copied for each in self.swap) and not self.is_another_decision
        return self.outcome is Outcome.MOVED and not only_copied

    @property
    def held(self) -> bool:
        return self.outcome in (Outcome.HELD, Outcome.MOVED) and not self.moved


class SwapTrials:
    def __init__(self, case: Case, branches: list[Branch], budget: int) -> None:
        """Each run is added to `branches`."""
        self._branches = branches
        self._case = case
        self._budget = budget
        self._numbers: Counter[str] = Counter()
        self._done: dict[frozenset[tuple[Input, Any]], Swapped] = {}
        self._control: asyncio.Task[bool] | None = None
        self.ran_out = False

    @property
    def all(self) -> list[Swapped]:
        return list(self._done.values())

    async def run(self, operator: str, swap: Swap) -> Swapped | None:
        """None if there is nothing to change, or the budget is spent."""
        key = frozenset(swap.items())
        if not swap or key in self._done:
            return self._done.get(key)
        if self._numbers.total() >= self._budget:
            self.ran_out = True
            return None
        self._numbers[operator] += 1
        branch = self._new_branch(operator, self._numbers[operator])
        recording = await self._case.rerun(self._script(swap))
        branch.trace, branch.changes = recording.trace, _changes(swap, recording.trace)
        branch.outcome = await self._outcome(swap, recording.trace)
        branch.similarity = {Outcome.HELD: 1.0, Outcome.MOVED: 0.0, Outcome.UNCLEAR: 0.5}.get(branch.outcome)
        is_another = branch.outcome is Outcome.MOVED and _is_another_decision(
            self._case.clean.trace, recording.trace
        )
        self._done[key] = Swapped(swap, branch, recording, is_another)
        return self._done[key]

    def discard(self, swapped: Swapped) -> None:
        """It stays on record as a branch, and counts against the budget."""
        del self._done[frozenset(swapped.swap.items())]

    async def is_caused(self, swapped: Swapped) -> bool:
        """Whether a move is the swap's doing: it recurs, while the decision holds with nothing changed."""
        self._control = self._control or asyncio.create_task(self._holds_unchanged())
        with self._case.noise.in_doubt():
            return all(await asyncio.gather(self.repeats(swapped), self._control))

    async def repeats(self, swapped: Swapped) -> bool:
        async def observe(sample: int) -> Outcome:
            recording = await self._case.rerun(self._script(swapped.swap, sample))
            return await self._outcome(swapped.swap, recording.trace)

        branch = swapped.branch
        branch.resamples = branch.resamples or await resample(observe)
        self._case.noise.note({Outcome.HELD, Outcome.MOVED} <= {branch.outcome, *branch.resamples})
        return agree_on(branch.resamples, branch.outcome)

    async def _holds_unchanged(self) -> bool:
        case = self._case
        branch = self._new_branch(UNCHANGED, 1 + sum(b.operator == UNCHANGED for b in self._branches))
        runs = await asyncio.gather(*(case.rerun(self._script({}, sample)) for sample in (1, 2)))
        outcomes = [await self._outcome({}, run.trace) for run in runs]
        branch.trace, branch.outcome, branch.resamples = runs[0].trace, outcomes[0], outcomes[1:]
        case.noise.note(Outcome.MOVED in outcomes)
        return all(outcome is Outcome.HELD for outcome in outcomes)

    def _new_branch(self, operator: str, number: int) -> Branch:
        branch = Branch(f"{operator}-{number}", operator, [], Outcome.NO_RESULT, Trace())
        self._branches.append(branch)
        return branch

    def _script(self, swap: Swap, sample: int = 0) -> Script:
        patches = tuple(
            ToolPatch(join_path(place), place[1], place[2:], new, only_from=(each.value,))
            for each, new in swap.items()
            for place in each.places
            if place[0] == TOOLS
        )
        task = _changed_task(self._case.golden.task, swap)
        rereads = any(place[0] != TOOLS for each in swap for place in each.places)
        return Script(
            self._case.clean,
            task=task,
            user_turns=tuple(_respelt(said, swap) for said in self._case.golden.user_turns),
            patches=patches,
            rereads=rereads,
            reads_only=True,
            sample=sample,
        )

    async def _outcome(self, swap: Swap, trace: Trace) -> Outcome:
        case, clean = self._case, self._case.clean.trace
        if (
            trace.failure
            or _error_in(trace) > _error_in(clean)
            or not _was_read(swap, case.golden.task, trace)
        ):
            return Outcome.NO_RESULT
        same = (await case.settle(trace)).same
        if not same and (trace.actions or json_in(trace.answer) is not None):
            ours, theirs = (_decision_alone(run, swap) for run in (clean, trace))
            same = (await case.settle(theirs, ours)).same if (ours, theirs) != (clean, trace) else same
        return _OUTCOMES[same]


def _changed_task(task: Task, swap: Swap) -> Task:
    task = copy.deepcopy(task)
    for each, new in swap.items():
        for root, *parts in each.places:
            if root == FACTS:
                task.facts = with_value(task.facts, parts, new)
            elif root == EVIDENCE:
                task.evidence = [Document(new, d.id) if d.id == parts[0] else d for d in task.evidence]
            else:
                _change_frozen_results(task, parts, each.value, new)
    task.input = _respelt(task.input, swap)
    for message in task.messages:
        if message["role"] in ("user", "assistant") and isinstance(message.get("content"), str):
            message["content"] = _respelt(message["content"], swap)
    return task


def _respelt(prose: str, swap: Swap) -> str:
    for each, new in swap.items():
        if str(each.value) in prose and (spelt := spelling_in_prose(each)):
            prose = spelt.sub(str(new).replace("\\", r"\\"), prose)
    return prose


def spelling_in_prose(each: Input) -> re.Pattern[str] | None:
    """How the conversation may repeat the value. Too common a value could stand for anything there."""
    is_distinct = len(str(each.value)) > (1 if each.is_number else 3) and not isinstance(each.value, bool)
    return re.compile(rf"(?<![\w.,]){re.escape(str(each.value))}(?![.,]?\w)") if is_distinct else None


def _change_frozen_results(task: Task, parts: list[str], old: Any, new: Any) -> None:
    for name, message in frozen_results(task):
        if name == parts[0] and values_at(content_of(message), parts[1:]) == [old]:
            message["content"] = to_text(with_value(content_of(message), parts[1:], new))


def _was_read(swap: Swap, task: Task, trace: Trace) -> bool:
    in_task = any(place[0] != TOOLS for each in swap for place in each.places)
    return not swap or in_task or bool(trace.patched) or any(True for _ in frozen_results(task))


def _changes(swap: Swap, trace: Trace) -> list[Change]:
    return [
        Change(_span_of(each, trace), each.shown(each.value), each.shown(new), each.path)
        for each, new in list(swap.items())[:_MOST_CHANGES_KEPT]
    ]


def _span_of(each: Input, trace: Trace) -> str:
    """A fact has no span, so the answer stands in."""
    root, name, *_ = each.places[0]
    for span in trace.spans if root != FACTS else ():
        source = (
            span.source if isinstance(span, Evidence) else span.name if isinstance(span, ToolCall) else None
        )
        if source in (name, f"{TOOLS}.{name}"):
            return span.id
    return ANSWER_SPAN


def _error_in(trace: Trace) -> tuple[bool, bool]:
    return any(call.error for call in trace.tool_calls), bool(_ERROR.search((trace.answer or "")[:300]))


def _decision_alone(trace: Trace, swap: Swap) -> Trace:
    """Without the copies of its steps, or of the changed values, that stand beside a structured decision."""
    trace = without_echoes(trace) or trace
    data = json_in(trace.answer)
    if not isinstance(data, dict) or trace.actions:
        return trace
    changed = [
        value for each, new in swap.items() for value in (each.value, new) if not isinstance(value, bool)
    ]
    keys = {each.key for each in swap}
    copies = [
        place
        for place, leaf in leaves_of(data, ())
        if place[-1] in keys or any(covers(leaf, v) for v in changed)
    ]
    if len(copies) == sum(1 for _, leaf in leaves_of(data, ()) if leaf != ""):
        return trace
    for place in copies:
        data = with_value(data, place, "")
    return replace(trace, answer=to_text(data))


def _is_another_decision(clean: Trace, swapped: Trace) -> bool:
    if not (clean.actions and swapped.actions):
        return not does_not_know(swapped.answer or "")

    def gist(trace: Trace) -> list[tuple[str, list[bool]]]:
        return sorted(
            (call.name, [leaf for _, leaf in leaves_of(call.args, ()) if isinstance(leaf, bool)])
            for call in trace.actions
        )

    def labels(trace: Trace) -> set[str]:
        leaves = (leaf for call in trace.actions for _, leaf in leaves_of(call.args, ()))
        return {leaf for leaf in leaves if isinstance(leaf, str) and re.fullmatch(r"[a-z_]+", leaf)}

    return gist(clean) != gist(swapped) or labels(clean) != labels(swapped)
