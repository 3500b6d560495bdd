"""A golden's record, put together from another tool's."""

import json
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from pytest_chp.core.errors import SetupError
from pytest_chp.files.entries import Entry, describe
from pytest_chp.files.parsing import LinedDict
from pytest_chp.goldens.fields import field_named, snake_case
from pytest_chp.goldens.unknown_fields import holds_an_expectation, refuse_if_it_matters

_READ_BY_THE_AGENT = ("input", "messages", "system", "evidence", "choices")
_INPUT_NAMES = ("query", "message", "user_message", "user_input", "text", "instruction", "request")


class Translation(LinedDict):
    __slots__ = ("_is_titled", "ignored", "path")

    def __init__(self, path: Path, line: int) -> None:
        super().__init__(line)
        self.path = path
        self.ignored: list[str] = []
        """The other tool's names of what was left out."""
        self._is_titled = False

    @property
    def may_repeat(self) -> bool:
        """Unlike an id, a title or a hash of the task need not be unique."""
        return self._is_titled or not (self.get("id") or self.get("task_id"))

    def put(self, field: str, value: Any, line: int | None = None) -> None:
        if value not in (None, "", [], {}):
            self.add(field, _lined(value, line or self.line), self.path, line or self.line)

    def name(self, entry: Entry | None) -> None:
        if entry and not entry.is_blank():
            self.put("id", " ".join(entry.text().split()), entry.line)
            self._is_titled = True

    def demand(self, field: str, text: str, source: Entry) -> None:
        """One more of `contains`, `not_contains`, `matches` or `rubric`."""
        earlier = self.pop(field, None)
        listed = earlier if isinstance(earlier, list) else [earlier] if earlier else []
        self.put(field, "\n".join([*listed, text]) if field == "rubric" else [*listed, text], source.line)

    def expect(self, source: Entry) -> None:
        """One answer, even if it is a list."""
        if "expected" not in self:
            self.put("expected", [source.value], source.line)
        elif self["expected"] != [source.value]:
            raise source.error("this test must equal two different answers", "Keep one of them.")

    def ignore(self, members: Mapping[str, Entry], used: Collection[str] = ()) -> None:
        """`members` are as `members_of` gives them."""
        for key, member in members.items():
            if key not in used:
                refuse_if_it_matters(member, key)
                self.ignored.append(key)

    def spread(self, variables: Mapping[str, Entry]) -> None:
        """Named inputs. One is the task's text, and those that name no other field are its facts."""
        facts = {}
        for key, entry in variables.items():
            field = field_named(key)
            is_read = field and field.name in _READ_BY_THE_AGENT and not self._has(field.name)
            # As a fact, an expected answer would reach the agent.
            if is_read or holds_an_expectation(key):
                self.put(key, entry.value, entry.line)
            elif not entry.is_blank():
                facts[key] = entry
        if facts and not (self._has("input") or self._has("messages")):
            texts = [key for key, entry in facts.items() if isinstance(entry.data(), str)]
            named = [key for key in texts if snake_case(key) in _INPUT_NAMES] or texts * (len(facts) == 1)
            self.put("input", facts.pop(named[0]).value if named else f"Inputs: {', '.join(facts)}")
        self.put("facts", {key: entry.value for key, entry in facts.items()})

    def _has(self, name: str) -> bool:
        return any(field and field.name == name for field in map(field_named, self))


def names_the_task(key: str) -> bool:
    field = field_named(key)
    return field.name in _READ_BY_THE_AGENT if field else snake_case(key) in _INPUT_NAMES


def members_of(entry: Entry | None) -> dict[str, Entry]:
    """By key in snake case, without those that hold nothing."""
    members = entry.members() if entry else {}
    return {snake_case(key): each for key, each in members.items() if each.value not in (None, "", [], {})}


def items_of(entry: Entry | None) -> list[Entry]:
    return entry.items() if entry and not entry.is_blank() else []


def unenforceable(tool: str, name: str, entry: Entry) -> SetupError:
    return entry.error(
        f"{tool}'s {describe(name)} has no equivalent here, so it would go unchecked",
        "Remove it, or say it with expected, contains, not_contains, matches, json_schema, expected_tools "
        "or rubric. A check of your own can be a hook.",
    )


def literal(text: str, ignore_case: bool = False) -> str:
    """A pattern for this very text, still fit to read in a finding."""
    escaped = re.escape(text).replace("\\ ", " ")
    return f"(?i:{escaped})" if ignore_case else escaped


def text_of(entry: Entry) -> str:
    return (
        json.dumps(entry.data(), ensure_ascii=False) if isinstance(entry.value, dict | list) else entry.text()
    )


def _lined(value: Any, line: int) -> Any:
    if isinstance(value, list):
        return [_lined(item, line) for item in value]
    if type(value) is not dict:
        return value
    lined = LinedDict(line)
    lined.update({key: _lined(item, line) for key, item in value.items()})
    lined.key_lines = dict.fromkeys(value, line)
    return lined
