"""Which field a key or column names, and whether an unknown one is a typo."""

import re
from functools import lru_cache

from pytest_chp.goldens.fields import FIELDS, Field

FACT_PREFIX = "facts."

_BY_NAME = {name: field for field in FIELDS for name in (field.name, *field.aliases)}
_WORD_BREAK = re.compile(r"[\s_-]+|(?<=[a-z])(?=[A-Z])")
_LETTERS_PER_TYPO = 4
_MOST_TYPOS = 2


@lru_cache(maxsize=1024)
def field_named(key: str) -> Field | None:
    return _BY_NAME.get(snake_case(key))


def fact_named(key: str) -> str | None:
    """The NAME of a `facts.NAME` key."""
    return key[len(FACT_PREFIX) :].strip() if key.lower().startswith(FACT_PREFIX) else None


@lru_cache(maxsize=1024)
def mistaken_for(key: str) -> str | None:
    """The known name that an unknown key is nearly, or exactly, a spelling of."""
    word = snake_case(key.partition(".")[0])
    near = [name for name in _BY_NAME if _within_typos(word, name)]
    return min(near, key=lambda name: _typos(word, name), default=None)


@lru_cache(maxsize=1024)
def field_resembling(key: str) -> Field | None:
    word = snake_case(key)
    return next(
        (field for field in FIELDS if field.lookalikes and re.fullmatch(field.lookalikes, word)), None
    )


def snake_case(key: str) -> str:
    return _WORD_BREAK.sub("_", key.strip()).lower()


def _within_typos(word: str, name: str) -> bool:
    allowed = min(_MOST_TYPOS, len(name) // _LETTERS_PER_TYPO)
    return abs(len(word) - len(name)) <= allowed and _typos(word, name) <= allowed


def _typos(word: str, name: str) -> int:
    """Letters added, dropped, changed or swapped. A similarity ratio would take question_id for question."""
    rows = [list(range(len(name) + 1))]
    for i, letter in enumerate(word, 1):
        row = [i]
        for j, other in enumerate(name, 1):
            cost = min(rows[-1][j] + 1, row[-1] + 1, rows[-1][j - 1] + (letter != other))
            if i > 1 and j > 1 and letter == name[j - 2] and word[i - 2] == other:
                cost = min(cost, rows[-2][j - 2] + 1)
            row.append(cost)
        rows.append(row)
    return rows[-1][-1]
