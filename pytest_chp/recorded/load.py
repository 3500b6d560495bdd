"""Finding recorded traces, and recognising each file's format from its content."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pytest_chp.core.errors import SetupError
from pytest_chp.files.decoding import read_text
from pytest_chp.files.entries import Entry, describe
from pytest_chp.files.json_parser import JsonParser
from pytest_chp.recorded.chat_logs import read_chat_log
from pytest_chp.recorded.conversations import Conversation
from pytest_chp.recorded.dialects import is_message
from pytest_chp.recorded.parts import UnknownShape
from pytest_chp.recorded.platforms import exported_spans
from pytest_chp.recorded.span_files import holds_spans, read_dumped_span, reader_for, spans_in
from pytest_chp.recorded.spans import RecordedSpan
from pytest_chp.recorded.timeline import conversation_of
from pytest_chp.wire.messages import arguments_of, calls_of, text_of

_SUFFIXES = (".json", ".jsonl", ".ndjson")
_PAGES = ("data", "runs")
"""Where the APIs of trace viewers put their list."""
_FORMATS = (
    'Give OTLP JSON ("resourceSpans"), a dump of spans ("spans"), an export of Jaeger, Langfuse or '
    'LangSmith, or messages (a list, or "messages"), as one JSON value or one a line.'
)
_MISSHAPEN = (UnknownShape, IndexError, AttributeError, KeyError, TypeError, ValueError, OverflowError)


def load_conversations(paths: Iterable[Path]) -> list[Conversation]:
    """Each has an id of its own. The spans of one trace may lie in several files."""
    conversations: list[Conversation] = []
    traces: dict[str | Path, list[RecordedSpan]] = defaultdict(list)
    for path in dict.fromkeys(file for given in paths for file in _files(given)):
        for found in _read_file(path):
            if isinstance(found, Conversation):
                conversations.append(found)
            else:
                traces[found.trace_id or path].append(found)
    conversations += _conversations_of(list(traces.values()))
    taken: set[str] = set()
    copies: Counter[str] = Counter()
    for conversation in conversations:
        id = conversation.id
        while conversation.id in taken:
            copies[id] += 1
            conversation.id = f"{id}-{copies[id] + 1}"
        taken.add(conversation.id)
    return conversations


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(file for file in path.rglob("*") if file.suffix.lower() in _SUFFIXES and file.is_file())


def _read_file(path: Path) -> list[Conversation | RecordedSpan]:
    if path.suffix.lower() == ".parquet":
        raise SetupError("Parquet is not read", "Convert it to JSON, with one row on each line.", path)
    text = read_text(path)
    try:
        values = JsonParser(path).parse(text)
    except SetupError as error:
        if error.remedy.startswith("JSON needs"):
            error.remedy = (
                f"Check that the file is not cut short, and has no comment or trailing comma. {_FORMATS}"
            )
        raise
    found = list(_recognise(values, path, 1))
    if not found:
        raise SetupError("the file holds no span and no message", _FORMATS, path, 1)
    return found


def _recognise(value: Any, path: Path, line: int) -> Iterator[Conversation | RecordedSpan]:
    line = getattr(value[0] if isinstance(value, list) and value else value, "line", line)
    if isinstance(value, list) and value and is_message(value[0]):
        value = {"messages": value}
    if isinstance(value, list):
        for item in value:
            yield from _recognise(item, path, line)
        return
    keys = list(value) if isinstance(value, dict) else []
    try:
        if key := next((key for key in ("messages", "contents") if key in keys), None):
            yield read_chat_log(Entry("conversation", value, path, line), key, path)
        elif key := next((key for key in _PAGES if key in keys and isinstance(value[key], list)), None):
            yield from _recognise(value[key], path, line)
        elif keys and exported_spans(value):
            for span in exported_spans(Entry("trace", value, path, line).data()) or ():
                yield read_dumped_span(span, path, line)
        elif holds_spans(value):
            for span in spans_in(value):
                line = getattr(span, "line", line)
                yield reader_for(span, value)(Entry("span", span, path, line).data(), path, line)
        else:
            found = f"an object with {', '.join(keys[:6])}" if keys else describe(value)
            raise SetupError(f"expected a recorded trace, found {found}", _FORMATS, path, line)
    except _MISSHAPEN as error:
        raise _misshapen(error, path, line) from None


def _conversations_of(traces: list[list[RecordedSpan]]) -> list[Conversation]:
    conversations = []
    readable: set[Path] = set()
    for spans in traces:
        try:
            conversation = conversation_of(spans)
        except _MISSHAPEN as error:
            raise _misshapen(error, spans[0].path, spans[0].line) from None
        if conversation:
            conversations.append(conversation)
            if conversation.errors or _has_content(conversation):
                readable.update(span.path for span in spans)
    for span in (span for spans in traces for span in spans if span.path not in readable):
        keys = {
            key for spans in traces for each in spans if each.path == span.path for key in each.attributes
        }
        families = ", ".join(sorted({describe(key.partition(".")[0]) for key in keys})[:8]) or "none"
        raise SetupError(
            f"no span in this file holds a prompt, a reply or a tool call (kinds of attribute: {families})",
            "Record with OpenInference or gen_ai instrumentation, and switch on its capture of content "
            "(such as OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY with "
            "OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental).",
            span.path,
            span.line,
        )
    return conversations


def _has_content(conversation: Conversation) -> bool:
    """With capture off, spans still name the tools that ran."""
    return any(text_of(each) or any(map(arguments_of, calls_of(each))) for each in conversation.messages)


def _misshapen(error: Exception, path: Path, line: int) -> SetupError:
    if isinstance(error, UnknownShape):
        remedy = "Convert the run to OpenAI chat messages, or record it with OpenInference or gen_ai spans."
        return SetupError(str(error), remedy, path, line)
    problem = f"a field of this record has the wrong shape ({type(error).__name__}: {error})"
    return SetupError(problem, f"Export the trace again, unedited. {_FORMATS}", path, line)
