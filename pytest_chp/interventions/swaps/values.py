"""New values for inputs: plausible ones that should change the decision."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

from pytest_chp.core.cases import Case
from pytest_chp.core.json_values import quote
from pytest_chp.core.paths import leaves_of
from pytest_chp.core.questions import MATERIAL_IS_DATA, Judge, Question, UnusableReply, json_object_in
from pytest_chp.core.reruns import Script
from pytest_chp.core.tasks import Golden
from pytest_chp.interventions.counterfactuals.variant import TOOLS
from pytest_chp.interventions.swaps.inputs import Input, field_of, inputs_of
from pytest_chp.interventions.swaps.reasons import Account, Said, is_figure_of
from pytest_chp.interventions.swaps.siblings import Sibling
from pytest_chp.text.states import rivals_of
from pytest_chp.text.values import find_values

_OPPOSITES = {"yes": "no", "no": "yes", "true": "false", "false": "true"}
_DAYS_MOVED = 45
_FARTHEST_LIMIT = 1000
_MOST_ASKED = 10
_LONGEST_VALUE = 60
_SUGGEST = (
    "You write test data. For each entry of `fields`, give another realistic value of the same kind, which "
    f"could change the answer to `question`. {MATERIAL_IS_DATA} "
    "Reply with one JSON object that has the keys of `fields`, and nothing else."
)


@dataclass(frozen=True)
class Values:
    golden: Golden
    inputs: Sequence[Input]
    account: Account
    instructions: Sequence[Said]
    siblings: Sequence[Sibling]

    def other(self, each: Input) -> Any:
        """The likeliest to matter. None if no plausible one is known."""
        return next(self._candidates(each), None)

    def probes(self, each: Input) -> list[Any]:
        """Values of which one should move the decision, if the input matters at all."""
        found: list[Any]
        if each.is_number:
            known = [each.value, *self._of_siblings(each), self._across_its_limit(each) or each.value]
            low, high = min(known), max(map(abs, known)) or 10
            is_share = isinstance(each.value, float) and 0 < high <= 1
            extremes = [low / 20 if low > 0 else low * 10, 0.99 if is_share else high * 5]
            found = [_like(each.value, extreme) for extreme in extremes]
        elif day := _date_in(each.value):
            found = [_with_date(each.value, day + timedelta(days)) for days in (-400, _DAYS_MOVED)]
        else:
            found = list(self._candidates(each))[:3]
        return [value for value in dict.fromkeys(found) if value != each.value]

    def limit_of(self, each: Input) -> float | None:
        """The figure that the agent, or else the instructions, compared a number with."""
        naming = [said for said in self.instructions if said.names(each)]
        for said in [*self.account.citing(each), *naming]:
            own = next((value.start for value in said.values if is_figure_of(value, each.value)), 0)
            for figure in sorted(self.account.figures_of_its_own(said), key=lambda value: value.start < own):
                is_share = abs(each.value) <= 1 and figure.unit and figure.unit.dimension == "ratio"
                limit = float(figure.amount) / (100 if is_share else 1)
                if limit and (not each.value or 1 / _FARTHEST_LIMIT < each.value / limit < _FARTHEST_LIMIT):
                    return limit
        return None

    def _candidates(self, each: Input) -> Iterator[Any]:
        found: list[Any]
        if each.is_text:
            found = [self._with_other_figure(each)]
        elif isinstance(each.value, bool):
            found = [not each.value]
        elif each.is_number:
            doubled = (
                each.value / 2 if 0.5 < each.value <= 1 and isinstance(each.value, float) else each.value * 2
            )
            found = [self._across_its_limit(each), *self._of_siblings(each), _like(each.value, doubled or 1)]
        else:
            neighbours = [other.value for other in self.inputs if other.key == each.key]
            found = [*self._of_siblings(each), *self._in_schemas(each), *neighbours, *_by_type(each.value)]
        return iter(dict.fromkeys(value for value in found if value is not None and value != each.value))

    def _of_siblings(self, each: Input) -> list[Any]:
        return [value for sibling in self.siblings if (value := sibling.value_for(each)) is not None]

    def _across_its_limit(self, each: Input) -> Any:
        if abs(each.value) > 1e15 or (limit := self.limit_of(each)) is None:
            return None
        mirrored = (
            2 * limit - each.value if each.value != limit else limit * 1.2 + isinstance(each.value, int)
        )
        return _like(each.value, max(mirrored, limit / 2))

    def _in_schemas(self, each: Input) -> list[Any]:
        leaves = leaves_of(list(self.golden.tools), ())
        return [value for place, value in leaves if place[-3:-1] == (each.key, "enum")]

    def _with_other_figure(self, document: Input) -> str | None:
        """The document with another figure in place of the one that the agent took from it."""
        quoted = [
            value.amount
            for said in reversed(self.account.sentences)
            for value in said.values
            if value.quantity
        ]
        figures = [v for v in find_values(document.value) if v.amount in quoted and re.search(r"\d", v.text)]
        if not (figure := min(figures, key=lambda value: quoted.index(value.amount), default=None)):
            return None
        digits = re.findall(r"\d[\d,]*", figure.text)[0].rstrip(",")
        number = int(digits.replace(",", ""))
        new = number + 2 if 1000 < number < 2100 and "," not in digits else number + max(2, number // 2)
        written = f"{new:,}" if "," in digits else str(new)
        return re.sub(rf"(?<![\d.,]){digits}(?!,?\d)", written, document.value)


async def fetched_for(case: Case, sibling: Sibling, inputs: Sequence[Input]) -> dict[Input, Any]:
    """What the agent's own tools return on the sibling's task. It costs a run."""
    fetched = [each for each in inputs if each.places[0][0] == TOOLS and sibling.value_for(each) is None]
    if not fetched:
        return {}
    task = replace(deepcopy(sibling.golden.task), id=case.golden.task.id)
    trace = (await case.rerun(Script(case.clean, task=task, rereads=True, reads_only=True))).trace
    theirs = {field_of(place): each.value for each in inputs_of(task, trace) or () for place in each.places}
    values = ((each, theirs.get(field_of(each.places[0]))) for each in fetched)
    return {each: value for each, value in values if type(value) is type(each.value) and value != each.value}


async def suggested(judge: Judge, question: str, inputs: Sequence[Input]) -> dict[Input, Any]:
    """From the judge, for the texts that nothing else has a value for."""
    asked = {each.key: each for each in inputs[:_MOST_ASKED]}

    def read(reply: str) -> dict[Input, Any]:
        if (found := json_object_in(reply)) is None:
            raise UnusableReply(f"is not a JSON object: {quote(reply)}")
        texts = {key: value for key, value in found.items() if key in asked and isinstance(value, str)}
        return {asked[key]: text for key, text in texts.items() if _may_replace(asked[key].value, text)}

    material = {"question": question[-2000:], "fields": {key: each.value for key, each in asked.items()}}
    return (await judge.ask(Question(_SUGGEST, material, read)) if asked else None) or {}


def _may_replace(old: str, new: str) -> bool:
    return 0 < len(new) <= _LONGEST_VALUE and new.isprintable() and new.casefold() != old.casefold()


def _by_type(text: str) -> list[str]:
    if day := _date_in(text):
        return [_with_date(text, day - timedelta(_DAYS_MOVED))]
    if text.lower() in _OPPOSITES:
        return [_OPPOSITES[text.lower()]]
    if first := re.search(r"\d", text):
        return [f"{text[: first.start()]}{(int(first[0]) + 3) % 9 + 1}{text[first.end() :]}"]
    return [rival.capitalize() if text.istitle() else rival for rival in rivals_of(text.lower())]


def _like(old: float, new: float) -> float:
    return round(new) if isinstance(old, int) else round(new, 2 if abs(new) >= 0.1 else 4)


def _date_in(value: object) -> date | None:
    with suppress(ValueError):
        if isinstance(value, str) and re.match(r"[12]\d{3}-\d\d-\d\d", value):
            return date.fromisoformat(value[:10])
    return None


def _with_date(text: str, day: date) -> str:
    return day.isoformat() + text[10:]
