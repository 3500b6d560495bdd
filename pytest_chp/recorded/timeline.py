"""From the spans of one trace to one conversation, with repeated history counted once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pytest_chp.recorded.adk import read_adk
from pytest_chp.recorded.ai_sdk import read_ai_sdk
from pytest_chp.recorded.asides import without_asides
from pytest_chp.recorded.conversations import Conversation, RecordedError
from pytest_chp.recorded.dialects import tool_arguments, tool_output
from pytest_chp.recorded.gen_ai import read_gen_ai
from pytest_chp.recorded.openinference import read_openinference
from pytest_chp.recorded.platforms import read_langfuse
from pytest_chp.recorded.spans import (
    Activities,
    Activity,
    AgentRun,
    ModelCall,
    RecordedSpan,
    Retrieval,
    SpanTree,
    ToolRun,
)
from pytest_chp.wire.messages import (
    Json,
    Message,
    arguments_of,
    calls_of,
    first_of,
    name_of,
    text_of,
    tool_call,
    tool_result,
    visible_text_of,
)

BRANCH_ATTRIBUTE = "chp.branch"
"""Marks the spans of an edited run in what we export. They are not what the agent did by itself."""
_ADKS_SUMMARY = "(merged tools)"
"""It repeats the results of parallel calls, each of which has a span."""


def conversation_of(recorded: Sequence[RecordedSpan]) -> Conversation | None:
    """None if no span follows a convention for models, as in the trace of a health check."""
    tree = SpanTree([span for span in recorded if BRANCH_ATTRIBUTE not in span.attributes])
    read = without_asides([(span, act) for span in tree.spans if (act := _activity(span))], tree)
    if not read:
        return None
    first = tree.spans[0]
    id = str(first.attributes.get("chp.task.id") or first.trace_id or f"{first.path.stem}-{first.line}")
    timeline = _Timeline(Conversation(id, first.path, first.line))
    _add_events(timeline, read, tree)
    for run in _outermost_runs(read, tree):
        timeline.surround_with(run)
    timeline.conversation.errors = _errors(read, tree)
    return timeline.conversation


def _activity(span: RecordedSpan) -> Activity | None:
    if span.attributes.get("gen_ai.tool.name") == _ADKS_SUMMARY:
        return None
    readers = (read_openinference, read_adk, read_langfuse, read_ai_sdk, read_gen_ai)
    return next(filter(None, (read(span) for read in readers)), None)


def _add_events(timeline: "_Timeline", read: Activities, tree: SpanTree) -> None:
    # A call that two libraries instrumented appears inside itself.
    calls = [span for span, act in read if isinstance(act, ModelCall) and act.outputs]
    wrappers = {id for span in calls for id in tree.ancestor_ids(span)}
    for span, act in read:
        if isinstance(act, ModelCall) and span.id not in wrappers:
            timeline.add_model_call(act)
        elif isinstance(act, ToolRun):
            timeline.add_tool_run(act, span.error)
        elif isinstance(act, Retrieval):
            timeline.add_retrieval(act)


def _outermost_runs(read: Activities, tree: SpanTree) -> list[AgentRun]:
    """An inner chain's output, such as a list of tools, is not the run's."""
    runs = [(span, act) for span, act in read if isinstance(act, AgentRun)]
    ids = {span.id for span, _ in runs}
    return [run for span, run in runs if ids.isdisjoint(tree.ancestor_ids(span))]


def _errors(read: Activities, tree: SpanTree) -> list[RecordedError]:
    last_call = [span for span, act in read if isinstance(act, ModelCall)][-1:]
    return [
        RecordedError(span.name, span.error, fatal=span in last_call or not tree.has_parent(span))
        for span in tree.spans
        if span.error
    ]


def _key(message: Message) -> tuple[str, ...]:
    """Leaves out what clients drop or respell when they send a reply back: thinking, ids and arguments."""
    names = [name_of(call) for call in calls_of(message)]
    return (message["role"], visible_text_of(message).strip(), *names)


@dataclass(slots=True, eq=False)
class _Call:
    request: Json
    ran: bool = False
    result: str | None = None


class _Timeline:
    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation
        self._seen: Counter[tuple[str, ...]] = Counter()
        self._calls: list[_Call] = []

    def add_model_call(self, call: ModelCall) -> None:
        sent = {_key(message) for message in call.inputs}
        # Some frameworks retell earlier replies in their own words. The replies themselves are here already.
        retold = any(key[0] == "assistant" and key not in sent for key in self._seen)
        repeats: Counter[tuple[str, ...]] = Counter()
        for message in call.inputs:
            is_result = message["role"] == "tool"
            called = first_of(message, "tool_call_id", "name")
            key = ("tool", called or text_of(message)) if is_result else _key(message)
            repeats[key] += 1
            if is_result:
                self._add_sent_result(message, repeats[key])
            elif repeats[key] > self._seen[key] and not (retold and message["role"] == "assistant"):
                self._append(message)
        for message in call.outputs:
            self._append(message)
        self.conversation.tools += [tool for tool in call.tools if tool not in self.conversation.tools]

    def add_tool_run(self, run: ToolRun, error: str | None) -> None:
        made = tool_call(run.call_id, run.name, tool_arguments(run.arguments))
        waiting = [c for c in self._calls if not c.ran and name_of(c.request) == run.name]
        if not waiting:
            self._append({"role": "assistant", "content": None, "tool_calls": [made]})
            waiting = self._calls[-1:]
        call = max(
            waiting,
            key=lambda c: (c.request["id"] == run.call_id, arguments_of(c.request) == arguments_of(made)),
        )
        call.ran = True
        if not arguments_of(call.request):
            call.request["function"] = made["function"]
        if error or run.result is not None:
            result, failed = tool_output(run.result)
            self._answer(call, tool_result(None, error or result, failed or bool(error)))

    def add_retrieval(self, retrieval: Retrieval) -> None:
        position = len(self.conversation.messages)
        self.conversation.documents += [replace(found, position=position) for found in retrieval.documents]

    def surround_with(self, run: AgentRun) -> None:
        conversation = self.conversation
        messages = conversation.messages
        if all(message["role"] != "user" for message in messages):
            opening = [message for message in run.inputs if message not in messages]
            messages[:0] = opening
            conversation.documents = [
                replace(found, position=found.position + len(opening)) for found in conversation.documents
            ]
        if conversation.trace().answer is None:
            messages += [message for message in run.outputs if message not in messages]

    def _add_sent_result(self, message: Message, repeat: int) -> None:
        id, text = message.get("tool_call_id"), text_of(message).strip()
        # Gemini's results have only the tool's name.
        name = None if id else message.get("name")
        if same_id := [c for c in self._calls if c.request["id"] == id or name_of(c.request) == name]:
            unanswered = [call for call in same_id if call.result is None]
        elif repeat <= sum(text.endswith(c.result) if c.result else c.result == text for c in self._calls):
            return
        else:
            unanswered = [call for call in self._calls if call.result is None]
            if not unanswered and message not in self.conversation.messages:
                self.conversation.messages.append(message)
        if unanswered and repeat > len(same_id) - len(unanswered):
            self._answer(unanswered[0], message)

    def _answer(self, call: _Call, result: Message) -> None:
        call.ran, call.result = True, text_of(result).strip()
        self.conversation.messages.append(result | {"tool_call_id": call.request["id"]})

    def _append(self, message: Message) -> None:
        self._seen[_key(message)] += 1
        self.conversation.messages.append(message)
        for request in calls_of(message):
            request["id"] = request["id"] or f"call_{len(self._calls) + 1}"
            self._calls.append(_Call(request))
