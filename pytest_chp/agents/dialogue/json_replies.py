"""Reasoning inside a JSON reply, which must stay valid JSON through any edit."""

import json
import re
from collections.abc import Container, Iterator
from itertools import accumulate
from typing import Any

from pytest_chp.core.paths import opened
from pytest_chp.text.sentences import split_sentences

Range = tuple[int, int]

_FENCED = re.compile(r"\s*(?:```\w*\s*)?([{\[].*[}\]])\s*(?:```)?\s*", re.DOTALL)
_TOKEN = re.compile(r'(?P<string>"(?:[^"\\]|\\.)*+")(?P<key>\s*:)?|(?P<bracket>[{}\[\]])|[\w.+-]+')
_CHARACTER = re.compile(r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\.|.", re.DOTALL)
_REASONING_KEY = re.compile(r"reason|thought|think|rational|explan|analy|step|justif|why|scratch", re.I)
_DECISION_KEY = re.compile(r"answer|decision|verdict|result|output|response|action|input|arg|query", re.I)


def parsed(text: str) -> Any:
    """The object or array that is all of `text` but for a code fence, or None."""
    found = _FENCED.fullmatch(text)
    data = opened(found[1]) if found else None
    return None if isinstance(data, str) else data


def unfenced(text: str) -> str:
    """For a text that must be one value, where any backticks round it are decoration."""
    return text.strip().strip("`").removeprefix("json").strip()


def escape(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]


def unescape(raw: str) -> str:
    return str(json.loads(f'"{raw}"'))


def reasoning_strings(text: str, declared: Container[str]) -> tuple[list[Range], bool]:
    """The insides of the strings that hold reasoning, and whether any other value stands beside them."""
    values = list(_values(text))
    prose = [(key, token) for key, token in values if token["string"] and " " in token[0].strip('" ')]
    named = [token for key, token in prose if _REASONING_KEY.search(key)]
    found = [token for _, token in values if token["string"] and unescape(token[0][1:-1]) in declared]
    found = found or named or [token for key, token in prose if not _DECISION_KEY.search(key)]
    return [(token.start() + 1, token.end() - 1) for token in found], len(found) < len(values)


def sentences_in(text: str, string: Range) -> list[Range]:
    raw = text[string[0] : string[1]]
    offsets = list(accumulate(map(len, _CHARACTER.findall(raw)), initial=string[0]))
    return [(offsets[found.start], offsets[found.end]) for found in split_sentences(unescape(raw))]


def completed(prefix: str, more: str) -> str | None:
    """`prefix` made whole by what the model wrote next, or by the fields of an object that it began anew."""
    for text in (prefix + more, prefix + more.lstrip(), prefix + more.strip().removesuffix("```")):
        if parsed(text) is not None:
            return text
    fresh = parsed(more)
    if not isinstance(fresh, dict):
        return None
    for closed in (prefix, prefix + '"'):
        closed += _closers(closed)
        if isinstance(begun := parsed(closed), dict):
            rest = json.dumps({k: v for k, v in fresh.items() if k not in begun}, ensure_ascii=False)
            fence = "\n```" if prefix.lstrip().startswith("```") else ""
            return (closed if rest == "{}" else f"{closed[:-1]}, {rest[1:]}") + fence
    return None


def _values(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Each scalar, with the key that came last before it."""
    key, whole = "", _FENCED.fullmatch(text)
    for token in _TOKEN.finditer(text, *whole.span(1)) if whole else ():
        if token["key"]:
            key = token["string"]
        elif not token["bracket"]:
            yield key, token


def _closers(text: str) -> str:
    closers = ""
    for token in _TOKEN.finditer(text):
        if bracket := token["bracket"]:
            closers = {"{": "}", "[": "]"}[bracket] + closers if bracket in "{[" else closers[1:]
    return closers
