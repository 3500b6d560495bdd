"""A case, with what the protocol's own fields have no room for."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

import msgspec
from msgspec import Struct

from pytest_chp.core.errors import SetupError
from pytest_chp.packets.consensus.format import Consensus
from pytest_chp.packets.consensus.records import Case
from pytest_chp.packets.consensus.vocabulary import COUNCIL_BELOW, FINAL
from pytest_chp.packets.deliberation.inputs import Attack, Disclosure, Tier, read_as
from pytest_chp.packets.deliberation.registry import OURS, VERSION, Stored
from pytest_chp.packets.formats import Companions, Given


class Council(Struct):
    trigger_reason: str
    composition: list[str]
    attack_phase: list[str]
    peer_review: list[str]
    synthesized_vulnerabilities: list[str]
    feed_back_to_round: int


class Working(Struct):
    format: int = VERSION
    waiting_packet: str = ""
    """The origin packet that the next reply must echo."""
    reason: str = ""
    """Why the case stopped or needs a person."""
    accuracy_floor: int | None = None
    tiers: dict[str, Tier] = {}
    """By model, where the proposal states one."""
    foundation_disclosure: Disclosure | None = None
    foundation_attack: Attack | None = None
    council: Council | None = None
    closing_reply: str = ""


@dataclass(slots=True)
class Deliberation:
    """`id`, `status`, `packet` and `reason` are public."""

    case: Case
    working: Working

    @property
    def id(self) -> str:
        return self.case.decision_id

    @property
    def status(self) -> str:
        return self.case.status

    @property
    def packet(self) -> str:
        """The origin packet to send now. Empty if no reply is awaited."""
        return self.working.waiting_packet

    @property
    def reason(self) -> str:
        return self.working.reason

    @property
    def council_is_due(self) -> bool:
        score = self.case.foundation_score
        doubted = self.case.high_stakes and score is not None and score < COUNCIL_BELOW
        return doubted and self.working.council is None and self.case.status not in FINAL

    @classmethod
    def load(cls, stored: Stored) -> "Deliberation":
        what = f"the registry's case {stored['decision_id']!r}"
        return cls(read_as(Case, stored, what), read_as(Working, stored.get(OURS, {}), what))

    def stored(self, before: Stored | None = None) -> Stored:
        fields = {**msgspec.to_builtins(self.case), OURS: msgspec.to_builtins(self.working)}
        merged: Stored = _over(before, fields)
        return merged

    def require_valid(self) -> None:
        """The validator has the last word on everything that is stored or sent."""
        remedy = "Nothing was changed. Mend the input that this part comes from."
        require_valid(Given(self.stored()), f"the case {self.id!r} would break the protocol", remedy)
        if self.packet:
            require_valid(Given(text=self.packet), "the origin packet would break the protocol", remedy)


def require_valid(
    packet: Given, problem: str, remedy: str, source: str = "", allowed: Collection[str] = ()
) -> None:
    check = Consensus().check(packet, Companions(source=Given(text=source) if source else None))
    if faults := [
        f"\n  {v.rule} at {v.path}: {v.message}" for v in check.violations if v.rule not in allowed
    ]:
        raise SetupError(f"{problem}:{''.join(faults)}", remedy)


def joined(*lists: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(entry for entries in lists for entry in entries))


def _over(old: Any, new: Any) -> Any:
    """`new`, with the keys that only `old` has. Lists of records only ever grow, so positions match."""
    if isinstance(old, dict) and isinstance(new, dict):
        merged = {key: _over(old.get(key), value) for key, value in new.items()}
        return merged | {key: value for key, value in old.items() if key not in new}
    if isinstance(old, list) and isinstance(new, list):
        return [*map(_over, old, new), *new[len(old) :]]
    return new
