"""promptfoo's assertions as ours."""

import re
from collections.abc import Callable
from typing import Any

from pytest_chp.files.entries import Entry
from pytest_chp.goldens.other_tools.translation import (
    Translation,
    items_of,
    literal,
    members_of,
    text_of,
    unenforceable,
)

_TOOL = "promptfoo"
_LISTING = ("contains-all", "contains-any", "icontains-all", "icontains-any")
_KNOWN_WORDS = "equals|i?contains|regex|javascript|python|ruby|fn|eval|grade|file|similar|factuality|webhook"
_KNOWN_WORDS += "|classifier|moderation|cost|latency|levenshtein|perplexity|bleu|gleu|meteor|guardrails|pi"
_KNOWN_STEMS = "is|i?contains|starts|llm|model|context|answer|rouge|g|select|max|perplexity|finish|trace"
_KNOWN_STEMS += "|conversation|similar|search|tool|trajectory|word|skill"
# Any other cell is the expected answer, even `well-known` or `note: none`.
_CELL = re.compile(
    rf"((?:not-)?(?:{_KNOWN_WORDS})(?=[:(])|(?:not-)?(?:{_KNOWN_STEMS})-[a-z0-9-]+)(?:\([\d.]+\))?(?::(.*))?",
    re.DOTALL,
)


def assertion_in_cell(cell: str) -> dict[str, Any]:
    if not (written := _CELL.fullmatch(cell)):
        return {"type": "equals", "value": cell}
    kind, value = "llm-rubric" if written[1] == "grade" else written[1], (written[2] or "").strip()
    is_list = kind.removeprefix("not-") in _LISTING
    return {"type": kind, "value": [item.strip() for item in value.split(",")] if is_list else value}


def add_assertion(golden: Translation, assertion: Entry, fill: Callable[[Entry], Entry]) -> None:
    """`fill` puts the test's variables into a value."""
    members = members_of(assertion)
    assertion.require("type")
    kind = members["type"].trimmed()
    for key in ("transform", "context_transform", *(["threshold"] if kind == "assert-set" else [])):
        if key in members:
            raise unenforceable(_TOOL, members[key].name, members[key])
    if "weight" in members and not members["weight"].amount():
        golden.ignored.append(f"{kind} with weight 0")
    elif kind == "assert-set":
        for inner in items_of(members.get("assert")):
            add_assertion(golden, inner, fill)
    elif kind == "is-json":
        golden.put(
            "json_schema", fill(members["value"]).value if "value" in members else "{}", assertion.line
        )
    elif kind not in ("equals", "llm-rubric") and kind.removeprefix("not-") not in _PATTERNS:
        raise unenforceable(_TOOL, kind, members["type"])
    elif "value" not in members:
        raise assertion.error(f"the assertion {kind!r} has no 'value'", "Give it one.")
    elif kind == "equals":
        golden.expect(fill(members["value"]))
    else:
        value = members["value"]
        texts = [text_of(fill(item)) for item in value.items()]
        if kind.removeprefix("not-") in _LISTING and isinstance(value.value, str):
            texts = [text.strip() for text in texts[0].split(",")]
        for field, text in _demands(kind, texts):
            golden.demand(field, text, value)


def _any_of(texts: list[str], ignore_case: bool = False) -> list[str]:
    return ["|".join(literal(text, ignore_case) for text in texts)]


_PATTERNS: dict[str, Callable[[list[str]], list[str]]] = {
    "contains": lambda texts: [*map(literal, texts)],
    "contains-all": lambda texts: [*map(literal, texts)],
    "contains-any": _any_of,
    "icontains": lambda texts: [literal(text, True) for text in texts],
    "icontains-all": lambda texts: [literal(text, True) for text in texts],
    "icontains-any": lambda texts: _any_of(texts, True),
    "starts-with": lambda texts: [rf"\A{literal(text)}" for text in texts],
    "equals": lambda texts: [rf"\A{literal(text)}\Z" for text in texts],
    "regex": lambda texts: texts,
}
"""By kind of assertion, the patterns that must all match."""


def _demands(kind: str, texts: list[str]) -> list[tuple[str, str]]:
    if kind == "llm-rubric":
        return [("rubric", text) for text in texts]
    if kind in ("contains", "contains-all"):
        return [("contains", text) for text in texts]
    if kind in ("not-contains", "not-contains-any"):
        return [("not_contains", text) for text in texts]
    patterns = _PATTERNS[kind.removeprefix("not-")](texts)
    if kind.startswith("not-"):
        patterns = [r"\A(?!" + "".join(rf"(?=[\s\S]*?(?:{pattern}))" for pattern in patterns) + ")"]
    return [("matches", pattern) for pattern in patterns]
