"""A golden's `relations`, checked against its ranges. A condition is data, and is never evaluated."""

import math
from collections.abc import Mapping
from datetime import date
from decimal import Decimal

from pytest_chp.core.errors import SetupError
from pytest_chp.core.json_values import quote, to_text
from pytest_chp.core.relations import Always, Ignores, Monotone, Range, Relation, Space
from pytest_chp.core.tasks import Task
from pytest_chp.files.entries import Entry
from pytest_chp.goldens.answers import check_expected, read_answers
from pytest_chp.goldens.counterfactuals import spelt
from pytest_chp.goldens.ranges import fact_parts, index_in, read_amount, read_ranges

_SHAPES = (
    "Write {ignores: FACT}, {more: FACT, never: {from: DECISION, to: DECISION}}, the same with 'less', "
    "or {when: {FACT: VALUE}, expected: DECISION}."
)
_BOUNDS = {"min": "at least", "max": "at most", "above": "above", "below": "below"}


def read_space(fields: Mapping[str, Entry], task: Task) -> Space:
    """From the fields of a golden that has `ranges` or `relations`."""
    if "relations" not in fields:
        raise fields["ranges"].error("this golden has 'ranges', but no 'relations' to search for", _SHAPES)
    ranges = read_ranges(fields["ranges"], task.facts) if "ranges" in fields else ()
    reader = _Reader(ranges, task)
    relations = [relation for item in fields["relations"].items() for relation in reader.relations(item)]
    return Space(
        ranges, tuple(relations), fields["tool_results"].data() if "tool_results" in fields else None
    )


class _Reader:
    def __init__(self, ranges: tuple[Range, ...], task: Task) -> None:
        self._ranges = ranges
        self._task = task

    def relations(self, item: Entry) -> list[Relation]:
        if not isinstance(item.value, dict):
            raise item.mismatch("a mapping", _SHAPES)
        members = item.members(("ignores", "more", "less", "never", "when", "expected"))
        line = item.line or 1
        if set(members) == {"ignores"} and members["ignores"].value:
            return [
                Ignores(line, f"the decision must not depend on {self._ranges[fact].path}", fact)
                for fact in map(self._fact, members["ignores"].items())
            ]
        if set(members) in ({"more", "never"}, {"less", "never"}):
            return [self._monotone(line, members)]
        if set(members) == {"when", "expected"}:
            return [self._always(line, members["when"], members["expected"])]
        raise item.error(f"{item.name} is not a relation", _SHAPES)

    def _fact(self, entry: Entry) -> int:
        path, paths = spelt(fact_parts(entry, self._task.facts)), [fact.path for fact in self._ranges]
        if path not in paths:
            raise entry.error(f"a relation names {path}, which has no range", "Add it to 'ranges'.")
        return paths.index(path)

    def _decisions(self, entry: Entry) -> tuple[str, ...]:
        if not (answers := read_answers(entry)):
            raise entry.mismatch("a decision, or a list of them")
        check_expected(answers, self._task.choices, entry)
        return answers

    def _monotone(self, line: int, members: dict[str, Entry]) -> Monotone:
        way, never = "more" if "more" in members else "less", members["never"]
        fact, ends = self._fact(members[way]), never.members(("from", "to"))
        if len(ends) < 2:
            raise never.error(f"{never.name} needs both 'from' and 'to'", _SHAPES)
        before, after = self._decisions(ends["from"]), self._decisions(ends["to"])
        if set(before) & set(after):
            raise never.error(f"{never.name} has the same decision in 'from' and 'to'", "Change one.")
        words = f"{way} of {self._ranges[fact].path} must never turn {_either(before)} into {_either(after)}"
        return Monotone(line, words, fact, way == "more", before, after)

    def _always(self, line: int, when: Entry, expected: Entry) -> Always:
        allowed, clauses = {}, []
        for key, member in when.members().items():
            fact = self._fact(Entry("a key of 'when'", key, member.path, member.line))
            values = self._ranges[fact]
            if fact in allowed:
                raise member.error(f"the condition names {values.path} twice", "Keep one of them.")
            read = _within if isinstance(member.value, dict) else _among
            allowed[fact], clause = read(member, values)
            if not allowed[fact]:
                problem = f"the condition can never hold: no value in the range of {values.path} is {clause}"
                raise member.error(problem, "Correct the condition, or widen the range.")
            clauses.append(f"{values.path} is {clause}")
        if not allowed:
            raise when.error(f"{when.name} names no fact", "Write it like when: {age_days: {max: 30}}.")
        answers = self._decisions(expected)
        words = f"the decision must be {_either(answers)} when {' and '.join(clauses)}"
        return Always(line, words, allowed, answers)


def _within(entry: Entry, values: Range) -> tuple[range | tuple[int, ...], str]:
    bounds = entry.members(_BOUNDS)
    if not bounds:
        raise entry.mismatch("a value, a list of values, or bounds such as {max: 30}")
    low, high = 0, values.size - 1
    for name, bound in bounds.items():
        place = _place(bound, values)
        if name in ("min", "above"):
            low = max(low, math.ceil(place) if name == "min" else math.floor(place) + 1)
        else:
            high = min(high, math.floor(place) if name == "max" else math.ceil(place) - 1)
    clause = " and ".join(f"{_BOUNDS[name]} {to_text(bound.data())}" for name, bound in bounds.items())
    return range(low, high + 1), clause


def _among(entry: Entry, values: Range) -> tuple[range | tuple[int, ...], str]:
    indexes = set()
    for item in entry.items():
        place = _place(item, values)
        if place != int(place) or not 0 <= place < values.size:
            raise _outside(item, values)
        indexes.add(int(place))
    return tuple(sorted(indexes)), " or ".join(to_text(item.data()) for item in entry.items()) or "listed"


def _place(entry: Entry, values: Range) -> Decimal:
    """Where a value lies in the range, counted in steps. A list is in the order in which it was written."""
    if not values.listed:
        return (read_amount(entry, values.kind is date) - values.start) / values.step
    if (index := index_in(values.listed, entry.data())) is None:
        raise _outside(entry, values)
    return Decimal(index)


def _outside(entry: Entry, values: Range) -> SetupError:
    problem = f"the condition names {quote(entry.data())}, which is not in the range of {values.path}"
    return entry.error(problem, "Correct the condition, or widen the range.")


def _either(answers: tuple[str, ...]) -> str:
    return " or ".join(map(quote, answers))
