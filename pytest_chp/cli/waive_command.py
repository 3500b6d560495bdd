"""`chp waive`: adding a waiver to waivers.yaml."""

import getpass
import json
import re
import subprocess
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from difflib import get_close_matches
from pathlib import Path

import yaml
from msgspec.structs import replace

from pytest_chp.config.load import load_project
from pytest_chp.config.settings import Settings
from pytest_chp.config.waivers import (
    DEFAULT_DAYS,
    FIELDS,
    MOST_DAYS,
    load_waivers,
    parse_waivers,
    read_waiver,
)
from pytest_chp.core.errors import SetupError
from pytest_chp.core.waivers import Waiver
from pytest_chp.files.atomic import write_atomically
from pytest_chp.files.decoding import read_text
from pytest_chp.files.entries import Entry, describe
from pytest_chp.files.locking import turn_at
from pytest_chp.files.state import make_state_dir
from pytest_chp.goldens.load import find_golden_files, load_goldens

_DAYS = re.compile(r"(\d{1,4}) ?(?:d|days?)?")
_EMPTY_LIST = re.compile(r"^(?:\[ *\]|null|~) *(?=#|$)", re.MULTILINE)
_ITEM_INDENT = re.compile(r"^( *)-(?: |$)", re.MULTILINE)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("task", metavar="TASK", help="the id of a golden")
    parser.add_argument("code", metavar="CODE", help="the code of the finding, such as wrong_answer")
    parser.add_argument("--reason", required=True, help="why it may be merged all the same")
    parser.add_argument("--approver", required=True, metavar="NAME", help="who agreed; not the author")
    parser.add_argument("--author", metavar="NAME", help="default: git's user.name, else the login name")
    parser.add_argument(
        "--expires",
        metavar="DATE_OR_DAYS",
        help=f"its last day, or days from today (default: {DEFAULT_DAYS}, at most {MOST_DAYS})",
    )
    parser.add_argument("--config", metavar="PATH", help="the config file that waivers.yaml lies beside")


def run(arguments: Namespace) -> int:
    settings, now = load_project(Path.cwd(), arguments.config), datetime.now(UTC)
    path = settings.waivers_path
    assert path is not None
    reported = _last_report(settings)
    waiver = read_waiver(_members(arguments, now), now, set().union(*reported.values()))
    _require_task(waiver.task, settings, set(reported))
    with suppress(OSError):  # Taking the lock reports it.
        make_state_dir(settings.state_dir)
    with turn_at(path, settings.state_dir / "waivers.lock"):
        _append(waiver, path, now)
    print(f"Waived {waiver.code} of {waiver.task} until {waiver.expires}. Commit {path}.")
    if waiver.code not in (found := reported.get(waiver.task, {waiver.code})):
        print(f"Note: its last run had no such finding. It had: {', '.join(sorted(found)) or 'none'}.")
    return 0


def _members(arguments: Namespace, now: datetime) -> dict[str, Entry]:
    values = {**vars(arguments), "created": str(now.date())}
    if arguments.author is None:
        values["author"] = _current_user()
    if days := _DAYS.fullmatch(arguments.expires or ""):
        values["expires"] = str(now.date() + timedelta(int(days[1])))
    return {key: Entry(key.upper() if key in ("task", "code") else f"--{key}", values[key]) for key in FIELDS}


def _current_user() -> str:
    with suppress(OSError, subprocess.SubprocessError):
        answer = subprocess.run(["git", "config", "user.name"], capture_output=True, check=True, timeout=10)
        if name := answer.stdout.decode(errors="replace").strip():
            return name
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        raise SetupError("the author is not known", "Pass --author=NAME.") from None


def _last_report(settings: Settings) -> dict[str, set[str]]:
    """The codes of each task. It knows of a plugin's codes, and of goldens that a flag named."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        tasks = json.loads((settings.report_dir / "gate.json").read_bytes())["tasks"]
        return {task["id"]: {finding["code"] for finding in task["findings"]} for task in tasks}
    return {}


def _require_task(task: str, settings: Settings, known: set[str]) -> None:
    try:
        known |= {golden.task.id for golden in load_goldens(find_golden_files(list(settings.goldens)))}
    except SetupError:
        # Without the goldens, a slip cannot be told from a task that the last run left out.
        return
    if task not in known:
        nearest = "".join(f"Did you mean {name!r}? " for name in get_close_matches(task, known, n=1))
        raise SetupError(f"no golden has the id {describe(task)}", f"{nearest}Use the id in the report.")


def _append(waiver: Waiver, path: Path, now: datetime) -> None:
    wanted = [*load_waivers(path, now, None), waiver]
    old = read_text(path) if path.exists() else ""
    new = _with_item(old if len(wanted) > 1 else _EMPTY_LIST.sub("", old), waiver)
    try:
        written = parse_waivers(new, path, now, None)
    except SetupError:
        written = ()
    if [replace(each, line=0) for each in written] != [replace(each, line=0) for each in wanted]:
        raise SetupError(
            "a waiver cannot be added to the end of this file",
            "Write the list with a '- ' before each waiver and nothing after it, or add this one by hand.",
            path,
        )
    if path.exists() and b"\r\n" in path.read_bytes():
        new = new.replace("\n", "\r\n")
    write_atomically(path.resolve(), new)


def _with_item(text: str, waiver: Waiver) -> str:
    """The text is added to, not dumped again, so that its comments and layout stay."""
    fields = {key: getattr(waiver, key) for key in FIELDS}
    lines = yaml.safe_dump([fields], sort_keys=False, allow_unicode=True, width=110).split("\n")[:-1]
    indent = first[1] if (first := _ITEM_INDENT.search(text)) else ""
    ending = "\n" if text and not text.endswith("\n") else ""
    return text + ending + "".join(f"{indent}{line}\n" for line in lines)
