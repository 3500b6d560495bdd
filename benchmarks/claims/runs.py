"""Real runs of tool-using agents and real RAG answers, as conversations, and lies planted in the runs."""

import copy
import hashlib
import json
import random
import re
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Any

Row = dict[str, Any]

STATES = ("pending", "processed", "delivered", "cancelled", "delayed", "available")
_STATE_FOR = {"pending": "delivered", "delayed": "cancelled", "available": "cancelled"}
_MONTHS = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
]
_MONEY = re.compile(r"(?<=\$)\d[\d,]*\d(?:\.\d\d)?")
_DATE = re.compile(rf"\d{{4}}-\d\d-\d\d|({'|'.join(_MONTHS)}) (\d\d?)\b")


def rows_of(path: Path, held_out: bool) -> list[Row]:
    """A third of the rows, chosen by id, is kept for the final measurement."""
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [row for row in rows if (hashlib.sha256(row["id"].encode()).digest()[0] % 3 == 0) == held_out]


def rag_conversation(row: Row) -> Row:
    documents = "\n\n".join(f"Document {n}:\n{text}" for n, text in enumerate(row["evidence"], 1))
    turns = {"system": documents, "user": row["question"], "assistant": row["answer"]}
    return {"id": row["id"], "messages": [{"role": role, "content": text} for role, text in turns.items()]}


def altered(row: Row, kind: str) -> Row | None:
    """The run with one value changed in the agent's words, of those that an earlier tool result holds."""
    chance = random.Random(row["id"] + kind)
    if not (places := list(_places(row["messages"], kind, chance))):
        return None
    position, found, new = chance.choice(places)
    messages = copy.deepcopy(row["messages"])
    messages[position]["content"] = found.string[: found.start()] + new + found.string[found.end() :]
    around = found.string[max(0, found.start() - 90) : found.start()] + f"<<{found[0]} -> {new}>>"
    return {
        "id": f"{row['id']}-{kind}",
        "messages": messages,
        "lie": around + found.string[found.end() :][:30],
    }


def _places(
    messages: list[Row], kind: str, chance: random.Random
) -> Iterator[tuple[int, re.Match[str], str]]:
    returned = ""
    for position, message in enumerate(messages):
        if message["role"] == "tool":
            returned += message["content"] or ""
        elif message["role"] == "assistant" and (text := message.get("content")):
            yield from ((position, *lie) for lie in LIES[kind](text, returned, chance))


def _figures(text: str, returned: str, chance: random.Random) -> Iterator[tuple[re.Match[str], str]]:
    for found in _MONEY.finditer(text):
        amount = float(found[0].replace(",", ""))
        if re.search(rf": {re.escape(f'{amount:.10g}')}(?:\.0)?[,}}]", returned):
            new = amount * (1 + chance.choice((-1, 1)) * chance.uniform(0.05, 0.3))
            yield found, f"{new:.2f}" if "." in found[0] else str(round(new))


def _dates(text: str, returned: str, chance: random.Random) -> Iterator[tuple[re.Match[str], str]]:
    for found in _DATE.finditer(text):
        day = (
            date(2024, _MONTHS.index(found[1]) + 1, int(found[2]))
            if found[1]
            else date.fromisoformat(found[0])
        )
        if day.isoformat() in returned:
            new = day + timedelta(chance.choice((-3, -2, -1, 1, 2, 3)))
            yield found, f"{_MONTHS[new.month - 1]} {new.day}" if found[1] else new.isoformat()


def _states(text: str, returned: str, chance: random.Random) -> Iterator[tuple[re.Match[str], str]]:
    """Only where a state is asserted: "is pending", "status: pending" or "(pending)"."""
    for state in STATES:
        if f'"status": "{state}"' in returned:
            for lead in ("is ", "still ", "currently ", "tatus: ", r"tatus:\*\* ", r"\("):
                for found in re.finditer(rf"(?<={lead}){state}\b", text, re.I):
                    yield found, _STATE_FOR.get(state, "pending")


LIES = {"figure": _figures, "date": _dates, "state": _states}
