"""What a selection reports, and its sum for each pipeline."""

from collections import Counter
from dataclasses import dataclass
from threading import Lock
from typing import Any

from pytest_chp.core.packets import PacketCheck


@dataclass(frozen=True, slots=True)
class Selection:
    record: dict[str, Any]
    """The hand-off record. Its pool leaves out blocked chunks, so it is safe to hand on."""
    check: PacketCheck
    pipeline: str
    blocked: list[str]
    pool_tokens: int
    delivered_tokens: int

    @property
    def delivered(self) -> list[dict[str, Any]]:
        return list(self.record["delivered"])


class TokenSavings:
    """An `on_select` hook. `saved` maps each pipeline to the tokens that it did not send."""

    def __init__(self) -> None:
        self.saved: Counter[str] = Counter()
        self._lock = Lock()

    def __call__(self, selection: Selection) -> None:
        with self._lock:
            self.saved[selection.pipeline] += selection.pool_tokens - selection.delivered_tokens
