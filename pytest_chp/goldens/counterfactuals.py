"""A golden's counterfactuals, checked against the task that they change."""

import json
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

from pytest_chp.config.data_paths import read_parts
from pytest_chp.core.assertions import Tolerance
from pytest_chp.core.json_values import covers, to_text
from pytest_chp.core.paths import ANY, Parts, values_at
from pytest_chp.core.tasks import Counterfactual, Task
from pytest_chp.files.entries import Entry, describe
from pytest_chp.files.shapes import SWITCH, Shape, of_type, one_of, one_or_many, or_blank, record
from pytest_chp.goldens.answers import check_expected, read_answers
from pytest_chp.goldens.assertions import ASSERTIONS, is_numeric, take_assertions
from pytest_chp.goldens.tools import check_not_forbidden, read_expected_tools, read_forbidden_tools

_KEYS: dict[str, Shape[Any]] = {
    "set": of_type(Entry.members, "object").about(
        "New values by path: facts.NAME, tools.NAME or evidence.ID."
    ),
    "expected": of_type(read_answers).about("The answer after the change."),
    "decision": one_of(("same", "different")),
    "expected_tools": of_type(read_expected_tools),
    "forbidden_tools": of_type(read_forbidden_tools),
    **ASSERTIONS,
    "draft": SWITCH.about("Validated, but not run."),
}
_ITEM = record({key: or_blank(shape) for key, shape in _KEYS.items()}, "set")
COUNTERFACTUALS = one_or_many(_ITEM.read_by(lambda item: item, patternProperties={"^_": {}}))
"""Their paths point into the task, so `read_counterfactuals` takes the items once that is whole."""
_DEMANDS = ("decision", "expected", "expected_tools", "forbidden_tools", *ASSERTIONS)
_ROOTS = ("facts", "tools", "evidence")
_SHOWN_KEYS = 12


def read_counterfactuals(
    items: Sequence[Entry], task: Task, tolerance: Tolerance | None
) -> tuple[tuple[Counterfactual, ...], int]:
    """Those to run, and the number of drafts. The golden's `tolerance` holds for their numbers too."""
    confirmed = []
    for item in items:
        item.members([*_KEYS, *(key for key in item.members() if key.startswith("_"))])
        members = {key: member for key, member in item.members().items() if not member.is_blank()}
        counterfactual = _counterfactual(item, members, task, tolerance)
        if not ("draft" in members and members["draft"].switch()):
            confirmed.append(counterfactual)
    return tuple(confirmed), len(items) - len(confirmed)


def _counterfactual(
    item: Entry, members: dict[str, Entry], task: Task, tolerance: Tolerance | None
) -> Counterfactual:
    if "set" not in members or not members["set"].value:
        raise item.error(f"{item.name} has no 'set'", "Say what changes, as in set: {facts.age_days: 45}.")
    changes = _changes(members["set"], task)
    given = {key: _KEYS[key](members[key]) for key in _DEMANDS if key in members}
    check_expected(given.get("expected", ()), task.choices, members.get("expected", item))
    if bans := given.get("forbidden_tools"):
        check_not_forbidden(given.get("expected_tools", ()), bans, members["forbidden_tools"])
    if tolerance and is_numeric(given.get("expected", ())):
        given.setdefault("tolerance", tolerance)
    assertions = take_assertions(given, {"tolerance": item, **members})
    demands = {key: value for key, value in given.items() if value or key == "expected_tools"}
    if "decision" in demands:
        demands["must_move"] = demands.pop("decision") == "different"
    if not (demands or assertions.reads_the_reply):
        raise item.error(
            f"{item.name} does not say what must become of the decision",
            "Add 'decision: same', 'decision: different', 'expected', 'contains' or 'expected_tools'.",
        )
    return Counterfactual(changes, item.value.line, **demands, assertions=assertions)


def _changes(entry: Entry, task: Task) -> dict[str, Any]:
    known = {"facts": task.facts, "evidence": {document.id: document.text for document in task.evidence}}
    changes: dict[str, Any] = {}
    may_change = False
    for key, member in entry.members().items():
        parts = _parts(key, member, task)
        new = _document_text(member) if parts[0] == "evidence" and len(parts) == 2 else member.data()
        path = spelt(parts)
        if path in changes:
            raise member.error(f"the path {describe(path)} is set twice", "Keep one of them.")
        changes[path] = new
        # What a tool returns is known only in a run.
        if parts[0] == "tools":
            may_change = True
        elif olds := values_at(known, parts):
            may_change |= not all(covers(old, new) and covers(new, old) for old in olds)
        else:
            raise member.error(f"the path {describe(key)} matches nothing", nearest_remedy(known, parts))
    if not may_change:
        raise entry.error(
            f"{entry.name} changes nothing: each value is the one that the golden already has",
            "Set a value that differs from the golden's.",
        )
    return changes


def _parts(key: str, member: Entry, task: Task) -> Parts:
    parts = read_parts(Entry("a key of 'set'", key, member.path, member.line))
    if len(parts) < 2 or parts[0] not in _ROOTS:
        guesses = [f"{root}.{'.'.join(parts[1:])}" for root in get_close_matches(parts[0], _ROOTS, n=1)]
        guess = f"facts.{key}" if values_at(task.facts, parts) else next(iter(guesses), ".")
        raise member.error(
            f"the path {describe(key)} must start with facts.NAME, tools.NAME or evidence.ID",
            ("" if guess.endswith(".") else f"Did you mean {guess!a}? ")
            + "Write the whole path as one key, as in set: {facts.age_days: 45}.",
        )
    # An id is often a file's name, dot and all.
    id = key.strip().removeprefix("evidence.")
    if parts[0] == "evidence" and any(document.id == id for document in task.evidence):
        return ("evidence", id)
    return parts


def _document_text(entry: Entry) -> str:
    if isinstance(entry.value, dict | list):
        return to_text(entry.data())
    return "" if entry.is_blank() else entry.text()


def spelt(parts: Parts) -> str:
    """The path as `split_path` reads it back."""
    root, *rest = parts
    return root + "".join(map(_spelt_part, rest))


def _spelt_part(part: str) -> str:
    if part and part == part.strip() and set(part).isdisjoint(".[],"):
        return f".{part}"
    return f"['{part}']" if '"' in part else f'["{part}"]'


def nearest_remedy(known: dict[str, Any], parts: Parts) -> str:
    """A remedy, from the keys at the point where the path stops matching."""
    depth = next(depth for depth in range(1, len(parts)) if not values_at(known, parts[: depth + 1]))
    head, tail = parts[:depth], parts[depth + 1 :]
    keys = list(dict.fromkeys(key for value in values_at(known, head) for key in _keys_of(value)))
    if not keys:
        if depth == 1:
            return f"This golden has no {parts[0]}. Add some, or set a tool's result with tools.NAME.FIELD."
        return f"Did you mean {spelt(head)!a}? It holds no fields."
    (closest,) = get_close_matches(parts[depth], keys, n=1, cutoff=0)
    guess = (*head, closest, *tail) if values_at(known, (*head, closest, *tail)) else (*head, closest)
    shown = ", ".join(keys[:_SHOWN_KEYS]) + (", ..." if len(keys) > _SHOWN_KEYS else "")
    return f"Did you mean {spelt(guess)!a}? {spelt(head)} has: {shown}."


def _keys_of(value: Any) -> list[str]:
    children = values_at(value, (ANY,))
    if children and isinstance(value, str):
        value = json.loads(value)
    return list(value) if isinstance(value, dict) else [str(index) for index in range(len(children))]
