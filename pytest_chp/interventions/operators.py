"""Operators: the ways of rewriting one premise."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pytest_chp.interventions.context import EditContext
from pytest_chp.interventions.flip import flips
from pytest_chp.interventions.paraphrase import paraphrase


@dataclass(frozen=True, slots=True)
class Rewrite:
    text: str
    strength: float = 0.5
    """From 0 to 1; the strongest is tried first. For a reversal, the chance that it changes the answer."""


@dataclass(frozen=True, slots=True)
class Operator:
    name: str
    reverses: bool
    """True if the answer should move under it, False if it keeps the meaning and the answer must hold."""
    rewrite: Callable[[str, EditContext], Sequence[Rewrite]]


def _flip(premise: str, context: EditContext) -> list[Rewrite]:
    return [Rewrite(flip.text, flip.strength) for flip in flips(premise, context)]


def _reword(premise: str, context: EditContext) -> list[Rewrite]:
    return [Rewrite(text)] if (text := paraphrase(premise)) else []


LOGIC_FLIP = Operator("logic_flip", reverses=True, rewrite=_flip)
PARAPHRASE = Operator("paraphrase", reverses=False, rewrite=_reword)
