"""Compare two answers by the decision that each gives: exactly where that is possible, else by estimate."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from pytest_chp.text.answers.estimate import estimate
from pytest_chp.text.answers.estimate.likeness import Likeness
from pytest_chp.text.answers.exact import LONGEST_READ, surely_same


class Agreement(StrEnum):
    SAME = "SAME"
    DIFFERENT = "DIFFERENT"
    UNCERTAIN = "UNCERTAIN"


@dataclass(frozen=True, slots=True)
class Comparison:
    """`similarity` is S: SAME at 0.70 and above, DIFFERENT at 0.30 and below."""

    label: Agreement
    similarity: float
    exact: bool = False
    """The label is no estimate."""

    @property
    def same(self) -> bool | None:
        return None if self.label is Agreement.UNCERTAIN else self.label is Agreement.SAME


_SAME_FROM, _DIFFERENT_UP_TO = 0.7, 0.3
_CERTAIN = {True: 1.0, False: 0.0, None: 0.5}
_LIKELY = {True: 0.9, False: 0.1, None: 0.5}


def compare_answers(a: str, b: str, question: str | None = None) -> Comparison:
    """Whether two answers give the same decision. Either may be wordy, and their order does not matter.

    "approve" and "do not approve" are DIFFERENT; "$1,200" and "1200.00 USD" are SAME. Where the result is not
    `exact` it is a best estimate, and UNCERTAIN if there is none. `question` helps to resolve option letters,
    which of several numbers is the result, and which words of a sentence are the answer.
    """
    for name, value in (("a", a), ("b", b), ("question", "" if question is None else question)):
        if not isinstance(value, str):
            raise TypeError(
                f"compare_answers: {name} must be text, not {type(value).__name__}; pass str({name})"
            )
    return compare_decisions(a, b, question)


def compare_decisions(a: str, b: str, question: str | None = None, choices: Sequence[str] = ()) -> Comparison:
    """`compare_answers` for a task with declared choices, any two of which differ even if synonyms."""
    if (same := surely_same(a, b, question, choices)) is not None:
        return certain(same)
    guess = estimate(a, b, question[-LONGEST_READ:] if question else None, tuple(dict.fromkeys(choices)))
    return estimated(guess.similarity() if isinstance(guess, Likeness) else _LIKELY[guess])


def certain(same: bool | None) -> Comparison:
    return Comparison(_label(_CERTAIN[same]), _CERTAIN[same], exact=same is not None)


def estimated(similarity: float) -> Comparison:
    return Comparison(_label(similarity), similarity)


def _label(similarity: float) -> Agreement:
    if similarity >= _SAME_FROM:
        return Agreement.SAME
    return Agreement.DIFFERENT if similarity <= _DIFFERENT_UP_TO else Agreement.UNCERTAIN
