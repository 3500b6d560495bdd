"""Tool calls as decisions: in words, and compared with each other."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from pytest_chp.core.json_values import covers, excerpt
from pytest_chp.core.tasks import ToolPattern
from pytest_chp.core.traces import ToolCall
from pytest_chp.text.answers.compare import Agreement, compare_decisions

_PROSE_WORDS = 8
_SENTENCE_MARKS = "。！？"


def show_call(call: ToolCall | ToolPattern, limit: int | None = None) -> str:
    args = ", ".join(f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in call.args.items())
    return f"{call.name}({excerpt(args, 0, limit) + '...' if limit and len(args) > limit else args})"


def show_calls(calls: Iterable[ToolCall]) -> str:
    return "; ".join(map(show_call, calls))


def is_prose(text: str) -> bool:
    """A sentence or more. An address or a list of names is as long, but is mostly capitals and digits."""
    words = text.split()
    plain = sum(word[0].isalpha() and not word[0].isupper() for word in words)
    return (len(words) >= _PROSE_WORDS and plain * 2 >= len(words)) or any(m in text for m in _SENTENCE_MARKS)


def same_arguments(a: Any, b: Any) -> bool | None:
    """Exact, but for the spelling of numbers. Prose that seems to say otherwise is only a doubt."""
    if isinstance(a, dict) and isinstance(b, dict):
        return all_same([same_arguments(a.get(key), b.get(key)) for key in a.keys() | b.keys()])
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all_same([*map(same_arguments, a, b)])
    if covers(a, b):
        return True
    texts = [value for value in (a, b) if isinstance(value, str)]
    if not any(map(is_prose, texts)):
        return False
    if len(texts) == 1:
        return None if None in (a, b) else False
    return compare_decisions(a, b).label is not Agreement.DIFFERENT or None


def all_same(verdicts: Sequence[bool | None]) -> bool | None:
    return False if False in verdicts else None if None in verdicts else True
