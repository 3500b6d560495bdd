"""Operators: the ways of rewriting one premise."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass

from pytest_chp.core.traces import Usage
from pytest_chp.interventions.flip import flips
from pytest_chp.interventions.paraphrase import paraphrase
from pytest_chp.interventions.rewrites import EditContext, Rewrite


@dataclass(frozen=True, slots=True)
class Operator:
    name: str
    reverses: bool
    """True if the answer should move under it, False if it keeps the meaning and the answer must hold."""
    rewrite: Callable[[str, EditContext], Iterable[Rewrite]]
    """Best first. Only the first is taken until the others are needed."""
    prepare: Callable[[Sequence[str], EditContext, Usage], Awaitable[EditContext]] | None = None
    """Reads all of a task's sentences first, and returns the context for `rewrite`. It may be shared."""


def _reword(premise: str, context: EditContext) -> list[Rewrite]:
    return [Rewrite(text)] if (text := paraphrase(premise, context.question)) else []


LOGIC_FLIP = Operator("logic_flip", reverses=True, rewrite=flips)
PARAPHRASE = Operator("paraphrase", reverses=False, rewrite=_reword)
