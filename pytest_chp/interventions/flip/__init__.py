"""The `logic_flip` operator: rewrite one sentence so that it says the opposite, or leave it alone."""

from collections.abc import Iterator

from pytest_chp.interventions.answer_statements import is_assertion
from pytest_chp.interventions.answer_statements.answers import read_answer
from pytest_chp.interventions.clauses import LONGEST_SENTENCE
from pytest_chp.interventions.flip.routes import Kind, Routes, has_a_figure, is_calculation
from pytest_chp.interventions.rewrites import EditContext, Rewrite

__all__ = ["MOST_FLIPS", "flips", "top_strength"]

MOST_FLIPS = 4

# How likely a flip of each kind is to entail another answer.
_STRENGTHS = {
    Kind.ANSWER_WORKED_OUT: 0.95,
    Kind.COMPARISON: 0.9,
    Kind.VERDICT: 0.8,
    Kind.ANSWER_VALUE: 0.75,
    Kind.CALCULATION: 0.7,
    Kind.CONCLUSION: 0.6,
    Kind.CROSSED_FIGURE: 0.5,
    Kind.CLAIM: 0.4,
    Kind.ONE_CLAIM: 0.35,
    Kind.FIGURE: 0.3,
}
_COPIED_FROM_THE_TASK = 0.15
_LATER_ROUTE = 0.9
_IN_WORDS = (Kind.COMPARISON, Kind.VERDICT, Kind.CONCLUSION, Kind.CLAIM, Kind.ONE_CLAIM)


def flips(premise: str, context: EditContext) -> Iterator[Rewrite]:
    """Reversals of one sentence, best first. The later ones take other routes to the same end."""
    if len(premise) > LONGEST_SENTENCE or premise.endswith(":") or not is_assertion(premise):
        return
    is_copied = len(premise) > 20 and premise.strip(" .") in context.question
    ceiling = _COPIED_FROM_THE_TASK if is_copied else 1.0
    found: set[str] = set()
    for text, kind in Routes(premise, context):
        if text and text != premise and text not in found:
            found.add(text)
            strength = min(_strength(kind, context), ceiling)
            yield Rewrite(text, strength)
            ceiling = strength * _LATER_ROUTE
            if len(found) == MOST_FLIPS:
                return


def top_strength(context: EditContext) -> float:
    """No flip of any sentence is stronger."""
    return _STRENGTHS[Kind.ANSWER_WORKED_OUT if has_a_figure(context.answer) else Kind.COMPARISON]


def _strength(kind: Kind, context: EditContext) -> float:
    """Words such as "within" decide an approval. They say less of a sum or a multiple-choice question."""
    if kind not in _IN_WORDS or not is_calculation(context):
        return _STRENGTHS[kind]
    if read_answer(context).letter:
        return _STRENGTHS[Kind.CLAIM if kind is Kind.VERDICT else kind]
    return _STRENGTHS[kind] * _STRENGTHS[Kind.FIGURE]
