"""Replacing each personal value of a log with one stand-in of the same shape, wherever it occurs."""

import calendar
import re
import string
from dataclasses import replace
from random import Random
from typing import Any
from unicodedata import combining, normalize

from pytest_chp.config.settings import SEED
from pytest_chp.core.json_values import to_text
from pytest_chp.log_import.logs import Log, Turn, words_in
from pytest_chp.log_import.personal import PEOPLE, personal_values
from pytest_chp.privacy.pii import PiiType, pii_type_of_key
from pytest_chp.privacy.secrets import Scrubber
from pytest_chp.text.dates import Day, find_dates
from pytest_chp.text.words import word_set
from pytest_chp.wire.messages import parsed

_LETTERS = r"[^\W\d_]"
_GAP = r"[ ().-]{0,2}"
_KEPT_WORDS = PEOPLE | word_set(
    "id usr cus cust acct the and of mr mrs ms dr jr street st avenue ave road rd lane drive boulevard "
    "blvd suite apt apartment unit floor box"
)
_ALSO_WORDS = word_set(
    "will may june april august mark bill grant chase price rose hope page long young king day case "
    "brown white black green gray gold silver park cook hall an he do so in to on"
)
_SHORTEST_VALUE = 3
_PHONE_DIGITS = 10


def scrubbed(log: Log, secrets: Scrubber) -> Log:
    stand_ins = _StandIns(log, secrets)
    swap = stand_ins.value
    turns = [
        Turn(
            turn.role,
            swap(turn.text),
            [replace(call, args=swap(call.args), result=swap(call.result)) for call in turn.calls],
        )
        for turn in log.turns
    ]
    wanted = log.expected_actions and [replace(call, args=swap(call.args)) for call in log.expected_actions]
    documents = [replace(document, text=swap(document.text)) for document in log.documents]
    return replace(log, id=swap(log.id), turns=turns, documents=documents, expected_actions=wanted)


class _StandIns:
    """They are drawn in order and not computed from the originals, so they cannot be worked back."""

    def __init__(self, log: Log, secrets: Scrubber) -> None:
        self._secrets = secrets
        self._random = Random(SEED)
        self._original = repr(log).lower()
        self._names: dict[str, str] = {}
        self._runs: dict[str, str] = {}
        self._values: dict[str, str] = {}
        self._numbers: dict[str, str] = {}
        self._birthdays: dict[Day, Day] = {}
        for kind, value in dict.fromkeys(personal_values(log)):
            self._learn(kind, value)
        self._pattern = re.compile(
            "|".join(
                f"(?P<{group}>{'|'.join(sorted(forms, key=len, reverse=True)) or '(?!)'})"
                for group, forms in {
                    "value": [_standing_alone(value) for value in self._values],
                    "number": [rf"(?<!\d){_GAP.join(digits)}(?!\d)" for digits in self._numbers],
                    "name": [_as_a_word(name) for name in self._names],
                }.items()
            ),
            re.IGNORECASE,
        )

    def value(self, value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {self._key(name): self.value(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [self.value(item, key) for item in value]
        if isinstance(value, int) and not isinstance(value, bool):
            # An amount that happens to equal a zip code stays.
            personal = pii_type_of_key(key) or {"id", "four", "last"} & set(words_in(key)) or value >= 10**6
            text = self._text(str(value)) if personal else str(value)
            return int(text) if text.removeprefix("-").isdigit() else text
        if not isinstance(value, str):
            return value
        if (opened := parsed(value)) is not value:
            swapped = self.value(opened, key)
            return value if swapped == opened else to_text(swapped)
        return self._text(value)

    def _key(self, key: str) -> str:
        return key if re.fullmatch("[a-z][A-Za-z_]*", key) and key not in self._values else self._text(key)

    def _learn(self, kind: PiiType | None, value: str) -> None:
        digits = re.sub("[^0-9]", "", value)
        words = [word for word in re.findall(f"{_LETTERS}+", _lower(value)) if word not in _KEPT_WORDS]
        if kind is PiiType.NAME:
            self._learn_names([word for word in words if len(word) > 1 or not word.isascii()])
        elif kind is PiiType.DOB and (dates := find_dates(value.partition("T0")[0])):
            for day in dates[0].readings:
                self._birthdays.setdefault(day, self._other_day(day))
        elif len(digits) >= 7 and re.fullmatch(r"[\d ()+.-]+", value) and kind is not PiiType.IPV4:
            self._learn_number(kind, digits)
        elif len(value) >= _SHORTEST_VALUE:
            if kind is None:
                self._learn_names_in_id(value, words)
            self._values[value.lower()] = self._shaped_like(value, kind)

    def _learn_number(self, kind: PiiType | None, digits: str) -> None:
        if kind in (PiiType.PHONE_US, PiiType.PHONE_INTL):
            digits = digits[-_PHONE_DIGITS:]
        self._numbers[digits] = self._run(digits)
        if kind is PiiType.CREDIT_CARD:
            self._numbers[digits] = self._run(digits[:-4]) + self._run(digits[-4:])

    def _learn_names_in_id(self, id: str, words: list[str]) -> None:
        """As in liam_khan_25."""
        if spelt := re.match(rf"{_LETTERS}{{2,}}[_.]{_LETTERS}{{2,}}(?![^\W_])", id):
            self._learn_names([word for word in words if word in re.split("[_.]", spelt[0].lower())])

    def _learn_names(self, words: list[str]) -> None:
        for word in words:
            # Müller is muller in an id.
            bare = "".join(letter for letter in normalize("NFKD", word) if not combining(letter))
            for spelling in (word, bare):
                self._names[spelling] = self._runs.setdefault(spelling, self._run(word))

    def _shaped_like(self, value: str, kind: PiiType | None) -> str:
        if kind is PiiType.EMAIL and "@" in value:
            return f"{self._shaped_like(value.partition('@')[0], None)}@example.com"
        if kind is PiiType.IPV4:
            return f"198.18.{self._random.randrange(256)}.{self._random.randrange(1, 255)}"
        if kind is PiiType.IPV6:
            return f"2001:db8::{self._random.randrange(1 << 16):x}"
        shaped = re.sub(
            rf"{_LETTERS}+|\d+",
            lambda run: (
                run[0] if run[0].lower() in _KEPT_WORDS else _cased(self._run(run[0].lower()), run[0])
            ),
            value,
        )
        return shaped if shaped != value or kind is None else self._run(value.lower())

    def _run(self, run: str) -> str:
        """Digits for digits and a sayable word for letters, which the log does not hold."""
        tries = 0
        while run not in self._runs:
            tries += 1
            sets = ["bdfgklmnprstvz", "aeiou"] * len(run)
            if run.isdigit():
                sets = [string.digits[1:], *[string.digits] * len(run)]
            new = "".join(map(self._random.choice, sets[: len(run)]))
            # A short run has few forms, and the log may hold them all.
            if new != run and (tries > 50 or (new not in self._original and new not in self._runs.values())):
                self._runs[run] = new
        return self._runs[run]

    def _other_day(self, day: Day) -> Day:
        """In the same year, since a rule may turn on age."""
        days = [
            (day[0], month, number) for month in range(1, 13) for number in range(13, 29) if month != day[1]
        ]
        unseen = [new for new in days if "{}-{:02}-{}".format(*new) not in self._original]
        return self._random.choice(unseen or days)

    def _text(self, text: str) -> str:
        if self._birthdays and re.search(r"\d\d", text):
            for found in reversed(find_dates(re.sub(r"(?<=\d)T(?=\d)", " ", text))):
                if day := next((day for day in found.readings if day in self._birthdays), None):
                    spelt = _respelt(text[found.start : found.end], day, self._birthdays[day])
                    text = text[: found.start] + spelt + text[found.end :]
        return self._secrets.text(self._pattern.sub(self._swap, text))

    def _swap(self, match: re.Match[str]) -> str:
        found = match[0]
        if match["number"]:
            digits = iter(self._numbers[re.sub(r"\D", "", found)])
            return re.sub(r"\d", lambda _: next(digits), found)
        if match["value"]:
            return self._values.get(found.lower()) or self._shaped_like(found, None)
        if found.lower() in _ALSO_WORDS and not self._is_a_name(match):
            return found
        return _cased(self._run(_lower(found)), found)

    def _is_a_name(self, match: re.Match[str]) -> bool:
        """Tells Will May from "I will" and "May 20"."""
        before, after = (
            match.string[max(match.start() - 40, 0) : match.start()],
            match.string[match.end() :][:40],
        )
        neighbours = re.findall(rf"({_LETTERS}+)[ _.]$", before) + re.findall(rf"^[ _.]({_LETTERS}+)", after)
        if not (before or after) or any(word.lower() in self._names for word in neighbours):
            return True
        in_a_date = re.match(r" \d", after) or re.search(r"\d(?:st|nd|rd|th)?(?: of)? $", before)
        return match[0].istitle() and not in_a_date and not re.match(r" (?:I|you|we|it|the)\b", after)


def _standing_alone(value: str) -> str:
    if value.isdigit():
        return rf"(?<![\d$])(?<!\d[-./,]){value}(?![-./,]?\d)"
    return rf"(?<![^\W_]){re.escape(value)}(?![^\W_])" if len(value) < 8 else re.escape(value)


def _as_a_word(name: str) -> str:
    """Also inside liam_khan_25 and LiamKhan, after an escaped line break, and in scripts with no spaces."""
    if name.upper() == name:
        return re.escape(name)
    hump = "(?-i:(?<=[a-z])(?=[A-Z]))"
    return rf"(?:(?<!{_LETTERS})|(?<=\\n)|{hump}){re.escape(name)}(?:(?!{_LETTERS})|{hump})"


def _lower(text: str) -> str:
    """Without the loose dot that a Turkish capital I leaves."""
    return text.lower().replace("\u0307", "")


def _cased(new: str, old: str) -> str:
    return new.upper() if old.isupper() else new.capitalize() if old[0].isupper() else new


def _respelt(spelling: str, old: Day, new: Day) -> str:
    left = {"month": old[1], "day": old[2]}

    def part(match: re.Match[str]) -> str:
        if match["word"]:
            left.pop("month", None)
            return (calendar.month_name if len(match[0]) > 3 else calendar.month_abbr)[new[1]]
        unit = next((unit for unit, number in left.items() if number == int(match["number"])), None)
        if unit == "month" and re.search("[A-Za-z]{3}", spelling):
            unit = "day" if old[1] == old[2] else None
        if unit is None:
            return match[0]
        left.pop(unit, None)
        return f"{new[1] if unit == 'month' else new[2]:0{len(match['number'])}}"

    return re.sub(r"(?P<number>\d+)(?:st|nd|rd|th)?|(?P<word>(?!the)[A-Za-z]{3,})", part, spelling)
