"""A golden's `user_turns`, and which turn each expectation belongs to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from pytest_chp.core.assertions import NO_ASSERTIONS
from pytest_chp.core.tasks import Golden
from pytest_chp.files.entries import Entry
from pytest_chp.files.shapes import TEXT, Shape, of_type, one_or_many, or_blank, record
from pytest_chp.goldens.answers import check_expected, read_answers
from pytest_chp.goldens.assertions import ASSERTIONS, take_assertions
from pytest_chp.goldens.tools import check_not_forbidden, read_expected_tools, read_forbidden_tools

_EXPECTATIONS: dict[str, Shape[Any]] = {
    "expected": of_type(read_answers),
    "expected_tools": of_type(read_expected_tools),
    "forbidden_tools": of_type(read_forbidden_tools),
    **ASSERTIONS,
}
_TURN = record({"say": TEXT, **{key: or_blank(shape) for key, shape in _EXPECTATIONS.items()}}, "say")
_NOTHING: dict[str, Any] = {
    "expected": (),
    "expected_tools": (),
    "forbidden_tools": (),
    "assertions": NO_ASSERTIONS,
}


@dataclass(frozen=True, slots=True)
class UserTurn:
    say: str
    entry: Entry
    expects: dict[str, Any] | None = None
    """As fields of a `Golden`. None if the turn has no expectations of its own."""


def _turn(entry: Entry) -> UserTurn:
    if not isinstance(entry.value, dict):
        return UserTurn(entry.trimmed(), entry)
    entry.require("say")
    members = {key: m for key, m in entry.members(["say", *_EXPECTATIONS]).items() if not m.is_blank()}
    say = entry.members()["say"].trimmed()
    given = {key: _EXPECTATIONS[key](member) for key, member in members.items() if key != "say"}
    if not given:
        return UserTurn(say, entry)
    if bans := given.get("forbidden_tools"):
        check_not_forbidden(given.get("expected_tools", ()), bans, members["forbidden_tools"])
    assertions = take_assertions(given, members)
    return UserTurn(say, entry, _NOTHING | given | {"assertions": assertions})


USER_TURNS = one_or_many(Shape(_turn, {"anyOf": [TEXT.schema, _TURN.schema]}))


def with_turns(golden: Golden, turns: Sequence[UserTurn]) -> Golden:
    """The golden's own expectations are its first turn's, unless the last turn leaves them the end."""
    for turn in turns:
        if turn.expects:
            check_expected(turn.expects["expected"], golden.task.choices, turn.entry)
    *middle, last = turns
    bare = replace(golden, failure_example=None)
    idle = replace(bare, **_NOTHING) if last.expects else None
    between = [replace(bare, **turn.expects) if turn.expects else idle for turn in middle]
    return replace(
        golden,
        user_turns=tuple(turn.say for turn in turns),
        earlier_turns=(bare if last.expects else None, *between),
        **(last.expects or {}),
    )
