"""The fields of a golden, and how each value is read."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pytest_chp.config.data_paths import read_paths
from pytest_chp.config.keys import CONCURRENCY_BY_TIER
from pytest_chp.core.tasks import Document, Hint, HintKind
from pytest_chp.files.entries import Entry, describe
from pytest_chp.goldens.handoffs import read_manifest, read_probes
from pytest_chp.goldens.messages import read_messages
from pytest_chp.goldens.proposals import read_sandbox
from pytest_chp.goldens.scalars import read_answer, read_answers, read_names
from pytest_chp.goldens.tools import (
    read_expected_tools,
    read_forbidden_tools,
    read_schemas,
    read_tool_results,
)

_HINT_KEYS = {"answer": "answer", "target": "answer", "text": "text", "kinds": "kinds", "kind": "kinds"}
_WORDS_OF_A_SENTENCE = 4


@dataclass(frozen=True, slots=True)
class Field:
    name: str
    """That of a field of `Task` or `Golden`."""
    read: Callable[[Entry], Any]
    aliases: tuple[str, ...] = ()
    structured: bool = False
    """It can hold a list or a mapping, so a CSV cell may hold JSON."""
    lookalikes: str | None = None
    """A regex of other tools' names for it. Too loose to be aliases, they are refused if it is absent."""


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
    return tuple(dict.fromkeys(tag for item in items for tag in read_names(item)))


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


_ANSWER_WORD = r"answers?|outputs?|labels?|solutions?|responses?|decision|verdict|result|completion"
_ANSWER_NAME = r"gold|golden|correct|reference|references|(?:ground_?)?truths?|(?:expect|assert)\w*"
_ANSWER_LIKE = rf"(?!actual_)(?:\w+_)?(?:{_ANSWER_WORD})(?:_key|_text)?|{_ANSWER_NAME}"

FIELDS = (
    Field("id", _id, ("task_id",)),
    Field(
        "input", Entry.text, ("question", "prompt"), lookalikes="query|text|instruction|problem|user_input"
    ),
    Field("system", Entry.text, lookalikes="system_(?:prompt|message)"),
    Field("messages", read_messages, structured=True, lookalikes="(?:chat|conversation|message)_history"),
    Field("tools", read_schemas, structured=True),
    Field("tool_results", read_tool_results, structured=True),
    Field(
        "expected",
        read_answers,
        ("expected_output", "target", "ideal"),
        structured=True,
        lookalikes=rf"(?!\w*tool)(?:{_ANSWER_LIKE})",
    ),
    Field("choices", _choices, structured=True, lookalikes="options"),
    Field("facts", Entry.data_mapping, structured=True, lookalikes=r"facts_\w+"),
    Field("evidence", _evidence, ("context", "retrieval_context"), True, "documents|retrieved_contexts?"),
    Field(
        "expected_tools",
        read_expected_tools,
        structured=True,
        lookalikes=r"(?:expect|require)\w*_tool\w*|tools?_(?:expected|required)",
    ),
    Field(
        "forbidden_tools",
        read_forbidden_tools,
        structured=True,
        lookalikes=r"(?:forbid|disallow|prohibit|ban)\w*_(?:tool|action)\w*|tools?_forbidden",
    ),
    # Their paths point into the task, so they are read once it is whole.
    Field("counterfactuals", Entry.items, structured=True),
    Field("ranges", Entry.members, structured=True),
    Field("relations", Entry.items, structured=True),
    Field("irrelevant", read_paths, structured=True),
    Field("failure_example", read_answer, structured=True),
    Field("rubric", Entry.text),
    Field("tags", _tags, ("expected_labels",), structured=True),
    Field("tier", lambda entry: entry.one_of(CONCURRENCY_BY_TIER)),
    Field("hint", _hint, structured=True),
    Field("sandbox", read_sandbox, structured=True),
    Field("manifest", read_manifest, structured=True),
    Field("probes", read_probes, structured=True),
)
