"""The options that a question lists, and the letters that an answer picks."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

from pytest_chp.text.answers.questions import is_english_reply
from pytest_chp.text.answers.stance import Stance, stance_on
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.words import content_stems

_LISTED = lazy_pattern(r"(?:^[ \t*-]{0,4}|(?<=\s))\(?([A-Za-z])[).:][ \t]", re.M)
_LETTER = r"[(\[]?['\"]?([A-Za-z])['\"]?[)\].]?"
_ONLY_LETTERS = lazy_pattern(
    rf"(?i:options? |choices? |letter )?[\[{{]?{_LETTER}(?:(?:,? (?:and|&) |[,;、] ?| ){_LETTER})*[\]}}]?\.?"
)
_LEADING = lazy_pattern(
    r"(?i:option |choice )?(?:[(\[]([A-Za-z])[)\]]|([A-Za-z])\)|([A-Z])(?:[.:]| [-–—]))\s+"
)
_ANOTHER = lazy_pattern(r"(?:, | and |; )[A-Za-z][).:] ")
_GOES_ON = lazy_pattern(r"(?:or|and|is|was|would|does|seems|looks|might)\b")
_NAMED = lazy_pattern(
    r"(?i:\b(?:option|choice|answer|letter)) \(?([A-Z])\b\)?|(?<!\w)\(([A-Z])\)"
    r"|(?:^|(?<=[.,;] )|(?<=\b(?:is|or|so) )|(?<=\b(?:and|not|but) )|(?<=\b(?:with|pick) )|(?<=\bchoose ))"
    r"([A-H])(?=[,;]|\.(?! ?[A-Z]\.)|$| (?:is|or|and|because)\b)"
)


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
    if any(_ONLY_LETTERS.fullmatch(choice) for choice in choices):
        return {}
    return dict(zip(ascii_uppercase, choices, strict=False))


def bare_letters(text: str, options: dict[str, str]) -> frozenset[str]:
    """The letters that are all of the text: "B", "(A) and (C)", "B) Paris", or "AC" among listed options."""
    if _ONLY_LETTERS.fullmatch(text):
        return frozenset(letter.upper() for letter in re.findall(r"(?<![A-Za-z])[A-Za-z](?![A-Za-z])", text))
    if text.isupper() and set(text) <= set(options) and [*text] == sorted(set(text)):
        return frozenset(() if text in options.values() else text)
    if lead := _LEADING.match(text):
        letter, rest = lead[lead.lastindex or 0].upper(), content_stems(text[lead.end() :])
        quoted = {key for key, option in options.items() if content_stems(option) == rest}
        names_more = _NAMED.search(text, lead.end()) or _ANOTHER.search(text, lead.end())
        goes_on = _GOES_ON.match(text, lead.end()) or names_more or "\n" in text
        # Where no options are listed, "W. Deming" begins with an initial.
        if letter in quoted or not (quoted or goes_on or (letter not in options and (options or lead[3]))):
            return frozenset(letter)
    return frozenset()


def leading_letter(text: str) -> str | None:
    return lead[lead.lastindex or 0].upper() if (lead := _LEADING.match(text)) else None


def letter_named_in(text: str, question: str | None) -> str | None:
    """The one letter that an English sentence puts forward. Others may be named only to be denied."""
    marks = list(_NAMED.finditer(text))
    stances = {(mark[mark.lastindex or 0], stance_on(text, *mark.span())) for mark in marks[:24]}
    standing = {entry for entry in stances if entry[1] is not Stance.DENIED}
    unread = set(re.findall(r"\b[B-H]\b", text)) - {letter for letter, _ in stances}
    if unread or len(standing) != 1 or not is_english_reply(text, question, [mark.span() for mark in marks]):
        return None
    ((letter, stance),) = standing
    return letter if stance is Stance.ASSERTED and (letter, Stance.DENIED) not in stances else None
