"""Read the option letter that an answer picks, and the options that a question lists."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

from pytest_chp.text.answers.clauses import clauses_of
from pytest_chp.text.answers.decision_words import declared
from pytest_chp.text.answers.decisions import read_decision
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.words import content_stems

_LISTED = lazy_pattern(r"(?:^[ \t*-]{0,4}|(?<=\s))\(?([A-Za-z])[).:][ \t]", re.M)
_LEADING = lazy_pattern(
    r"(?:(?i:option|choice|letter) )?(?:[(\[]([A-Za-z])[)\]]|([A-Z])(?:[):]|"
    r"\.(?! ?[A-Z]\.)| [-–—](?= ))(?!\w)"
    r"|([A-Za-z])[.)]?$)"
)
_GOES_ON = lazy_pattern(r"\W{0,3}(?:(?:or|and|is|was|would|does|seems|looks|might)\b|\([A-Z]\)|[A-Z]\W*$)")
_NAMED = r"(?i:\b(?:option|choice|answer|letter)) \(?([A-Z])\b\)?|(?<!\w)\(([A-Z])\)"
_AS_SUBJECT = r"(?:^|(?<=[.,;] )|(?<=\bbut )|(?<=\bso ))([A-H])(?= (?:is|or|and|seems|would|because)\b|,)"
_VERB_BEFORE = "|".join(rf"(?<=\b{word} )" for word in ("is", "or", "and", "not", "with", "choose", "pick"))
_AS_OBJECT = rf"(?:{_VERB_BEFORE})([A-H])(?=[.,;]|$| because)"
_MARKED = lazy_pattern(f"{_NAMED}|{_AS_SUBJECT}|{_AS_OBJECT}")


def listed_options(question: str | None, choices: Sequence[str]) -> dict[str, str]:
    """Option text by letter: as the question or the choices list it, else the choices in their order."""
    for listing in (question or "", "\n".join(choices)):
        marks: list[re.Match[str]] = []
        for mark in _LISTED.finditer(listing):
            if mark[1].upper() == "A" and (
                len(marks) < 2 or not listing[marks[-1].end() : mark.start()].istitle()
            ):
                marks = [mark]
            elif marks and ord(mark[1].upper()) - ord("A") == len(marks):
                marks.append(mark)
        if len(marks) > 1:
            ends = [mark.start() for mark in marks[1:]] + [len(listing)]
            return {
                mark[1].upper(): listing[mark.end() : end].split("\n")[0].strip(" ,;?.\r")
                for mark, end in zip(marks, ends, strict=True)
            }
    if any(_LEADING.fullmatch(choice) for choice in choices):
        return {}
    return dict(zip(ascii_uppercase, choices, strict=False))


def read_letter(text: str, options: dict[str, str]) -> str | None:
    """The letter picked; "" when letters are named but none is clearly picked; None when none is named."""
    if (lead := _LEADING.match(text)) and not _GOES_ON.match(text, lead.end()):
        letter = (lead[1] or lead[2] or lead[3]).upper()
        named = _quoted_option(text[lead.end() :], options)
        return letter if named in (None, letter) else ""
    letters: set[str] = set()

    def as_word(mark: re.Match[str]) -> str:
        letter = mark[mark.lastindex or 0]
        letters.add(letter)
        return f" {_word_for(letter)} "

    marked = _MARKED.sub(as_word, text)
    if not letters:
        return None
    by_word = {_word_for(letter): letter for letter in options or ascii_uppercase}
    decision = read_decision(clauses_of(marked), declared(tuple(by_word)))
    return by_word[decision.chosen] if decision and decision.chosen else ""


def after_letter(text: str) -> str:
    """The words that follow a leading letter: "Paris" in "(B) Paris"."""
    lead = _LEADING.match(text)
    return text[lead.end() :].strip() if lead else ""


def letter_of_text(text: str, options: dict[str, str]) -> str | None:
    """The letter of the option that `text` gives in words."""
    if letter := _quoted_option(text, options):
        return letter
    by_text = {option: letter for letter, option in options.items()}
    if len(by_text) < max(2, len(options)):
        return None
    decision = read_decision(clauses_of(text), declared(tuple(by_text)))
    return by_text[decision.chosen] if decision and decision.chosen else None


def _quoted_option(text: str, options: dict[str, str]) -> str | None:
    stems = content_stems(text)
    quoted = [letter for letter, option in options.items() if stems and content_stems(option) == stems]
    return quoted[0] if len(quoted) == 1 else None


def _word_for(letter: str) -> str:
    """A word that no stemming or filler rule touches."""
    return f"option{letter.lower()}x"
