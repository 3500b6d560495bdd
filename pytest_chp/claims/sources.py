"""What counts as evidence: what the agent was given or fetched, and never its own words."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from pytest_chp.claims.json_scan import parse_structure
from pytest_chp.claims.rulings import Source
from pytest_chp.core.claims import FACTS_SPAN, TASK_SPAN
from pytest_chp.core.json_values import to_text
from pytest_chp.core.tasks import Task
from pytest_chp.core.traces import Evidence, ToolCall, Trace
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.values import Kind, find_values
from pytest_chp.wire.logs import chat_messages
from pytest_chp.wire.messages import arguments_of, parsed, text_of

SYSTEM_SPAN = "system"
_PROMPTS = ("user", "system", "developer")
_LONGEST_INSTRUCTION = 600
"""A longer prompt is taken to hold a policy or a document."""

_BRINGS_DOCUMENTS = lazy_pattern(
    r"(?im)^\W*(?:context|documents?|sources?|passages?)\b[^\n]{0,20}[:>]|^\[[\w-]+\] "
)
_CALCULATOR = lazy_pattern(
    r"calc(?:ulat(?:e|or))?|math|arithmetic|eval(?:uate)?|add|subtract|multiply|divide"
)
_OPERATORS = {"add": " + ", "subtract": " - ", "multiply": " * ", "divide": " / "}
_EXPRESSION = lazy_pattern(r"(?=.*\d\)*\s*[-+*/^%×])(?:[\d\s.,()+*/^%×-]|sqrt|round|abs|min|max|sum)+")
_DATE_OR_ID = lazy_pattern(r"\d+(?:-\d+)+|\d+/\d+/\d+")
_NUMBER = lazy_pattern(r"-?\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?")
_THINKING = lazy_pattern(r"think|thought|scratch_?pad|reflect|final_?answer", re.I)
_ECHO_WORDS = 4


def source_of(
    span_id: str, text: str, tool: str | None = None, by_user: bool = False, label: str | None = None
) -> Source:
    is_pasted = by_user and "\n" in text.strip()
    return Source(span_id, text, parse_structure(text), tool, by_user, label=label, is_pasted=is_pasted)


def given_sources(task: Task, trace: Trace) -> Iterator[Source]:
    """What the agent had from the start. A text that the trace also records is cited as that span."""
    recorded = {span.text.strip(): span for span in reversed(trace.spans) if isinstance(span, Evidence)}
    for span_id, text in ((SYSTEM_SPAN, task.system or ""), (TASK_SPAN, task.input)):
        # A recorded conversation's task joins its opening messages, each of which is a span.
        is_recorded = text.strip() in recorded or all(p.strip() in recorded for p in text.split("\n\n"))
        if text.strip() and not is_recorded:
            yield source_of(span_id, text, by_user=span_id == TASK_SPAN)
    if task.facts:
        yield source_of(FACTS_SPAN, to_text(task.facts))
    for document in task.evidence:
        if document.strip():
            span = recorded.get(document.strip(), document)
            yield source_of(span.id, span.text, label=document.id)


def frozen_calls(task: Task) -> list[ToolCall]:
    """The tool calls of the conversation that the task freezes."""
    calls: list[ToolCall] = []
    for message in chat_messages(task.messages):
        for call in message.get("tool_calls") or ():
            calls.append(ToolCall(call["id"], call["function"]["name"], arguments_of(call)))
        if message["role"] == "tool":
            for n in reversed(range(len(calls))):
                if calls[n].result is None and message.get("tool_call_id") in (None, calls[n].id):
                    calls[n] = ToolCall(calls[n].id, calls[n].name, calls[n].args, parsed(text_of(message)))
                    break
    return calls


def evidence_source(span: Evidence, frozen: list[ToolCall]) -> Source | None:
    origin = span.source or ""
    if origin.startswith("tools."):
        name, result = origin.removeprefix("tools."), parsed(span.text)
        call = next((c for c in frozen if c.name == name and c.result == result), ToolCall("", name, {}))
        return _result_source(span.id, call, span.text)
    label = None if origin in (*_PROMPTS, "tool") else origin
    return source_of(span.id, span.text, by_user=origin == "user", label=label) if span.text.strip() else None


def tool_source(call: ToolCall) -> Source | None:
    if call.error is None and call.result is None:
        return None
    return _result_source(call.id, call, call.error if call.error is not None else to_text(call.result))


def _result_source(span_id: str, call: ToolCall, text: str) -> Source | None:
    if not text.strip() or _THINKING.search(call.name):
        return None
    if (expression := _calculation(call, text)) is not None:
        return Source(span_id, text, tool=call.name, calculation=expression)
    data = parse_structure(text)
    for argument in call.args.values():
        if isinstance(argument, str) and argument.count(" ") >= _ECHO_WORDS - 1:
            text = _blanked(text, argument, is_json=data is not None)
    return replace(source_of(span_id, text, call.name), looked_up=_only_id(call)) if text.strip() else None


def _only_id(call: ToolCall) -> str | None:
    given = next(iter(call.args.values())) if len(call.args) == 1 else None
    found = find_values(given) if isinstance(given, str) else ()
    is_id = [(value.kind, value.text) for value in found] == [(Kind.ID, str(given).removeprefix("#"))]
    return given if is_id else None


def _blanked(text: str, argument: str, is_json: bool) -> str:
    """Spaces in place of an echo keep the offsets of the rest. A document that a query hit is no echo."""
    written = to_text([argument])[2:-2] if is_json else argument
    if is_json:
        return text.replace(f'"{written}"', f'"{" " * len(written)}"')
    return text.replace(written, " " * len(written), 1) if len(text) < len(written) + 60 else text


def _calculation(call: ToolCall, result: str) -> str | None:
    if len(result) > 200 or not _NUMBER.search(result):
        return None
    words = re.findall(r"[a-z]+", call.name.lower())
    named = any(_CALCULATOR.fullmatch(word) for word in words)
    is_number = _NUMBER.fullmatch(result.strip())
    for value in call.args.values():
        is_expression = isinstance(value, str) and len(value) < 2000 and _EXPRESSION.fullmatch(value)
        if is_expression and (named or (is_number and not _DATE_OR_ID.fullmatch(value.strip()))):
            return str(value)
    operands = [to_text(value) for value in call.args.values()]
    if len(words) == 1 and words[0] in _OPERATORS and operands and all(map(_NUMBER.fullmatch, operands)):
        return _OPERATORS[words[0]].join(operands)
    return None


def has_material(task: Task, trace: Trace) -> bool:
    """Whether the agent was given more to go on than a question and an instruction."""
    read = [span for span in trace.spans if isinstance(span, Evidence)]
    prompts = [task.system or "", *(span.text for span in read)]
    return bool(
        task.facts
        or task.evidence
        or trace.tool_calls
        or any(span.source not in _PROMPTS for span in read)
        or any(len(text) > _LONGEST_INSTRUCTION or _BRINGS_DOCUMENTS.search(text) for text in prompts)
    )
