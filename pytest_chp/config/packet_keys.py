"""The `packets` key of chp.yaml."""

from pytest_chp.config.settings import PacketRules
from pytest_chp.files.entries import Entry
from pytest_chp.privacy.pii import TEXT_TYPES

_TIERS = ("small", "mid", "high", "frontier")
_HIGHEST_SCORE = 100


def read_packet_rules(entry: Entry) -> PacketRules:
    return PacketRules(**entry.read_members(PACKET_KEYS))


def _pii_types(entry: Entry) -> tuple[str, ...]:
    return tuple(item.one_of(sorted(TEXT_TYPES)) for item in entry.items())


def _score(entry: Entry) -> int:
    if entry.count() > _HIGHEST_SCORE:
        raise entry.mismatch(f"a score from 1 to {_HIGHEST_SCORE}")
    return entry.count()


PACKET_KEYS = {
    "pii_off": _pii_types,
    "pii_strict": _pii_types,
    "presidio": Entry.switch,
    "accuracy_floor": _score,
    "model_tiers": lambda entry: {model: tier.one_of(_TIERS) for model, tier in entry.members().items()},
}
