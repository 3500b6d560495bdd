"""Reading and writing playbook.yaml, with the comments that people put in it."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import yaml

from pytest_chp.core.errors import SetupError
from pytest_chp.files.atomic import write_atomically
from pytest_chp.files.decoding import read_text
from pytest_chp.files.entries import Entry, describe
from pytest_chp.files.yaml_parser import parse_yaml
from pytest_chp.playbook.rules import Playbook, Rule, Section

FORMAT = 1
_WIDTH = 110


def read_playbook(path: Path) -> Playbook:
    """An empty one if there is no file."""
    if not path.exists() and not path.is_symlink():
        return Playbook()
    text = read_text(path)
    documents = parse_yaml(text, path)
    if len(documents) > 1:
        line = getattr(documents[1], "line", 1)
        raise SetupError("the file holds several YAML documents", "Join them into one.", path, line)
    playbook = Playbook()
    # The line on which each part starts, and where its comments go.
    owners = {0: playbook.comments}
    if documents:
        members = _top_level(Entry("the playbook", documents[0], path, 1))
        owners |= {member.line or 0: playbook.comments for member in members.values()}
        playbook.learnt, playbook.runs = _texts(members.get("learnt")), _texts(members.get("runs"))
        for item in _items(members.get("rules")):
            rule = _rule(item)
            if any(other.id == rule.id for other in playbook.rules):
                raise item.error(f"two rules have the id {describe(rule.id)}", "Give one another id.")
            playbook.rules.append(rule)
            owners[item.line or 0] = rule.comments
    for line, comment in _comments(text):
        owners[max(start for start in owners if start <= line)].append(comment)
    return playbook


def write_playbook(path: Path, playbook: Playbook) -> None:
    lines = [*playbook.comments, f"format: {FORMAT}", "rules:" if playbook.rules else "rules: []"]
    for rule in playbook.rules:
        lines += [*rule.comments, _dump([_fields(rule)])]
    lines.append(_dump({"learnt": playbook.learnt, "runs": playbook.runs}))
    try:
        write_atomically(path.resolve(), "\n".join(lines) + "\n")
    except OSError as error:
        raise SetupError(
            f"cannot write the file: {error.strerror}", "Make its folder writable.", path
        ) from None


def _top_level(document: Entry) -> dict[str, Entry]:
    version = document.members().get("format")
    if version is None:
        raise document.error("the playbook has no `format`", f"Start the file with `format: {FORMAT}`.")
    if version.count() > FORMAT:
        problem = f"the playbook has format {version.count()}, and this version reads format {FORMAT}"
        raise version.error(problem, "Upgrade pytest-chp.")
    document.name = ""
    return document.members(["format", "rules", "learnt", "runs"])


def _rule(item: Entry) -> Rule:
    fields = item.read_members(
        {
            "id": Entry.trimmed,
            "section": lambda entry: entry.one_of(Section),
            "content": Entry.trimmed,
            "helpful": _tally,
            "harmful": _tally,
            "faults": lambda entry: {fault: _texts(ids) for fault, ids in entry.members().items()},
            "since": _moment,
            "pinned": Entry.switch,
        }
    )
    for key in ("id", "section", "content"):
        if key not in fields:
            raise item.error(f"{item.name} has no `{key}`", "Give each rule `id`, `section` and `content`.")
    return Rule(**fields)


def _items(entry: Entry | None) -> list[Entry]:
    return [] if entry is None or entry.is_blank() else entry.items()


def _texts(entry: Entry | None) -> list[str]:
    return [item.text() for item in _items(entry)]


def _tally(entry: Entry) -> int:
    if not (isinstance(entry.value, str) and re.fullmatch("[0-9]{1,12}", entry.value)):
        raise entry.mismatch("a whole number of 0 or more")
    return int(entry.value)


def _moment(entry: Entry) -> datetime:
    try:
        moment = datetime.fromisoformat(entry.trimmed())
    except ValueError:
        raise entry.mismatch("a time such as 2030-01-31T12:00:00Z") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _comments(text: str) -> Iterator[tuple[int, str]]:
    """Each with the line that it is about: its own if it follows a value, else the next that has one."""
    end = last_line = 0
    for token in yaml.scan(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
        start = token.start_mark.index
        if start == token.end_mark.index and not isinstance(token, yaml.StreamEndToken):
            continue
        for found in re.finditer("#.*", text[end:start]):
            at = end + found.start()
            follows = text[text.rfind("\n", 0, at) + 1 : at].strip()
            yield last_line if follows else token.start_mark.line + 1, found[0].rstrip()
        if getattr(token, "style", None) in ("|", ">") and (header := re.match(".*?(#.*)", text[start:])):
            yield token.start_mark.line + 1, header[1].rstrip()
        end, last_line = token.end_mark.index, token.end_mark.line + 1


def _fields(rule: Rule) -> dict[str, Any]:
    fields = {"id": rule.id, "section": rule.section.value, "content": rule.content}
    optional = {"pinned": rule.pinned, "faults": rule.faults, "since": rule.since and rule.since.isoformat()}
    counts = {"helpful": rule.helpful, "harmful": rule.harmful}
    return {**fields, **counts, **{key: value for key, value in optional.items() if value}}


def _dump(value: object) -> str:
    return yaml.safe_dump(value, sort_keys=False, allow_unicode=True, width=_WIDTH).rstrip("\n")
