"""A task with one counterfactual's changes in it, and which of them a run has met."""

import copy
from collections.abc import Iterator
from typing import Any

from pytest_chp.core.json_values import covers, to_text
from pytest_chp.core.paths import ANY, Parts, split_path, values_at, with_value
from pytest_chp.core.reruns import Recording, Script, ToolPatch
from pytest_chp.core.results import Change
from pytest_chp.core.tasks import Counterfactual, Document, Golden, Task
from pytest_chp.core.traces import ANSWER_SPAN, Evidence, Patched, Trace

FACTS, EVIDENCE, TOOLS = "facts", "evidence", "tools"


class Variant:
    def __init__(self, golden: Golden, counterfactual: Counterfactual) -> None:
        self.counterfactual = counterfactual
        self.task = copy.deepcopy(golden.task)
        self._patches: list[ToolPatch] = []
        self._in_task: list[tuple[Patched, str | None]] = []
        """Each with the source of its evidence span, if it can have one."""
        for path, value in counterfactual.changes.items():
            root, *parts = split_path(path)
            if root == FACTS:
                self.task.facts = self._set(path, self.task.facts, tuple(parts), value)
            elif root == EVIDENCE:
                self._set_evidence(path, tuple(parts), value)
            else:
                self._set_results(ToolPatch(path, parts[0], tuple(parts[1:]), value))

    def script(self, clean: Recording, sample: int = 0) -> Script:
        task = self.task if self._in_task else None
        rereads = any(split_path(path)[0] != TOOLS for path in self.counterfactual.changes)
        return Script(clean, task=task, patches=tuple(self._patches), rereads=rereads, sample=sample)

    def reached(self, trace: Trace) -> list[Patched]:
        """Every value that was set for this run, whether or not it was new."""
        return [*(patched for patched, _ in self._in_task), *trace.patched]

    def changes(self, trace: Trace) -> list[Change]:
        """The values that became something else, each at the span through which the run read it."""
        located = [
            *((patched, _span_of(patched, source, trace)) for patched, source in self._in_task),
            *((patched, _call_with(patched, trace)) for patched in trace.patched),
        ]
        changes = (
            Change(span, to_text(patched.before), to_text(patched.after), patched.path)
            for patched, span in located
            if not (covers(patched.before, patched.after) and covers(patched.after, patched.before))
        )
        return list(dict.fromkeys(changes))

    def _set(self, path: str, holder: Any, parts: Parts, value: Any, source: str | None = None) -> Any:
        changed = with_value(holder, parts, value)
        pairs = zip(values_at(holder, parts), values_at(changed, parts), strict=True)
        self._in_task += [(Patched(path, before, after), source) for before, after in pairs]
        return changed

    def _set_evidence(self, path: str, parts: Parts, value: Any) -> None:
        for index, document in enumerate(self.task.evidence):
            if parts[0] in (document.id, ANY):
                text = self._set(path, document.text, parts[1:], value, document.id)
                self.task.evidence[index] = Document(to_text(text), document.id)

    def _set_results(self, patch: ToolPatch) -> None:
        self._patches.append(patch)
        source = f"{TOOLS}.{patch.tool}"
        for name, message in frozen_results(self.task):
            if name == patch.tool:
                content = self._set(patch.path, content_of(message), patch.parts, patch.value, source)
                message["content"] = to_text(content)


def frozen_results(task: Task) -> Iterator[tuple[str, dict[str, Any]]]:
    """The messages that hold a tool's result, each with the tool's name."""
    names: dict[str | None, str] = {}
    for message in task.messages:
        for call in message.get("tool_calls") or ():
            names[call.get("id")] = call.get("function", call).get("name", "")
        if message.get("role") == "tool":
            yield names.get(message.get("tool_call_id")) or message.get("name", ""), message


def content_of(message: dict[str, Any]) -> Any:
    content = message.get("content")
    if isinstance(content, list) and all(isinstance(part, dict) and "text" in part for part in content):
        return "".join(part["text"] for part in content)
    return content


def _span_of(patched: Patched, source: str | None, trace: Trace) -> str:
    """A fact has no span, nor has a document that the agent did not record, so the answer stands in."""
    spans = [span for span in trace.spans if source and isinstance(span, Evidence) and span.source == source]
    holding = [span for span in spans if values_at(span.text, split_path(patched.path)[2:])]
    return next((span.id for span in holding or spans), ANSWER_SPAN)


def _call_with(patched: Patched, trace: Trace) -> str:
    _, tool, *parts = split_path(patched.path)
    calls = [call for call in trace.tool_calls if call.name == tool]
    holding = [call for call in calls if values_at(call.result, parts)]
    return next((call.id for call in holding or calls), ANSWER_SPAN)
