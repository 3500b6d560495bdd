"""Expected answers, and catching one that no choice could match before it turns a task red on every run."""

import json
import re
import unicodedata
from collections.abc import Sequence

from pytest_chp.files.entries import Entry, describe

_WORD = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+")
_THOUSANDS_COMMA = re.compile(r"(?<=\d),(?=\d{3})")
_SYNONYMS = {"true": "yes", "false": "no"}


def read_answer(entry: Entry) -> str:
    is_json = isinstance(entry.value, dict | list)
    return json.dumps(entry.data(), ensure_ascii=False) if is_json else entry.trimmed()


def read_answers(entry: Entry) -> tuple[str, ...]:
    return tuple(read_answer(item) for item in entry.items() if not item.is_blank())


def check_expected(answers: Sequence[str], choices: Sequence[str], source: Entry) -> None:
    for answer in answers:
        if choices and not could_be_a_choice(answer, choices):
            raise source.error(
                f"the expected answer {describe(answer)} is not among the choices "
                f"({', '.join(map(describe, choices))})",
                "Correct it, or add it to the choices.",
            )


def could_be_a_choice(answer: str, choices: Sequence[str]) -> bool:
    """Lenient on purpose: the answer check is the judge, and this refuses only plain mistakes."""
    if answer in choices:
        return True
    words = _words(answer)
    positions = {str(index) for index in range(len(choices) + 1)}
    letters = set("abcdefghijklmnopqrstuvwxyz"[: len(choices)])
    named = [word for word in words.split() if word not in ("option", "options", "choice", "choices", "and")]
    if named and (set(named) <= positions | letters or (answer.isupper() and set(answer.lower()) <= letters)):
        return True
    return any(
        words in choice or choice in words or words.replace(" ", "") == choice.replace(" ", "")
        for choice in map(_words, choices)
    )


def _words(text: str) -> str:
    """The words, with a space on both sides of each, so that `in` matches only whole ones."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    unaccented = "".join(letter for letter in letters if not unicodedata.combining(letter))
    words = _WORD.findall(_THOUSANDS_COMMA.sub("", unaccented))
    plain = (word.rstrip("0").rstrip(".") if "." in word else _SYNONYMS.get(word, word) for word in words)
    return f" {' '.join(plain)} "
