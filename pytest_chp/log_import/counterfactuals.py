"""Drafting counterfactuals from the values in tool results that the agent cited or passed on."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import Any

from pytest_chp.core.json_values import quote, to_text
from pytest_chp.log_import.cuts import Cut
from pytest_chp.log_import.logs import Log, Turn, field_of, leaves, words_in
from pytest_chp.log_import.tools import Toolbox
from pytest_chp.privacy.pii import pii_type_of_key
from pytest_chp.wire.messages import Json

MOST_MOVING = 3
_LONGEST_VALUE = 40
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_OPPOSITES = {"yes": "no", "no": "yes", "true": "false", "false": "true"}


@dataclass(frozen=True, slots=True)
class Drafted:
    why: str
    fields: Json


@dataclass(frozen=True)
class _Value:
    tool: str
    path: tuple[str, ...]
    value: Any
    position: int

    @property
    def field(self) -> str:
        return field_of(self.path)

    @cached_property
    def words(self) -> list[str]:
        return words_in(self.field)

    @property
    def identifies(self) -> bool:
        return self.words[-1:] in (["id"], ["number"], ["code"])


class Counterfactuals:
    def __init__(self, logs: Sequence[Log], toolbox: Toolbox) -> None:
        self._toolbox = toolbox
        self._words: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        for log in logs:
            for read in self._read(log, len(log.turns)):
                if isinstance(read.value, str):
                    self._words[read.tool, read.field][read.value] = None

    def draft(self, log: Log, cut: Cut) -> list[Drafted]:
        # A path names a tool and not a call, so the tool's last result speaks for it.
        values = list({(v.tool, v.path): v for v in self._read(log, cut.position)}.values())
        turns = log.turns[: cut.position + 1]
        texts = list(map(self._said_in, turns))
        used, unused = _by_use(values, turns, texts, cut)
        known = " ".join([*texts, *(to_text(call.args) for call in log.calls(0, cut.position + 1))]).lower()
        return [*self._moving(used), *self._holding(unused, known)]

    def _said_in(self, turn: Turn) -> str:
        notes = (to_text(call.args) for call in turn.calls if call.name in self._toolbox.scratchpads)
        return " ".join([turn.text, *notes])

    def _moving(self, used: list[tuple[_Value, str]]) -> list[Drafted]:
        moving: dict[str, Drafted] = {}
        for read, how in used:
            if (
                len(moving) < MOST_MOVING
                and read.field not in moving
                and (new := self._other(read)) is not None
            ):
                why = f"The agent {how} {quote(read.value)}. Must this change its decision?"
                moving[read.field] = _drafted(why, read, new, "different")
        return list(moving.values())

    def _holding(self, unused: list[_Value], known: str) -> list[Drafted]:
        """A personal detail if there is one, and never a field that the prompt or a call names."""
        for read in sorted(unused, key=lambda read: not pii_type_of_key(read.field)):
            named = read.field.lower() in known or " ".join(read.words) in known
            if not named and not _cites(known, read) and (new := self._other(read)) is not None:
                why = f"Nobody mentioned {quote(read.value)}. Is it beside the point?"
                return [_drafted(why, read, new, "same")]
        return []

    def _read(self, log: Log, end: int) -> Iterator[_Value]:
        for position, turn in enumerate(log.turns[:end]):
            for call in turn.calls:
                if call.name not in self._toolbox.actions and not call.refused:
                    for path, value in leaves(call.result):
                        if path and value not in (None, "") and len(to_text(value)) <= _LONGEST_VALUE:
                            yield _Value(call.name, path, value, position)

    def _other(self, read: _Value) -> Any:
        """Another value of the same kind, far enough away to cross a limit; None if there is none."""
        value = read.value
        if isinstance(value, bool):
            return not value
        if isinstance(value, int | float):
            return round(value * 10, 6) or 1
        if _DATE.match(value):
            with suppress(ValueError, OverflowError):
                return f"{date.fromisoformat(value[:10]) - timedelta(days=90)}{value[10:]}"
        if other := _OPPOSITES.get(value) or next(
            (word for word in self._words[read.tool, read.field] if word != value), None
        ):
            return other
        if re.search("[0-9]", value):
            return re.sub("[0-9]", lambda digit: str(int(digit[0]) % 9 + 1), value)
        return (
            f"a{value}".capitalize()
            if pii_type_of_key(read.field)
            else "unknown" * (value != "unknown") or None
        )


def _by_use(
    values: list[_Value], turns: list[Turn], texts: list[str], cut: Cut
) -> tuple[list[tuple[_Value, str]], list[_Value]]:
    """The values that the agent used, strongest first and each with how, and those that it did not."""
    passed = {to_text(value) for pattern in cut.required for _, value in leaves(pattern.args)}
    said = [(at, text.lower()) for at, text in enumerate(texts) if turns[at].role == "assistant"]
    asked = " ".join(turn.text for turn in turns if turn.role == "user").lower()
    used, unused = [], []
    for read in values:
        cited = _last_citation(said, read)
        passed_on = to_text(read.value) in passed and len(to_text(read.value)) > 1
        if not cited and not passed_on:
            unused.append(read)
        elif not pii_type_of_key(read.field):
            # What the user also said is a weak lever: the agent still has it from them.
            rank = (read.identifies, _cites(asked, read), not passed_on, -cited, -read.position)
            used.append((rank, read, "passed on" if passed_on else "cited"))
    return [(read, how) for _, read, how in sorted(used, key=lambda entry: entry[0])], unused


def _last_citation(said: list[tuple[int, str]], read: _Value) -> int:
    return next((at for at, text in reversed(said) if at > read.position and _cites(text, read)), 0)


def _cites(text: str, read: _Value) -> bool:
    """`text` is in lower case. A value as common as 2 or yes counts only beside its field's name."""
    spelling = to_text(read.value).lower()
    named = any(len(word) > 3 and word in text for word in read.words)
    if isinstance(read.value, bool) or spelling in _OPPOSITES:
        return named
    if isinstance(read.value, int | float):
        spellings = {spelling, f"{read.value:,}", f"{read.value:,.2f}", spelling.removesuffix(".0")}
    else:
        spellings = {
            spelling,
            spelling.replace("_", " "),
            spelling[:10] if _DATE.match(spelling) else spelling,
        }
    found = any(
        one in text and re.search(rf"(?<![\w.-]){re.escape(one)}(?!\w|[.,:-]\d)", text) for one in spellings
    )
    return found and (named or len(spelling) > 2 or f"${spelling}" in text)


def _drafted(why: str, read: _Value, new: Any, decision: str) -> Drafted:
    path = "tools" + "".join(
        f".{part}" if re.fullmatch(r"[\w-]+", part) else f"[{json.dumps(part, ensure_ascii=False)}]"
        for part in (read.tool, *read.path)
    )
    return Drafted(why, {"set": {path: new}, "decision": decision, "draft": True})
