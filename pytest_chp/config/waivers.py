"""The rules of waivers.yaml."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any

from pytest_chp.config.dates import read_date
from pytest_chp.core.errors import SetupError, suggest
from pytest_chp.core.findings import GATE_FAULTS, RUN_CODES, Code
from pytest_chp.core.waivers import Waiver
from pytest_chp.files.decoding import read_text
from pytest_chp.files.entries import Entry, describe
from pytest_chp.files.shapes import TRIMMED, Shape, of_type, or_blank, record

DEFAULT_DAYS = 7
MOST_DAYS = 30

_DAY = of_type(read_date, "string", "integer")
FIELDS: dict[str, Shape[Any]] = {
    "task": TRIMMED.about("the id of a golden"),
    "code": TRIMMED.about("the code of the finding"),
    "reason": TRIMMED.about("why it may be merged all the same"),
    "author": TRIMMED.about("who asks for it"),
    "approver": TRIMMED.about("who agreed to it"),
    "created": _DAY.about("the day on which it was written"),
    "expires": or_blank(_DAY).about(f"at most {MOST_DAYS} days after created; {DEFAULT_DAYS} if absent"),
}
_REQUIRED = {key: shape.schema["description"] for key, shape in FIELDS.items() if key != "expires"}
WAIVER = record(FIELDS, *_REQUIRED)
# An author east of Greenwich is not in the future.
_FURTHEST_TIME_ZONE = timedelta(hours=14)
_NOT_WAIVABLE = {
    **dict.fromkeys(RUN_CODES, ("it is of the whole run", "Waive the findings of the tasks behind it.")),
    **dict.fromkeys(GATE_FAULTS, ("it means that the gate did not do its work", "Mend its cause instead.")),
    Code.EXPIRED_WAIVER: ("a waiver would then never end", "Write a new waiver for the finding itself."),
}


def load_waivers(path: Path | None, now: datetime, extra_codes: Iterable[str] | None) -> tuple[Waiver, ...]:
    """`now` is in UTC. With `extra_codes` None the plugins are not known, so any code is accepted."""
    if path is None or not (path.exists() or path.is_symlink()):
        return ()
    return parse_waivers(read_text(path), path, now, extra_codes)


def parse_waivers(
    text: str, path: Path, now: datetime, extra_codes: Iterable[str] | None
) -> tuple[Waiver, ...]:
    from pytest_chp.files.yaml_parser import parse_yaml

    document, *others = parse_yaml(text, path) or [[]]
    if others or not isinstance(document, list):
        raise SetupError(
            "the file must be one list of waivers",
            "Start each waiver with '- task: ID', with no key above them and no '---' between them.",
            path,
            getattr(document, "line", 1),
        )
    codes = None if extra_codes is None else list(extra_codes)
    return tuple(_listed(item, now, codes) for item in Entry("the waivers", document, path, 1).items())


def _listed(item: Entry, now: datetime, extra_codes: list[str] | None) -> Waiver:
    if not isinstance(item.value, dict):
        raise item.mismatch("a mapping", f"Give it the keys {', '.join(FIELDS)}.")
    members = Entry("", item.value, item.path, item.line).members(FIELDS)
    for key, meaning in _REQUIRED.items():
        if key not in members or members[key].is_blank():
            raise members.get(key, item).error(f"the waiver has no {key!a}", f"Give it {key!a}: {meaning}.")
    return read_waiver(members, now, extra_codes)


def read_waiver(members: Mapping[str, Entry], now: datetime, extra_codes: Iterable[str] | None) -> Waiver:
    code = _code(members["code"], extra_codes)
    for key in ("reason", "author", "approver"):
        if not members[key].trimmed().strip(".…"):
            raise members[key].error(f"the {key} is only a placeholder", f"Write {_REQUIRED[key]}.")
    author, approver = members["author"].trimmed(), members["approver"].trimmed()
    if _identities(author) & _identities(approver):
        raise members["approver"].error(
            f"the approver, {describe(approver)}, is the author", "Have someone else approve the waiver."
        )
    created = FIELDS["created"](members["created"])
    if created > (now + _FURTHEST_TIME_ZONE).date():
        raise members["created"].error(
            f"the waiver was created in the future, on {created}", f"Write today's date, {now.date()}."
        )
    task, expires = members["task"], _expiry(members.get("expires"), created)
    reason = members["reason"].trimmed()
    return Waiver(task.trimmed(), code, reason, author, approver, created, expires, task.line or 0)


def _code(entry: Entry, extra_codes: Iterable[str] | None) -> str:
    code = entry.trimmed()
    if code in _NOT_WAIVABLE:
        why, remedy = _NOT_WAIVABLE[Code(code)]
        raise entry.error(f"{code} cannot be waived: {why}", remedy)
    if extra_codes is not None:
        known = {*map(str, Code), *extra_codes}.difference(_NOT_WAIVABLE)
        if code not in known:
            raise entry.error(f"unknown code {describe(code)}", suggest(code, known))
    return code


def _identities(person: str) -> set[str]:
    """`Ann Lee <ann@example.com>` is both her name and her address, and `@ann` is `ann`."""
    folded = unicodedata.normalize("NFKC", person).casefold()
    return {" ".join(part.split()).lstrip("@") for part in re.split(r"[<>]", folded)} - {""}


def _expiry(entry: Entry | None, created: date) -> date:
    if entry is None or entry.is_blank():
        return created + timedelta(DEFAULT_DAYS)
    expires = read_date(entry)
    days = (expires - created).days
    if not 0 <= days <= MOST_DAYS:
        when = "before it was created" if days < 0 else f"{days} days after it was created"
        raise entry.error(
            f"the waiver expires on {expires}, {when}; it may last {MOST_DAYS} days at most",
            f"Write a day from {created} to {created + timedelta(MOST_DAYS)}, "
            f"or leave it out for {DEFAULT_DAYS} days.",
        )
    return expires
