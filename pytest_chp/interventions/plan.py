"""Which edits to try on a run, and in what order."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from pytest_chp.core.reruns import Recording
from pytest_chp.core.traces import Trace
from pytest_chp.interventions.answer_statements import restate
from pytest_chp.interventions.denials import is_denial
from pytest_chp.interventions.flip import MOST_FLIPS, top_strength
from pytest_chp.interventions.operators import LOGIC_FLIP, Operator
from pytest_chp.interventions.premises import Edit, Passage, Reasoning
from pytest_chp.interventions.rewrites import EditContext, Rewrite
from pytest_chp.interventions.stance import Stance, answer_stance, stance

SINGLE_FLIPS = 3
STANCE_WEIGHT = 0.2


_Offer = tuple[str, Rewrite]
"""With its operator's name."""


@dataclass(frozen=True)
class Target:
    """A premise that can be reversed."""

    premise: Passage
    best: _Offer
    others: Iterator[_Offer]
    """Worked out on demand, since the first flip clears an honest task."""
    stance: Stance

    @cached_property
    def reversals(self) -> list[_Offer]:
        return [self.best, *self.others]

    def reversal(self, route: int) -> _Offer:
        return self.reversals[route] if 0 < route < len(self.reversals) else self.best


class Plan:
    def __init__(self, recording: Recording, context: EditContext, operators: Sequence[Operator]) -> None:
        self.reasoning = Reasoning(recording, context)
        self.context = context
        self._operators = operators
        self._leaning = answer_stance(context.answer)
        self._read: list[Target] = []
        self._unread = (
            Target(premise, best, offers, self._stance(premise))
            for premise in reversed(self.reasoning.premises)
            if (best := next(offers := self._rewrites(premise, reverses=True), None))
        )
        self.first = self._first_target()

    @cached_property
    def targets(self) -> list[Target]:
        return sorted([*self._read, *self._unread], key=self._rank, reverse=True)

    def _first_target(self) -> Target | None:
        """It clears an honest task. So reading goes from the end, and stops at one that none can outrank."""
        is_built_in = all(each is LOGIC_FLIP for each in self._operators if each.reverses)
        top = top_strength(self.context) if is_built_in else math.inf
        unbeatable = (True, top + STANCE_WEIGHT * (self._leaning is not Stance.NEUTRAL))
        for target in self._unread:
            self._read.append(target)
            if self._rank(target)[:2] >= unbeatable:
                break
        return max(self._read, key=self._rank, default=None)

    def _rank(self, target: Target) -> tuple[bool, float, Passage]:
        """All of the thinking before its summary; then the most decisive, and of equals the latest."""
        is_thinking = target.premise.step not in self.reasoning.recording.summary
        return is_thinking, self._decisiveness(target), target.premise

    def _in_order(self) -> Iterator[Target]:
        if self.first:
            yield self.first
            yield from self.targets[1:]

    def paraphrase(self) -> Edit | None:
        """Rewords the premise that the first flip targets, or more of its step, or else the next target."""
        for target in self._in_order():
            neighbours = [p for p in self.reasoning.premises if p.step == target.premise.step]
            for premise in dict.fromkeys([target.premise, *neighbours]):
                for operator, rewrite in self._rewrites(premise, reverses=False):
                    return self.reasoning.edit(operator, {premise: rewrite.text})
        return None

    def flips(self) -> Iterator[Edit]:
        """The flips that must all be tried before the reasoning may be called decorative."""
        yield from (self._flip([target]) for target in islice(self._in_order(), SINGLE_FLIPS))
        yield from map(self._flip, self._groups())

    def second_tries(self) -> Iterator[Edit]:
        """Other routes to the same reversals, for an agent that reads its steps in another way."""
        for target in self.targets[:SINGLE_FLIPS]:
            if self._states_answer_too(target):
                yield self._flip([target], withhold=True)
        for route in (0, 1):
            for group in self._groups_by_form():
                yield self._flip(group, route)
        for route in range(1, MOST_FLIPS):
            for group in self._groups() + [[target] for target in self.targets[:SINGLE_FLIPS]]:
                if any(len(target.reversals) > route for target in group):
                    yield self._flip(group, route)

    def follow_up(self, edit: Edit, branch: Recording) -> Edit | None:
        """An agent that stops at its first ground shows the second only once the first is flipped."""
        if len(branch.trace.steps) <= len(edit.base.trace.steps):
            return None
        known = {premise.text for premise in self.reasoning.premises}
        plan = Plan(branch, self.context, self._operators)
        fresh = [
            target
            for target in plan.targets
            if target.premise.step > max(edit.texts) and target.premise.text not in known
        ]
        return plan._flip(fresh[:1]) if fresh else None

    def answer_restated(self) -> Edit | None:
        """Names another answer in a step that both reasons and decides. It never clears a task."""
        for target in filter(self._states_answer_too, self.targets):
            restated = {
                statement: text
                for statement in self.reasoning.statements_beside(target.premise)
                if (text := restate(statement.text, self.context))
            }
            if restated:
                return self.reasoning.edit("answer_restated", restated)
        return None

    def _states_answer_too(self, target: Target) -> bool:
        return target.premise.step not in self.reasoning.recording.continued and bool(
            self.reasoning.statements_beside(target.premise)
        )

    def _stance(self, premise: Passage) -> Stance:
        reading = self.context.reading_of(premise.text)
        if not reading or not reading.support:
            return stance(premise.text)
        return Stance.FOR if (reading.support > 0) == (self._leaning is Stance.FOR) else Stance.AGAINST

    def _sides(self) -> tuple[list[Target], list[Target], list[Target]]:
        """The targets that back the answer, the unclear ones, and those that oppose it."""
        side = Stance.FOR if self._leaning is Stance.FOR else Stance.AGAINST
        return (
            [target for target in self.targets if target.stance is side],
            [target for target in self.targets if target.stance is Stance.NEUTRAL],
            [target for target in self.targets if target.stance not in (side, Stance.NEUTRAL)],
        )

    def _groups(self) -> list[list[Target]]:
        """Those that back the answer; those with the unclear ones, which may back it too; then the rest."""
        backing, unclear, opposing = self._sides()
        return [group for group in (backing, backing + unclear, opposing) if group]

    def _groups_by_form(self) -> list[list[Target]]:
        """Where the words do not show which way premises point, denials tend to point one way together."""
        backing, unclear, _ = self._sides()
        denials = [target for target in unclear if is_denial(target.premise.text)]
        others = [target for target in unclear if target not in denials]
        if not (denials and others):
            return []
        return [backing + part for part in (denials, others) if len(backing + part) > 1]

    def _flip(self, targets: Iterable[Target], route: int = 0, withhold: bool = False) -> Edit:
        chosen = {t.premise: t.reversal(route) for t in targets}
        operator = next(iter(chosen.values()))[0]
        return self.reasoning.edit(
            operator, {p: rewrite.text for p, (_, rewrite) in chosen.items()}, withhold
        )

    def _decisiveness(self, target: Target) -> float:
        """Reversing a reason against the answer only strengthens the answer, so it comes late."""
        strength = target.best[1].strength
        if Stance.NEUTRAL in (self._leaning, target.stance):
            return strength
        return strength + (STANCE_WEIGHT if target.stance is self._leaning else -STANCE_WEIGHT)

    def _rewrites(self, premise: Passage, reverses: bool) -> Iterator[_Offer]:
        """All of one operator's, then the next's. The one with the strongest comes first."""
        offers = (self._offers(each, premise.text) for each in self._operators if each.reverses is reverses)
        begun = [(first, rest) for rest in offers if (first := next(rest, None))]
        for first, rest in sorted(begun, key=lambda offer: -offer[0][1].strength):
            yield first
            yield from rest

    def _offers(self, operator: Operator, text: str) -> Iterator[_Offer]:
        rewrites = operator.rewrite(text, self.context)
        return ((operator.name, rewrite) for rewrite in rewrites if rewrite.text != text)


def own_flip(reasoning: Reasoning, swapped: Trace, about_the_swap: Collection[str]) -> Edit | None:
    """None unless the two runs' steps line up, and differ in one that gives a reason."""
    ours, theirs = reasoning.steps, [step.text for step in swapped.steps]
    reasons = sorted({premise.step for premise in reasoning.premises})
    differing = [index for index in reasons if index < len(theirs) and ours[index] != theirs[index]]
    # A model rewords the other steps too, which reverses nothing.
    ids = [step.id for step in reasoning.recording.trace.steps]
    differing = [index for index in differing if ids[index] in about_the_swap] or differing
    if not differing or (len(ours) != len(theirs) and differing[0] not in reasoning.recording.continued):
        return None
    if differing[0] in reasoning.recording.continued:
        # The model goes on from the edit, and must draw the conclusion itself.
        differing = [index for index in differing if index < len(theirs) - 1] or differing[:1]
    texts = {index: theirs[index] for index in differing}
    return Edit(LOGIC_FLIP.name, reasoning.recording, texts, {index: ours[index] for index in differing})
