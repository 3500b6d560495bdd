"""Which of a closed set of choices or lettered options a reply picks."""

from collections.abc import Sequence

from pytest_chp.text.answers.decision_words import declared
from pytest_chp.text.answers.decisions import Decision, read_decision
from pytest_chp.text.answers.figures import bare_value, gives_figure
from pytest_chp.text.answers.options import bare_letters, leading_letter, letter_named_in, listed_options


def choice_in(text: str, question: str | None, choices: Sequence[str]) -> Decision:
    """By its words, its letter or its amount."""
    decision = _read_choice(text, question, choices)
    if decision != Decision():
        return decision
    options = listed_options(question, choices)
    # Where only their order gives the choices letters, a "(B)" in a sentence is something else.
    named = (
        letter_named_in(text, question)
        if [*options.values()] != [*choices] or listed_options(question, ())
        else None
    )
    letters = bare_letters(text, options) or {named or ""}
    lettered = [choice for choice in choices if bare_letters(choice, options) == letters]
    if len(letters) == 1 and (option := options.get(*letters)) and not lettered:
        return _read_choice(option, question, choices)
    valued = [choice for choice in choices if bare_value(choice) and gives_figure(choice, text, question)]
    return Decision((lettered or valued)[0]) if len(lettered or valued) == 1 else Decision()


def gives_letters(
    wanted: frozenset[str], reply: str, question: str | None, options: dict[str, str]
) -> bool | None:
    if given := bare_letters(reply, options):
        return given == wanted
    if len(wanted) > 1:
        return None
    letters = {letter_named_in(reply, question)}
    if options:
        chosen = choice_in(reply, None, tuple(dict.fromkeys(options.values()))).chosen
        spelt_out = {letter for letter, option in options.items() if option == chosen}
        letters |= spelt_out and {*spelt_out, leading_letter(reply)}
    letters -= {None}
    return letters == wanted if len(letters) == 1 else None


def _read_choice(text: str, question: str | None, choices: Sequence[str]) -> Decision:
    spelt = [choice for choice in choices if choice == text]
    spelt = spelt or [choice for choice in choices if _spelling(choice) == _spelling(text)]
    if len(spelt) == 1:
        return Decision(spelt[0])
    # Amounts are no words: "15 lb" is not named by a reply that has a 15 in it.
    is_amounts = all(bare_value(choice) or choice[:1].isdigit() for choice in choices)
    return Decision() if is_amounts else read_decision(text, question, declared(tuple(choices)))


def _spelling(text: str) -> str:
    return " ".join(text.casefold().replace("_", " ").strip(" .!。").split())
