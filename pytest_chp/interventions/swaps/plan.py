"""Which inputs of a task are changed together, and to what."""

import re
from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from typing import Any

from pytest_chp.core.cases import Case
from pytest_chp.core.paths import Parts, leaves_of, split_path
from pytest_chp.core.traces import Evidence
from pytest_chp.interventions.swaps.inputs import Input
from pytest_chp.interventions.swaps.reasons import Account, Said, is_named_by, sentences_of_instructions
from pytest_chp.interventions.swaps.siblings import Sibling, Siblings
from pytest_chp.interventions.swaps.trials import Swap, spelling_in_prose
from pytest_chp.interventions.swaps.values import Values
from pytest_chp.text.values import find_values

_INSTRUCTING = ("system", "developer")
_A_LIMIT = (
    r"(?i)\b(?:limit|than|within|over|under|above|below|least|most|up to|window|threshold)\b[^.\n]{0,12}"
)


class SwapPlan:
    def __init__(
        self,
        case: Case,
        inputs: list[Input],
        siblings: Siblings,
        irrelevant: Sequence[Parts],
        system: str | None,
    ) -> None:
        self._case = case
        self._system = system
        self.inputs = inputs
        self.account = Account(case.clean.trace, inputs)
        self.irrelevant = [each for each in inputs if each.is_under(irrelevant)]
        self.siblings = siblings.near(case.golden, inputs)
        self.values = Values(case.golden, inputs, self.account, self.instructions, self.siblings)
        free = [each for each in inputs if each not in self.irrelevant and self._may_change(each)]
        self.cited = [each for each in free if self.account.cites(each)]
        if any(not each.is_text for each in self.cited):
            limits = {self.values.limit_of(each) for each in self.cited if each.is_number}
            self.cited = [c for c in self.cited if not (c.is_text and self._holds_a_limit(c, limits))]
        uncited = [each for each in free if not (self.account.cites(each) or each.is_copied)]
        self.uncited = self.irrelevant + uncited
        self.reasons = {each: said for each in inputs if (said := self.account.reason_from(each))}
        """The sentence that argues from each input, where one does."""

    @cached_property
    def donor(self) -> Sibling | None:
        """The most alike of those that expect another decision, and if possible differ in a cited input."""
        own = Sibling(self._case.golden).decision
        made = self._case.describe(self._case.clean.trace).casefold()
        if self._case.result.graded == "wrong":
            others = [sibling for sibling in self.siblings if sibling.decision not in ("", made)]
        else:
            others = [sibling for sibling in self.siblings if sibling.decision not in ("", own or made)]
        differing = [sibling for sibling in others if self.from_sibling(self.cited, sibling)]
        return next(iter(differing or others), None)

    def cited_swap(self) -> Swap:
        """The donor's values together, which are known to lead elsewhere unless its limits differ too."""
        cited = [each for each in self.cited if not each.is_copied]
        limits = [each for each in self.inputs if each.is_limit]
        taken = {} if self.from_sibling(limits, self.donor) else self.from_sibling(cited, self.donor)
        unknown = [each for each in cited if not taken or (self.donor and self.donor.value_for(each) is None)]
        return self._others([each for each in unknown if not (taken and each.is_text)]) | taken

    def whole_cited_swap(self) -> Swap:
        """Also those on which the donor agrees, for a model that misjudges the donor's own case."""
        return {**self._others([each for each in self.cited if not each.is_copied]), **self.cited_swap()}

    def uncited_swap(self) -> Swap:
        others = self._others([each for each in self.uncited if not each.is_text])
        swap = others | self.from_sibling(self.uncited, self.donor)
        return {each: swap[each] for each in self.uncited if each in swap}

    def alone(self) -> Iterator[Swap]:
        """Each cited input by itself, at the value that is likeliest to matter."""
        ordered = sorted(self.cited, key=lambda each: each not in self.reasons)
        return filter(None, (self._others([each]) for each in ordered))

    def probes(self) -> Iterator[Swap]:
        """All that must leave the decision standing before a stated reason may be called false."""
        for each in self.cited:
            values = self.values.probes(each) or self.from_sibling([each], self.donor).values()
            yield from ({each: value} for value in values)

    def from_sibling(self, inputs: Sequence[Input], sibling: Sibling | None) -> dict[Input, Any]:
        values = ((each, sibling.value_for(each)) for each in inputs) if sibling else ()
        return {each: value for each, value in values if value is not None and value != each.value}

    def must_guess(self, each: Input) -> bool:
        return each.is_number and not self.from_sibling([each], self.donor) and not self.values.limit_of(each)

    def is_policy(self, each: Input) -> bool:
        """The instructions name it, or the goldens themselves say that it decides."""
        declared = [c for c in self._case.golden.counterfactuals if c.must_move is not False]
        if is_named_by(self.instructions, each) or each.is_under(
            split_path(p) for c in declared for p in c.changes
        ):
            return True
        free = [other for other in self.inputs if not other.is_link]
        own = Sibling(self._case.golden).decision
        opposed = (sibling for sibling in self.siblings if own and sibling.decision not in ("", own))
        return any(list(self.from_sibling(free, sibling)) == [each] for sibling in opposed)

    @cached_property
    def instructions(self) -> list[Said]:
        """The system prompt, the tools' descriptions, the documents, and the question if it sets a rule."""
        golden, clean = self._case.golden, self._case.clean
        read = [s.text for s in clean.trace.spans if isinstance(s, Evidence) and s.source != "user"]
        last = clean.requests[-1] if clean.requests else {}
        schemas = leaves_of([*golden.tools, *(last.get("tools") or ())], ())
        texts = [golden.task.system or self._system or "", *golden.task.evidence, *read]
        texts += [value for place, value in schemas if place[-1] == "description"]
        texts += [
            str(m["content"])
            for r in clean.requests
            for m in r.get("messages", ())
            if m["role"] in _INSTRUCTING
        ]
        asked = sentences_of_instructions([golden.task.input])
        rules = [said for said in asked if "?" not in said.text and not any(map(said.gives, self.inputs))]
        return [*sentences_of_instructions([t for t in dict.fromkeys(texts) if isinstance(t, str)]), *rules]

    def _others(self, inputs: Sequence[Input]) -> dict[Input, Any]:
        return {each: value for each in inputs if (value := self.values.other(each)) is not None}

    def _may_change(self, each: Input) -> bool:
        if each.is_link or each.is_limit:
            return False
        # The question may give the same figure as a limit, which would change with it.
        is_asked = each.is_number and str(each.value) in self._case.golden.task.input
        spelt = spelling_in_prose(each) if is_asked else None
        return not (spelt and re.search(_A_LIMIT + spelt.pattern, self._case.golden.task.input))

    def _holds_a_limit(self, document: Input, limits: Container[float | None]) -> bool:
        """Or the rule that the cited values are held to: it is the same for the donor."""
        has_limit = any(float(value.amount) in limits for value in find_values(document.value))
        return has_limit or not self.from_sibling([document], self.donor)
