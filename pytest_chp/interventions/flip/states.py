"""Change a recorded state: a date, a position, a bracket stack, an ordering, who holds what."""

import re

from pytest_chp.interventions.flip.edits import Edit
from pytest_chp.text.patterns import lazy_pattern

_MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
_SHORT_MONTHS = tuple(month[:3] for month in _MONTHS)
_DAY = lazy_pattern(r"\D(\d\d?)")
_DATE = lazy_pattern(
    r"\b(?:\d{4}-(?P<iso>\d\d)-\d\d|(?P<slashed>\d\d?)/\d\d?/\d{2,4}"
    rf"|(?P<named>{'|'.join(_MONTHS + _SHORT_MONTHS)})(?= \d))"
)
_POSITION = lazy_pattern(r"\((-?\d+), ?(-?\d+)\)")
_STACK = lazy_pattern(r"\bstack(?: is|:) \"?((?:[\[({<] ?)+|empty)", re.I)
_OTHER_BRACKET = {"[": "(", "(": "{", "{": "<", "<": "["}
_HOLDING = lazy_pattern(r"\b[A-Z]\w+: ([^,:.]+)(?=,|\.?$)")
_ITEM = r"(?<![\w'&.-])\"?[\w'&.-]{1,40}\"?"
_CHAIN = re.compile(
    rf"{_ITEM}(?: (?:<|>|->|→) {_ITEM}){{2,}}|\(\d+\) \"\w+\"(?: < \(\d+\) \"\w+\")+|\"\w+\" < \"\w+\""
)
_BETWEEN_ENDS = re.compile(r"\((?![ivx]+\))[a-z ]{3,}\) ([\w? ]+) \([a-z ]{3,}\)")
_LIST_NAME = r"\b(?:sorted|order(?:ed|ing)?|sequence|ranking)\b[^:,]{0,40}(?::| is) \[?"
_LIST_ITEM = r"[\w'\"-]++"
_ITEMS = rf"(?:{_LIST_ITEM}(?:, | - )){{2,}}(?:and )?{_LIST_ITEM}|(?:{_LIST_ITEM} ){{2,}}{_LIST_ITEM}"
_SORTED_LIST = re.compile(rf"{_LIST_NAME}({_ITEMS})\]?\.?$", re.I)
_WORD = lazy_pattern(r"\w[\w'&]*(?:[.-]\w+)*")


def change_state(text: str, question: str) -> list[Edit]:
    return _change_stack(text) or _rotate_holdings(text) or _reverse_order(text, question) or _move(text)


def shift_date(text: str) -> list[Edit]:
    """Moves the last date, in each form that it is written in, to a month that has every day number."""
    dates = list(_DATE.finditer(text))
    return [_in_another_month(date) for date in dates if _month_and_day(date) == _month_and_day(dates[-1])]


def _month_and_day(date: re.Match[str]) -> tuple[int, int]:
    kind = date.lastgroup or ""
    month = _SHORT_MONTHS.index(date[kind][:3]) + 1 if kind == "named" else int(date[kind])
    day = _DAY.match(date.string, date.end(kind))
    return month, int(day[1]) if day else 0


def _in_another_month(date: re.Match[str]) -> Edit:
    kind = date.lastgroup or ""
    other = 10 if _month_and_day(date)[0] <= 6 else 3
    if kind == "named":
        return Edit(*date.span(kind), (_MONTHS if date[kind] in _MONTHS else _SHORT_MONTHS)[other - 1])
    return Edit(*date.span(kind), str(other).zfill(len(date[kind])))


def _change_stack(text: str) -> list[Edit]:
    if not (stack := _STACK.search(text)):
        return []
    if stack[1].isalpha():
        return [Edit(*stack.span(1), "[")]
    top = stack.start(1) + len(stack[1].rstrip()) - 1
    return [Edit(top, top + 1, _OTHER_BRACKET[text[top]])]


def _rotate_holdings(text: str) -> list[Edit]:
    held = list(_HOLDING.finditer(text))
    if len(held) < 3 or any(re.search(r"\d|\b(?:true|false|yes|no)\b", match[1], re.I) for match in held):
        return []
    return [Edit(*match.span(1), held[index - 1][1]) for index, match in enumerate(held)]


def _reverse_order(text: str, question: str) -> list[Edit]:
    found = _BETWEEN_ENDS.search(text) or _CHAIN.search(text) or _SORTED_LIST.search(text)
    if not found or (found.re is _CHAIN and not re.search("[a-z]", found[0])):
        return []
    if found.re is _SORTED_LIST and not re.search("(?i),| - |sorted", found[0]):
        return []
    items = list(_WORD.finditer(text, *found.span(found.lastindex or 0)))
    if any(item[0].isalpha() for item in items):
        items = [item for item in items if not item[0].isdigit() and item[0] != "and"]
    spans: list[tuple[int, int]] = []
    for item in items:
        # Only the question shows that "station wagon" is one item.
        joins = spans and found.re is _BETWEEN_ENDS and f" {text[spans[-1][0] : item.end()]}" in question
        spans.append((spans.pop()[0], item.end()) if joins else item.span())
    return [Edit(*span, text[slice(*other)]) for span, other in zip(spans, reversed(spans), strict=True)]


def _move(text: str) -> list[Edit]:
    """To the origin or away from it, since being back at the start is what a walk is asked about."""
    if not (position := _POSITION.search(text)) or len(_POSITION.findall(text)) > 1:
        return []
    return [Edit(*position.span(), "(0, 5)" if position.groups() == ("0", "0") else "(0, 0)")]
