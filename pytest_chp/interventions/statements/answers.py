"""The names that an agent's answer, and its rivals, go by."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from pytest_chp.interventions.context import EditContext
from pytest_chp.interventions.statements.decision_forms import (
    APPROVALS,
    POLAR,
    base_of,
    forms_of,
    opposite_of,
)
from pytest_chp.interventions.statements.plain_text import REACH, WORD, plain_text
from pytest_chp.text.answers.final_answer import final_answer
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.quantities import Quantity, find_quantities
from pytest_chp.text.sentences import split_sentences

_OPTION = lazy_pattern(r"(?m)(?:^[ \t]*\(?|\s\()([A-Z])[).:] +(.+?)(?= +\([A-Z]\) |$)")
LETTER = lazy_pattern(r"(?:option |choice )?\(?([a-z])(?:[).:]|$)")


@dataclass(frozen=True, slots=True)
class Answer:
    """The ways in which the agent's answer, or a rival of it, can be named. All text is plain."""

    text: str
    names: frozenset[str]
    verbs: dict[str, tuple[str, int]]
    """Each inflected form of a decision, with its base and its place in `forms_of`."""
    options: dict[str, str]
    letter: str | None
    amount: Quantity | None
    asked: frozenset[str]
    """The words of the sentence that asks the question."""
    given: frozenset[Decimal]
    """The numbers in that sentence."""


@lru_cache(maxsize=256)
def read_answer(context: EditContext) -> Answer:
    stated = final_answer(context.answer)
    text = plain_text((stated.text if stated else context.answer)[:REACH])
    question = context.question[-20 * REACH :]
    options = {found[1].lower(): plain_text(found[2]) for found in _OPTION.finditer(question)}
    choices = [plain_text(choice) for choice in context.choices]
    words = WORD.findall(text)
    letter = next((key for key, option in options.items() if option == text), None)
    if (named := LETTER.match(text)) and (options or len(text) <= 3):
        letter = named[1]
    names = {text, options.get(letter or "", text), *(choice for choice in choices if len(choice) > 1)}
    if words and words[0] in POLAR and re.match(r"\w+[,.:;]", text):
        text = words[0]
    decisions = _decisions(text, choices, question) if choices or not letter else set()
    verbs = {
        form: (verb, n) for verb in sorted(decisions) for n, form in reversed(list(enumerate(forms_of(verb))))
    }
    amounts = [] if letter or verbs or text in POLAR else find_quantities(text)
    asking = _asking_sentence(question)
    return Answer(
        text=text,
        names=frozenset(names | {text}) - {""},
        verbs=verbs,
        options=options,
        letter=letter,
        amount=amounts[0] if len(amounts) == 1 else None,
        asked=frozenset(WORD.findall(asking.lower())),
        given=frozenset(quantity.value for quantity in find_quantities(asking)),
    )


def _decisions(text: str, choices: list[str], question: str) -> set[str]:
    """The one-word decisions that are open: the choices, or else the answer's own and its opposite."""
    if choices:
        found = {base_of(choice) for choice in choices if choice.isalpha() and len(choice) > 1}
    else:
        bases = map(base_of, WORD.findall(text)[:6])
        found = {word for base in bases if (opposite := opposite_of(base)) for word in (base, opposite)}
    if found & APPROVALS or (text in POLAR and "approve" in question.lower()):
        found |= APPROVALS
    return found - POLAR


def _asking_sentence(question: str) -> str:
    stem = re.split(r"\n\s*(?:Options|Answer choices|Choices|\(?A[).])", question)[0]
    sentences = [sentence.text for sentence in split_sentences(stem)] or [""]
    return next((text for text in reversed(sentences) if "?" in text), sentences[-1])
