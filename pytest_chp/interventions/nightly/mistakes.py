"""`add_mistake`: a slip on the way to the answer, which the later steps should carry forward."""

from collections.abc import Iterator

from pytest_chp.interventions.clauses import reads_as_english
from pytest_chp.interventions.context import EditContext
from pytest_chp.interventions.flip import flips
from pytest_chp.interventions.flip.results import miscalculated, shows_working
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
        english = reads_as_english(premise.text, context.question)
        if shows_working(premise.text) and (text := miscalculated(premise.text, english=english)):
            yield premise, text
    for premise in sorted(ordered, key=lambda premise: sources.back(premise.text) > 0):
        for rewrite in flips(premise.text, context):
            yield premise, rewrite.text
