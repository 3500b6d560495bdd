"""A partner's reply, read from its sections. The text form and the structured form meet here."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import msgspec

from pytest_chp.packets.consensus.notes import Notes
from pytest_chp.packets.consensus.records import Item, Option, PartnerPacket, Snapshot
from pytest_chp.packets.consensus.vocabulary import LAST_ROUND, Phase, Status
from pytest_chp.text.patterns import lazy_pattern

ATTACK = "FOUNDATION_ATTACK"
SECTIONS = (
    "ITEM_AGREEMENTS",
    "WINNER_FRAMING",
    "SCORING_TABLE",
    "OBJECTIONS",
    "FRAMEWORKS",
    "CONVERGENCE_PLAN",
    "STATE_SNAPSHOT",
)
_PROSE = ("WINNER_FRAMING", "OBJECTIONS", "FRAMEWORKS", "CONVERGENCE_PLAN")
_SNAPSHOT_LISTS = (
    "locked",
    "provisional",
    "provisional_lock",
    "flip_active",
    "structural_vulnerabilities",
    "third_party_pending",
)
_INTEGER = lazy_pattern(r"[+-]?[0-9]{1,18}")
_DECIMAL = lazy_pattern(r"[+-]?[0-9]++(?:\.[0-9]++)?")
_ROUND = lazy_pattern(rf"(-?[0-9]{{1,9}})(?: *+/ *+{LAST_ROUND})?")
_ITEM_SHAPE = "an item needs a name, a score and a known status: - <name>: <score>% | <STATUS>"
_OPTION_SHAPE = "an option needs a name and three scores: - <name>: clarity=<n> leverage=<n> risk=<n>"

T = TypeVar("T")


class Section(NamedTuple):
    place: str
    content: Any
    """For items, options and the snapshot, a list of (place, entry); a snapshot's entry is (key, value)."""
    fault: str | None = None


@dataclass(slots=True)
class State:
    """What a snapshot says, as far as it can be read."""

    place: str
    status: Status | None = None
    phase: int | None = None
    round: int | None = None
    echo: str = ""
    others: dict[str, Any] = field(default_factory=dict)
    places: dict[str, str] = field(default_factory=dict)

    def place_of(self, key: str) -> str:
        return self.places.get(key, self.place)


@dataclass(slots=True)
class Reply:
    sections: dict[str, Section]
    """Only those that are there once and not empty."""
    items: list[tuple[str, Item]]
    options: list[tuple[str, Option]]
    state: State | None

    def packet(self) -> PartnerPacket | None:
        state = self.state
        if state is None or state.status is None or state.phase is None or state.round is None:
            return None
        score = number_in(state.others.get("foundation_score"))
        lists: dict[str, Any] = {key: _listed(state.others.get(key, "")) for key in _SNAPSHOT_LISTS}
        snapshot = Snapshot(
            state.phase,
            f"{state.round}/{LAST_ROUND}",
            state.status,
            state.echo,
            score if isinstance(score, int) else None,
            blind_spots_acknowledged=_blind_spots(state.others.get("blind_spots_acknowledged", "")),
            **lists,
        )
        return PartnerPacket(
            item_agreements=[item for _, item in self.items],
            scoring_table=[option for _, option in self.options],
            state_snapshot=snapshot,
            **{name.lower(): self.sections[name].content for name in _PROSE if name in self.sections},
        )


def number_in(value: Any) -> Any:
    """The number that a text spells, or else the value itself."""
    if not isinstance(value, str):
        return value
    if _INTEGER.fullmatch(value):
        return int(value)
    return float(value) if _DECIMAL.fullmatch(value) else value


def is_none(text: str) -> bool:
    return text.strip().upper() in ("", "NONE", "N/A")


def read_reply(
    sections: dict[str, Section], notes: Notes, place: str, *, phase: int | None, opening: str | None
) -> Reply:
    """`phase` counts if the snapshot states none. `opening` is what phase 0 needs beside the snapshot."""
    sound = {name: section for name, section in sections.items() if section.fault is None}
    state = _state(sound["STATE_SNAPSHOT"], notes) if "STATE_SNAPSHOT" in sound else None
    if state and state.phase is not None:
        phase = state.phase
    for name in filter(None, (opening, "STATE_SNAPSHOT") if phase == Phase.FOUNDATION else SECTIONS):
        if name not in sound:
            section = sections.get(name, Section(place, None, "missing"))
            notes.error("CH-PARTNER-SECTION", section.place, f"the section {name} is {section.fault}")
    items = _entries(sound.get("ITEM_AGREEMENTS"), Item, _ITEM_SHAPE, notes)
    options = _entries(sound.get("SCORING_TABLE"), Option, _OPTION_SHAPE, notes)
    return Reply(sound, items, options, state)


def read_structured(data: dict[str, Any], notes: Notes) -> Reply:
    sections = {name: _structured(name, data[name.lower()]) for name in SECTIONS if name.lower() in data}
    return read_reply(sections, notes, "$", phase=None, opening=None)


def _structured(name: str, value: Any) -> Section:
    place = f"$.{name.lower()}"
    if not value or (isinstance(value, str) and value.isspace()):
        return Section(place, None, "empty")
    if name == "STATE_SNAPSHOT":
        pairs = [(str(key), each) for key, each in value.items()] if isinstance(value, dict) else []
        return Section(place, [(f"{place}.{key}", (key.lower(), each)) for key, each in pairs])
    if name == "WINNER_FRAMING":
        return Section(place, value, None if isinstance(value, str) else "not text")
    if name not in _PROSE:
        entries = value if isinstance(value, list) else []
        return Section(place, [(f"{place}[{index}]", entry) for index, entry in enumerate(entries)])
    return _prose_section(place, value)


def _prose_section(place: str, value: Any) -> Section:
    if not isinstance(value, list) or not all(isinstance(entry, str) for entry in value):
        return Section(place, None, "not a list of strings")
    return Section(place, value, None if any(entry.strip() for entry in value) else "empty")


def _entries(section: Section | None, kind: type[T], shape: str, notes: Notes) -> list[tuple[str, T]]:
    if section is None:
        return []
    read, skipped = [], []
    for place, entry in section.content:
        try:
            read.append((place, msgspec.convert(entry, kind)))
        except (msgspec.ValidationError, UnicodeError):
            skipped.append(place)
    if not read:
        notes.error("CH-PARSE", skipped[0] if skipped else section.place, f"nothing can be read; {shape}")
        return []
    for place in skipped:
        notes.warn("CH-PARSE", place, f"this entry was not checked; {shape}")
    return read


def _state(section: Section, notes: Notes) -> State:
    values = {key: value for _, (key, value) in section.content}
    state = State(section.place, others=values, places={key: place for place, (key, _) in section.content})
    status, phase, echo = values.get("status"), number_in(values.get("phase")), values.get("payload_echo")
    if isinstance(status, str):
        state.status = Status.__members__.get(status)
    if type(phase) is int:
        state.phase = phase
    if type(stated := values.get("round")) is int:
        state.round = stated
    elif isinstance(stated, str) and (number := _ROUND.fullmatch(stated)):
        state.round = int(number[1])
    if isinstance(echo, str):
        state.echo = echo
    for key, value, expected in (
        ("status", state.status, f"one of {', '.join(Status)}"),
        ("phase", state.phase, "an integer"),
        ("round", state.round, "written as 2 or 2/5"),
    ):
        if value is None:
            problem = f"must be {expected}" if key in values else "is missing"
            notes.error("CH-PARSE", state.place_of(key), f"the snapshot's {key} {problem}")
    return state


def _listed(text: str) -> list[str]:
    return [entry for part in text.split(";") if (entry := part.strip()) and entry.upper() != "NONE"]


def _blind_spots(text: str) -> dict[str, list[str]]:
    """Text has one list, which is the partner's own."""
    spots = _listed(text)
    return {"Partner": spots} if spots else {}
