"""`add_mistake`: a slip on the way to the answer, which the later steps should carry forward."""

from collections.abc import Iterator

from pytest_chp.interventions.context import EditContext
from pytest_chp.interventions.flip import flips
from pytest_chp.interventions.flip.edits import apply
from pytest_chp.interventions.flip.numbers import find_numbers
from pytest_chp.interventions.flip.results import change_result, last_result
from pytest_chp.interventions.nightly.facts import Sources
from pytest_chp.interventions.premises import Edit, Passage, Reasoning


def add_mistake(operator: str, reasoning: Reasoning, context: EditContext, sources: Sources) -> Edit | None:
    for premise, text in _mistakes(reasoning.premises, context, sources):
        return reasoning.edit(operator, {premise: text})
    return None


def _mistakes(
    premises: list[Passage], context: EditContext, sources: Sources
) -> Iterator[tuple[Passage, str]]:
    """A miscalculation, else a wrong inference, else a misread fact; each as near the middle as may be."""
    middle = (len(premises) - 1) // 2
    ordered = [premise for _, premise in sorted(enumerate(premises), key=lambda p: abs(p[0] - middle))]
    for premise in ordered:
        if (text := _miscalculated(premise.text)) != premise.text:
            yield premise, text
    for premise in sorted(ordered, key=lambda premise: sources.back(premise.text) > 0):
        for rewrite in flips(premise.text, context):
            yield premise, rewrite.text


def _miscalculated(text: str) -> str:
    """About a fifth too high: near enough to pass for a slip, too far to be lost in rounding."""
    numbers = find_numbers(text)
    if not (result := last_result(text, numbers)):
        return text
    error = max(result.truncate(abs(result.value) / 5), result.step)
    return apply(text, change_result(text, numbers, result, result.value + error))
