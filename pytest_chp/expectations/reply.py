"""Holds the whole reply to `contains`, `not_contains`, `matches` and `json_schema`."""

import asyncio
import json
import unicodedata
from collections.abc import Iterator
from itertools import islice
from typing import Any

from pytest_chp.core.assertions import Assertions
from pytest_chp.core.errors import RunFailed
from pytest_chp.core.findings import Code, Finding
from pytest_chp.core.json_values import excerpt, quote
from pytest_chp.core.traces import ANSWER_SPAN, Trace
from pytest_chp.text.answers.json_answers import unfenced
from pytest_chp.text.schemas import validator_of

_LONGEST_MATCH_S = 10
_CONTEXT = 40
_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d\u00a0\u202f", "''\"\"  ")
_MOST_SCHEMA_ERRORS = 3
_SIMPLIFY = "Rewrite the pattern without a repetition inside a repetition, such as (a+)+."


async def reply_findings(assertions: Assertions, trace: Trace, timeout_s: float) -> list[Finding]:
    if not assertions.reads_the_reply:
        return []
    reply = _normal(trace.whole_reply)
    misses = list(_text_misses(assertions, reply))
    for pattern in assertions.matches:
        if not await asyncio.to_thread(_matches, pattern, reply, min(timeout_s, _LONGEST_MATCH_S)):
            misses.append(("matches", f"must match `{pattern}`, but is {quote(reply)}"))
    if assertions.json_schema and (problem := _misfit(assertions.json_schema, trace)):
        misses.append(("json_schema", problem))
    span = trace.actions[-1].id if trace.ended_by_action else ANSWER_SPAN
    ending = " An action ended the run: give it a result under `tool_results`." * trace.ended_by_action
    return [
        Finding(
            Code.WRONG_ANSWER,
            span,
            f"The reply {problem}.",
            f"Correct the agent, or `{field}` in the golden.{ending}",
        )
        for field, problem in misses
    ]


def _text_misses(assertions: Assertions, reply: str) -> Iterator[tuple[str, str]]:
    if not (assertions.contains or assertions.not_contains):
        return
    # In JSON, a quotation mark or a line break is written otherwise than it reads.
    searched = _normal("\n".join([reply, *_texts_in(next(_json_of(reply), None))])).translate(_QUOTES)
    for text in (_normal(each).translate(_QUOTES) for each in assertions.contains):
        if text not in searched:
            case = " (letter case counts)" * (text.casefold() in reply.casefold())
            yield "contains", f"must contain {quote(text)}{case}, but is {quote(reply)}"
    for text in (_normal(each).translate(_QUOTES) for each in assertions.not_contains):
        if (start := searched.find(text)) >= 0:
            passage = excerpt(searched, max(start - _CONTEXT, 0), start + len(text) + _CONTEXT)
            yield "not_contains", f"must not contain {quote(text)}, but says {quote(passage)}"


def _texts_in(value: Any) -> Iterator[str]:
    pending = [value]
    while pending:
        if isinstance(item := pending.pop(), str):
            yield item
        elif isinstance(item, dict | list):
            pending += item.values() if isinstance(item, dict) else item


def _matches(pattern: str, reply: str, timeout_s: float) -> bool:
    # Not `re`, which cannot be stopped, and holds every other thread up meanwhile.
    import regex

    try:
        return regex.search(_normal(pattern), reply, timeout=timeout_s, concurrent=True) is not None
    except TimeoutError:
        raise RunFailed(f"the pattern `{pattern}` hit the time limit of {timeout_s:g} s", _SIMPLIFY) from None


def _misfit(schema: dict[str, Any], trace: Trace) -> str | None:
    """The JSON is the reply, or else the answer that it states after its reasoning."""
    from jsonschema_rs import ValidationErrorKind

    texts = [trace.whole_reply, *([] if trace.ended_by_action else [trace.answer or ""])]
    values = list(islice((value for text in texts for value in _json_of(text)), 1))
    if not values:
        return f"must be JSON, but is {quote(trace.whole_reply)}"
    errors = list(validator_of(schema).iter_errors(values[0]))
    if any(isinstance(error.kind, ValidationErrorKind.BacktrackLimitExceeded) for error in errors):
        raise RunFailed("a pattern in `json_schema` backtracks without end", _SIMPLIFY)
    listed = [
        f"at {'.'.join(map(str, error.instance_path)) or 'the top'}, "
        + excerpt(error.message, max(len(error.message) - 200, 0), len(error.message))
        for error in errors[:_MOST_SCHEMA_ERRORS]
    ]
    more = f"; and {len(errors) - len(listed)} more" * (len(errors) > len(listed))
    return f"does not fit the schema: {'; '.join(listed)}{more}" if errors else None


def _json_of(text: str) -> Iterator[Any]:
    for body in (text, unfenced(text)):
        try:
            value = json.loads(body)
            # Python reads NaN and half a surrogate pair, and JSON has neither.
            json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
        except (ValueError, RecursionError):
            continue
        yield value


def _normal(text: str) -> str:
    return unicodedata.normalize("NFC", text)
