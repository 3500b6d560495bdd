"""A counterfactual's changes to the tool results that a program sends to its model."""

import ast
import copy
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from pytest_chp.agents.dialogue.tool_use import OBSERVATION, ToolUse
from pytest_chp.agents.tool_rules import ToolRules
from pytest_chp.core.json_values import to_text
from pytest_chp.wire import Api
from pytest_chp.wire.messages import Json


class Patcher:
    """The program keeps the true results, so every request that carries one is patched again."""

    def __init__(self, rules: ToolRules) -> None:
        self._rules = rules
        self._tools = {patch.tool for patch in rules.patches}
        self._names: dict[tuple[str, int], str] = {}
        self._written: dict[str, str] = {}
        self._done: dict[tuple[str, str], str] = {}

    def expect(self, api: Api, request: Json, uses: Sequence[ToolUse]) -> None:
        """Notes the calls that the program was handed in reply to `request`."""
        for use in (use for use in uses if use.name in self._tools):
            if use.call_id is None:
                self._written[use.written] = use.name
            else:
                # Some servers give every turn's call the same id, and a frozen history may have it too.
                earlier = sum(slot.call_id == use.call_id for slot in api.result_slots(request))
                self._names[use.call_id, earlier] = use.name

    def patched(self, api: Api, request: Json) -> Json:
        if not (self._names or self._written):
            return request
        request = copy.deepcopy(request)
        counts: defaultdict[str, int] = defaultdict(int)
        for slot in api.result_slots(request):
            name = self._names.get((slot.call_id, counts[slot.call_id]))
            counts[slot.call_id] += 1
            if name and (text := self._result(name, slot.text)) != slot.text:
                slot.put(text)
        if self._written:
            self._patch_observations(api, request)
        return request

    def _patch_observations(self, api: Api, request: Json) -> None:
        slots = list(api.text_slots(request))
        # An observation may stand in the message after its action.
        text = "\0".join(holder[key].replace("\0", "") for holder, key in slots)
        for (start, end), name in sorted(dict(self._observations(text)).items(), reverse=True):
            text = text[:start] + self._result(name, text[start:end]) + text[end:]
        for (holder, key), part in zip(slots, text.split("\0"), strict=True):
            holder[key] = part

    def _observations(self, text: str) -> Iterator[tuple[tuple[int, int], str]]:
        for written, name in self._written.items():
            for action in re.finditer(re.escape(written) + r"(?!\w)", text):
                if found := OBSERVATION.search(text, action.end()):
                    start = found.end(1) - len(found[1].lstrip())
                    yield (start, start + _length_of_result(found[1].strip())), name

    def _result(self, name: str, text: str) -> str:
        if (name, text) not in self._done:
            self._done[name, text] = self._patch(name, text)
        return self._done[name, text]

    def _patch(self, name: str, text: str) -> str:
        if (literal := _python_literal(text)) is None:
            return to_text(self._rules.patch(name, text))
        changed = self._rules.patch(name, literal)
        return text if changed is literal else str(changed)


def _length_of_result(observation: str) -> int:
    """Frameworks append reminders to an observation."""
    if observation.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.JSONDecoder().raw_decode(observation)[1]
    return len(observation)


def _python_literal(text: str) -> object:
    """Many programs send `str(result)`."""
    if not text.startswith(("{'", "[{'", "['")):
        return None
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
