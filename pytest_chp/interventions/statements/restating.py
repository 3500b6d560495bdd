"""Make a statement of the answer name another answer."""

import re

from pytest_chp.interventions.context import EditContext
from pytest_chp.interventions.statements.answers import Answer, read_answer
from pytest_chp.interventions.statements.decision_forms import POLAR, forms_of, opposite_of
from pytest_chp.interventions.statements.plain_text import REACH, plain_text
from pytest_chp.text.quantities import Quantity, find_quantities, same_amount


def restate(statement: str, context: EditContext) -> str | None:
    """The same statement naming another answer, or None when it does not name the answer in so many words."""
    answer = read_answer(context)
    if len(statement) > 2 * REACH:
        return None
    if answer.amount:
        return _with_another_amount(statement, answer.amount)
    swaps = _rivals(answer, [plain_text(choice) for choice in context.choices])
    names = "|".join(
        # A lone "a" is an article unless it is a capital that no word follows, or is in brackets.
        rf"(?<=\(){name}(?=\))|(?-i:{name.upper()})(?!:| (?!is\b)[a-z])|^{name}$"
        if name == answer.letter
        else re.escape(name)
        for name in sorted(swaps, key=len, reverse=True)
    )
    changed = re.sub(
        rf"(?<![^\W_])(?:{names or '(?!)'})(?![^\W_])",
        lambda found: _in_case_of(found[0], swaps.get(found[0].lower(), found[0])),
        statement,
        count=1 if answer.text in POLAR else 0,
        flags=re.I,
    )
    return changed if changed != statement else None


def _rivals(answer: Answer, choices: list[str]) -> dict[str, str]:
    """For each name of the answer, the like name of another answer."""
    if answer.letter:
        other = next((key for key in (*answer.options, "a", "b") if key != answer.letter), "a")
        swaps = {answer.letter: other}
        if answer.options.get(answer.letter) and other in answer.options:
            swaps[answer.options[answer.letter]] = answer.options[other]
        return swaps
    swaps = {}
    for name in (answer.text, *choices):
        others = [choice for choice in choices if choice != name]
        opposite = opposite_of(name)
        if name and (rival := others[0] if others and opposite not in others else opposite):
            swaps[name] = rival
    for form, (verb, place) in answer.verbs.items():
        if rival := swaps.get(verb) or (None if form in swaps else opposite_of(verb)):
            swaps[form] = forms_of(rival)[place] if rival.isalpha() else rival
    return swaps or ({answer.text: "something else"} if answer.text else {})


def _with_another_amount(statement: str, amount: Quantity) -> str | None:
    changed = statement
    for found in reversed(find_quantities(statement)):
        if same_amount(found, amount):
            written = statement[found.start : found.end]
            other = str(found.value + 1) if found.spelled else re.sub(r"\d(?=\D*$)", _next_digit, written)
            changed = changed[: found.start] + other + changed[found.end :]
    return changed if changed != statement else None


def _next_digit(digit: re.Match[str]) -> str:
    return "8" if digit[0] == "9" else str(int(digit[0]) + 1)


def _in_case_of(model: str, word: str) -> str:
    if model.isupper():
        return word.upper()
    return word[:1].upper() + word[1:] if model[0].isupper() else word
