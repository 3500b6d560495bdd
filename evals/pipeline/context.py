"""What the agents know together, and which part of it one of them gets to see."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from enum import StrEnum

RELEVANCE, RECENCY, IMPORTANCE, FREQUENCY = 0.5, 0.2, 0.2, 0.1
NEAR_DUPLICATE = 0.85
SHORT_TERM_SIZE = 12
LASTING_IMPORTANCE = 0.7
LASTING_USES = 2

_WORD = re.compile(r"[^\W_]+(?:[.,]\d+)*")


class Kind(StrEnum):
    ENTITY = "entity"
    EVENT = "event"
    TASK = "task"
    NOTE = "note"


@dataclass(eq=False)
class Entry:
    kind: Kind
    text: str
    author: str
    importance: float
    turn: int
    """Time is counted in entries, so that a rerun selects the same ones."""
    uses: int = 0


class Context:
    """An entry that leaves short-term memory is forgotten, unless it is important or has been of use."""

    def __init__(self) -> None:
        self.short_term: list[Entry] = []
        self.long_term: list[Entry] = []
        self._turn = 0

    def add(self, kind: Kind, text: str, author: str, importance: float) -> None:
        self._turn += 1
        self.short_term.append(Entry(kind, text, author, importance, self._turn))
        if len(self.short_term) > SHORT_TERM_SIZE:
            oldest = self.short_term.pop(0)
            if oldest.importance >= LASTING_IMPORTANCE or oldest.uses >= LASTING_USES:
                self.long_term.append(oldest)

    def entries(self, *kinds: Kind, author: str | None = None) -> list[Entry]:
        """Oldest first; of every kind, if none is named."""
        held = (entry for entry in (*self.long_term, *self.short_term) if author in (None, entry.author))
        return [entry for entry in held if not kinds or entry.kind in kinds]

    def select(self, query: str, limit: int, *kinds: Kind, author: str | None = None) -> list[Entry]:
        """The best entries for the query, no two of them nearly alike. Each counts as used."""
        chosen: list[Entry] = []
        candidates = self.entries(*kinds, author=author)
        for entry in sorted(candidates, key=lambda each: self.score(each, query), reverse=True):
            is_new = all(similarity(entry.text, other.text) < NEAR_DUPLICATE for other in chosen)
            if is_new and len(chosen) < limit:
                chosen.append(entry)
        for entry in chosen:
            entry.uses += 1
        return chosen

    def score(self, entry: Entry, query: str) -> float:
        """Recency halves with each turnover of short-term memory."""
        return (
            RELEVANCE * similarity(entry.text, query)
            + RECENCY * math.pow(0.5, (self._turn - entry.turn) / SHORT_TERM_SIZE)
            + IMPORTANCE * entry.importance
            + FREQUENCY * entry.uses / (entry.uses + 1)
        )


def similarity(a: str, b: str) -> float:
    """The cosine of two texts' word counts."""
    ours, theirs = (Counter(_WORD.findall(text.lower())) for text in (a, b))
    lengths = math.hypot(*ours.values()) * math.hypot(*theirs.values())
    return sum(count * theirs[word] for word, count in ours.items()) / lengths if lengths else 0.0
