"""What happens when an agent asks for a tool. Every kind of agent goes by these rules."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Any

from pytest_chp.config.settings import ToolKind
from pytest_chp.core.json_values import to_text
from pytest_chp.core.paths import opened, values_at, with_value
from pytest_chp.core.reruns import ToolPatch
from pytest_chp.core.tasks import CannedResult, Golden
from pytest_chp.core.traces import Patched


@dataclass(slots=True)
class ToolRules:
    """One run's. It holds nothing of what the golden expects."""

    kinds: Mapping[str, ToolKind]
    schemas: tuple[dict[str, Any], ...] = ()
    canned: tuple[CannedResult, ...] = ()
    forbidden: frozenset[str] = frozenset()
    """Names only, so that a forbidden tool is never executed."""
    patches: tuple[ToolPatch, ...] = ()
    patched: list[Patched] = field(default_factory=list)
    _used: set[int] = field(default_factory=set)

    @classmethod
    def of(cls, golden: Golden, kinds: Mapping[str, ToolKind], patches: tuple[ToolPatch, ...]) -> "ToolRules":
        forbidden = frozenset(pattern.name for pattern in golden.forbidden_tools)
        return cls(kinds, golden.tools, golden.tool_results, forbidden, patches)

    def is_action(self, name: str) -> bool:
        """Such a call is never executed. An unmarked tool counts if it is forbidden or its mark misspelt."""
        if name in self.kinds:
            return self.kinds[name] is ToolKind.ACTION
        actions = (marked for marked, kind in self.kinds.items() if kind is ToolKind.ACTION)
        return name in self.forbidden or any(_is_slip(marked, name) for marked in actions)

    def canned_result(self, name: str, args: dict[str, Any]) -> CannedResult | None:
        """The closest match. Equally close ones answer in their order, and the last any further call."""
        fitting = [(i, canned) for i, canned in enumerate(self.canned) if canned.call.matches(name, args)]
        if not fitting:
            return None
        most = max(len(canned.call.args) for _, canned in fitting)
        closest = [(i, canned) for i, canned in fitting if len(canned.call.args) == most]
        index, canned = next((pair for pair in closest if pair[0] not in self._used), closest[-1])
        self._used.add(index)
        return canned

    def patch(self, name: str, result: Any) -> Any:
        """The result as a counterfactual wants it. What matched is noted, since no match is an error."""
        patches = [patch for patch in self.patches if patch.tool == name]
        whole = data = opened(result) if patches[1:] else result
        for patch in patches:
            found = values_at(data, patch.parts)
            if found and (not patch.only_from or found[0] in patch.only_from):
                data = with_value(data, patch.parts, patch.value)
                changes = zip(found, values_at(data, patch.parts), strict=True)
                self.patched += [Patched(patch.path, before, after) for before, after in changes]
        return result if data is whole else data if whole is result else to_text(data)


@lru_cache(maxsize=1024)
def _is_slip(marked: str, name: str) -> bool:
    """The start must agree, since `get_order` is no misspelling of `set_order`."""
    a, b = (re.sub(r"[\W_]", "", spelling).lower() for spelling in (marked, name))
    return a[:3] == b[:3] and SequenceMatcher(None, a, b).ratio() >= 0.9
