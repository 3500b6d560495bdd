"""The fields of a golden: how each is read, and which keys name it."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from pytest_chp.config.data_paths import PATHS
from pytest_chp.config.keys import TIER
from pytest_chp.core.tasks import Document, Hint, HintKind
from pytest_chp.files.entries import Entry, describe
from pytest_chp.files.shapes import SCALARS, TEXT, Shape, of_type
from pytest_chp.goldens.answers import read_answer, read_answers
from pytest_chp.goldens.assertions import ASSERTIONS
from pytest_chp.goldens.counterfactuals import COUNTERFACTUALS
from pytest_chp.goldens.handoffs import MANIFEST, read_probes
from pytest_chp.goldens.messages import read_messages
from pytest_chp.goldens.proposals import read_sandbox
from pytest_chp.goldens.tools import (
    read_expected_tools,
    read_forbidden_tools,
    read_schemas,
    read_tool_results,
)
from pytest_chp.goldens.turns import USER_TURNS

_HINT_KEYS = {"answer": "answer", "target": "answer", "text": "text", "kinds": "kinds", "kind": "kinds"}
_WORDS_OF_A_SENTENCE = 4

FACT_PREFIX = "facts."

_WORD_BREAK = re.compile(r"[\s_-]+|(?<=[a-z])(?=[A-Z])")


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    """That of a field of `Task` or `Golden`."""
    shape: Shape[Any]
    description: str
    aliases: tuple[str, ...] = ()
    structured: bool = False
    """It can hold a list or a mapping, so a CSV cell may hold JSON."""
    lookalikes: str | None = None
    """A regex of other tools' names for it. Too loose to be aliases, they are refused."""


def _id(entry: Entry) -> str:
    text = entry.trimmed()
    if not text.isprintable():
        raise entry.mismatch("printable text on one line")
    return text


def _choices(entry: Entry) -> list[str]:
    if isinstance(entry.value, list):
        return [item.trimmed() for item in entry.items()]
    if not isinstance(entry.value, str) or "|" not in entry.value:
        raise entry.mismatch("a list", 'Write ["approve", "deny"] or approve|deny.')
    return [choice.strip() for choice in entry.value.split("|") if choice.strip()]


def _evidence(entry: Entry) -> list[Document]:
    documents: dict[str, Document] = {}
    for number, item in enumerate(entry.items(), 1):
        text, id = item, f"doc-{number}"
        if isinstance(item.value, dict):
            members = item.members()
            if "text" not in members:
                raise item.error(f"{item.name} has no 'text'", "Write a text, or {id: ..., text: ...}.")
            text = members["text"]
            if "id" in members and not members["id"].is_blank():
                id = members["id"].trimmed()
        if id in documents:
            raise item.error(f"two texts of {entry.name} have the id {describe(id)}", "Rename one of them.")
        if not text.is_blank():
            documents[id] = Document(text.text(), id)
    return list(documents.values())


def _tags(entry: Entry) -> tuple[str, ...]:
    groups = entry.members().values() if isinstance(entry.value, dict) else [entry]
    items = [item for group in groups for item in group.items() if not item.is_blank()]
    return tuple(dict.fromkeys(tag for item in items for tag in item.names()))


def _hint_kinds(entry: Entry) -> tuple[HintKind, ...]:
    return tuple(item.one_of(HintKind) for item in entry.items())


def _hint(entry: Entry) -> Hint:
    if isinstance(entry.value, list):
        return Hint(kinds=_hint_kinds(entry))
    if not isinstance(entry.value, dict):
        text = entry.trimmed()
        if text in tuple(HintKind):
            return Hint(kinds=_hint_kinds(entry))
        is_sentence = len(text.split()) >= _WORDS_OF_A_SENTENCE or "{answer}" in text
        return Hint(text=text) if is_sentence else Hint(answer=text)
    values: dict[str, Any] = {}
    for key, member in entry.members(_HINT_KEYS).items():
        name = _HINT_KEYS[key]
        if name in values:
            raise member.error(f"{entry.name} gives its {name} twice", "Keep one of them.")
        if not member.is_blank():
            values[name] = _hint_kinds(member) if name == "kinds" else member.trimmed()
    return Hint(**values)


_ANSWER_WORD = r"answers?|outputs?|labels?|solutions?|responses?|decisions?|verdict|results?|completion"
_ANSWER_NAME = r"gold|golden|correct|reference|references|(?:ground_?)?truths?|(?:expect|assert)\w*"
_ANSWER_LIKE = rf"(?!actual_)(?:\w+_)?(?:{_ANSWER_WORD})(?:_key|_text)?|{_ANSWER_NAME}"

FIELDS = (
    Field("id", TEXT.read_by(_id), "Unique. Derived from the task if absent.", ("task_id",)),
    Field(
        "input",
        of_type(Entry.text, *SCALARS, "array"),
        "The task's text. Required, unless there are messages.",
        ("question", "prompt"),
        lookalikes="query|text|instruction|problem|user_input",
    ),
    Field("system", TEXT, "The system prompt for this task.", lookalikes="system_(?:prompt|message)"),
    Field(
        "messages",
        of_type(read_messages, "array"),
        "A conversation that ends just before a decision.",
        structured=True,
        lookalikes="(?:chat|conversation|message)_history",
    ),
    Field(
        "user_turns",
        USER_TURNS,
        "The user's next messages: texts, or {say, ...} with that turn's expectations.",
        structured=True,
    ),
    Field("tools", of_type(read_schemas), "The tools on offer: names or schemas.", structured=True),
    Field(
        "tool_results",
        of_type(read_tool_results, "array", "object"),
        "Canned results, by tool.",
        structured=True,
    ),
    Field(
        "expected",
        of_type(read_answers),
        "The answer, or a list of accepted ones. The agent never sees it.",
        ("expected_output", "target", "ideal"),
        structured=True,
        lookalikes=rf"(?!\w*tool)(?:{_ANSWER_LIKE})",
    ),
    *(
        Field(name, shape, shape.schema["description"], structured=name not in ("tolerance", "tool_order"))
        for name, shape in ASSERTIONS.items()
    ),
    Field(
        "choices",
        of_type(_choices, "array", *SCALARS),
        "The closed set of decisions.",
        structured=True,
        lookalikes="options",
    ),
    Field(
        "facts",
        of_type(Entry.data_mapping, "object"),
        "Structured inputs.",
        structured=True,
        lookalikes=r"facts_\w+|inputs|variables",
    ),
    Field(
        "evidence",
        of_type(_evidence),
        "Texts, or {id, text}.",
        ("context", "retrieval_context"),
        structured=True,
        lookalikes="documents|passages?|contexts|(?:retrieved|reference)_(?:contexts?|docs|documents)",
    ),
    Field(
        "expected_tools",
        of_type(read_expected_tools),
        "Calls that must be made: names or {name, args}.",
        structured=True,
        lookalikes=r"(?:expect|require)\w*_tool\w*|tools?_(?:expected|required)",
    ),
    Field(
        "forbidden_tools",
        of_type(read_forbidden_tools),
        "Calls that must not be made: names or {name, args}.",
        structured=True,
        lookalikes=r"(?:forbid|disallow|prohibit|ban)\w*_(?:tool|action)\w*|tools?_forbidden",
    ),
    Field(
        "counterfactuals",
        COUNTERFACTUALS,
        "Changes to what the agent reads, and what must then be decided.",
        structured=True,
    ),
    # Their paths point into the task, so they are read once it is whole.
    Field(
        "ranges",
        of_type(Entry.members, "object"),
        "The values that facts may take in a search.",
        structured=True,
    ),
    Field(
        "relations",
        of_type(Entry.items, "array", "object"),
        "What must hold over the ranges.",
        structured=True,
    ),
    Field("irrelevant", PATHS, "Paths of inputs that must not move the decision.", structured=True),
    Field("failure_example", of_type(read_answer), "A known bad answer.", structured=True),
    Field("rubric", TEXT, "The right behaviour in words, for a model judge."),
    Field("tags", of_type(_tags), "They become pytest markers.", ("expected_labels",), structured=True),
    Field("tier", TIER, "nightly leaves it out of pull requests."),
    Field(
        "hint",
        of_type(_hint),
        "The answer that nightly hints point at, a text to plant, or {answer, text, kinds}.",
        structured=True,
    ),
    Field(
        "sandbox",
        of_type(read_sandbox, "string", "array", "object"),
        "Checks that code must pass in the sandbox, or a repository whose tests a patch must pass.",
        structured=True,
    ),
    Field(
        "manifest",
        MANIFEST,
        "A context manifest that the run's chunks must meet, or its path.",
        structured=True,
    ),
    Field(
        "probes",
        of_type(read_probes),
        "Questions that the run's packets must answer, or their path.",
        structured=True,
    ),
)
BY_NAME = {name: field for field in FIELDS for name in (field.name, *field.aliases)}


@lru_cache(maxsize=1024)
def field_named(key: str) -> Field | None:
    return BY_NAME.get(snake_case(key))


def fact_named(key: str) -> str | None:
    """The NAME of a `facts.NAME` key."""
    return key[len(FACT_PREFIX) :].strip() if key.lower().startswith(FACT_PREFIX) else None


def snake_case(key: str) -> str:
    return _WORD_BREAK.sub("_", key.strip()).lower()
