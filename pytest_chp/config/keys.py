"""The keys of chp.yaml, and how each value is read. A flag's value goes through the same reader."""

import re
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pytest_chp.config.data_paths import read_paths, read_steps_from
from pytest_chp.config.packet_keys import read_packet_rules
from pytest_chp.config.settings import AgentSpec, BaselineSpec, CommandSpec, Price, ToolKind
from pytest_chp.core.results import CheckName
from pytest_chp.files.entries import Entry

CONCURRENCY_BY_TIER = {"pr": 10, "nightly": 20}
RUN_CAP_BY_TIER = {"pr": 2, "nightly": 20}

Reader = Callable[[Entry, Path], Any]
"""Takes a value and the folder that its relative paths start from."""

_BUDGET_KEYS = {
    "max_tokens_per_trace": Entry.count,
    "max_cost_usd": Entry.positive_number,
    "timeout_s": Entry.positive_number,
    "max_branches": Entry.count,
    "max_swaps": Entry.count,
    "run_cap_usd": Entry.positive_number,
    "max_search_runs": Entry.count,
}
_VARIABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_RANDOM_RUN_LENGTH = 20
_KEEP_KEY_IN_ENVIRONMENT = (
    "Put the key in an environment variable and give its name, as in 'api_key_env: OPENAI_API_KEY'. "
    "If the key was committed, revoke it."
)


def read_path(entry: Entry, base: Path) -> Path:
    text = entry.trimmed()
    try:
        return (base / Path(text).expanduser()).resolve()
    except (OSError, RuntimeError, ValueError):
        raise entry.mismatch("a valid path") from None


def refuse_api_key(mapping: Entry) -> None:
    for key, member in mapping.members().items():
        if re.sub(r"[-_ ]", "", key).lower().endswith("apikey"):
            raise member.error(f"{member.name} would put a secret in the config", _KEEP_KEY_IN_ENVIRONMENT)


def _paths(entry: Entry, base: Path) -> tuple[Path, ...]:
    if not entry.items():
        raise entry.mismatch("a path or a list of paths")
    return tuple(read_path(item, base) for item in entry.items())


def _report_dir(entry: Entry, base: Path) -> Path:
    path = read_path(entry, base)
    if path.is_file():
        raise entry.mismatch("a folder", f"{path} is a file. Name a folder; it is created if missing.")
    return path


def _agent(entry: Entry, base: Path) -> AgentSpec:
    # The last colon, because a Windows path has one of its own.
    target, _, name = entry.trimmed().rpartition(":")
    if not target or target.endswith(":") or not all(part.isidentifier() for part in name.split(".")):
        raise entry.mismatch("MODULE:NAME or FILE.py:NAME", "Name the function, as in 'agent.py:decide'.")
    return AgentSpec(target, name, base, entry.path, entry.line)


def _command(entry: Entry, base: Path) -> CommandSpec:
    if isinstance(entry.value, list) and entry.value:
        return CommandSpec(tuple(item.text() for item in entry.items()), base, entry.path, entry.line)
    try:
        return CommandSpec(tuple(shlex.split(entry.text())), base, entry.path, entry.line)
    except ValueError:
        raise entry.mismatch("a command", "Close its quotes.") from None


def _base_url(entry: Entry) -> str:
    url = entry.trimmed()
    if "@" in url:
        raise entry.error(f"{entry.name} holds a user name or password", _KEEP_KEY_IN_ENVIRONMENT)
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        valid = False
    if not valid or any(character.isspace() for character in url):
        # The query is left out of the message, since some providers put the key there.
        shown = Entry(entry.name, url.partition("?")[0], entry.path, entry.line)
        raise shown.mismatch("an http:// or https:// URL", "Write it like http://localhost:8080/v1.")
    return url


def _store(entry: Entry, base: Path) -> Path | str:
    text = entry.trimmed()
    if text.startswith(("postgresql://", "postgres://")):
        return text
    if "://" in text and not text.startswith("sqlite:///"):
        raise entry.error(f"{entry.name} is a URL of another kind", "Give a path, or a postgresql:// URL.")
    return read_path(Entry(entry.name, text.removeprefix("sqlite:///"), entry.path, entry.line), base)


def _variable_name(entry: Entry) -> str:
    name = entry.value if isinstance(entry.value, str) else ""
    if not _VARIABLE_NAME.fullmatch(name) or any(_looks_random(part) for part in name.split("_")):
        raise entry.error(
            f"{entry.name} must be the name of an environment variable, with no '$' "
            "(the value is not shown, as it may be a key)",
            _KEEP_KEY_IN_ENVIRONMENT,
        )
    return str(name)


def _looks_random(run: str) -> bool:
    is_words = run.isalpha() and run.isupper()
    return len(run) >= _RANDOM_RUN_LENGTH and not is_words


def _model_params(entry: Entry) -> dict[str, Any]:
    refuse_api_key(entry)
    return entry.data_mapping()


def _prices(entry: Entry) -> dict[str, Price]:
    prices = {}
    for model, member in entry.members().items():
        rates = member.read_members({"input": Entry.amount, "output": Entry.amount})
        if len(rates) < 2:
            raise member.mismatch("{input: ..., output: ...}", "Give both, in US dollars a million tokens.")
        prices[model] = Price(**rates)
    return prices


def _tools(entry: Entry) -> dict[str, ToolKind]:
    kinds: dict[str, ToolKind] = {}
    for key, member in entry.members().items():
        if key in tuple(ToolKind) and isinstance(member.value, list):
            marks = [(item.trimmed(), ToolKind(key)) for item in member.items()]
        else:
            marks = [(key, member.one_of(ToolKind))]
        for name, kind in marks:
            if kinds.setdefault(name, kind) is not kind:
                raise member.error(f"the tool {name!a} is marked both read and action", "Keep one mark.")
    return kinds


def _shard(entry: Entry) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,5})/([0-9]{1,5})", entry.trimmed())
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise entry.mismatch("I/N with I from 1 to N", "Write --chp-shard=1/4 for the first of four.")
    return int(match[1]), int(match[2])


def _pathless(read: Callable[[Entry], Any]) -> Reader:
    return lambda entry, _base: read(entry)


KEYS: dict[str, Reader] = {
    "agent": _agent,
    "command": _command,
    "model": _pathless(Entry.trimmed),
    "base_url": _pathless(_base_url),
    "api_key_env": _pathless(_variable_name),
    "system": _pathless(Entry.text),
    "model_params": _pathless(_model_params),
    "judge": _pathless(Entry.trimmed),
    "rewriter": _pathless(Entry.trimmed),
    "otlp_url": _pathless(_base_url),
    "prices": _pathless(_prices),
    "cache": _pathless(Entry.switch),
    "recording": read_path,
    "tools": _pathless(_tools),
    "decision": _pathless(read_paths),
    "irrelevant": _pathless(read_paths),
    "skip": _pathless(lambda entry: tuple(item.one_of(CheckName) for item in entry.items())),
    "steps_from": _pathless(read_steps_from),
    "packets": _pathless(read_packet_rules),
    "goldens": _paths,
    "tier": _pathless(lambda entry: entry.one_of(CONCURRENCY_BY_TIER)),
    "concurrency": _pathless(Entry.count),
    "baseline": lambda entry, base: BaselineSpec(entry.trimmed(), base),
    "min_pass_rate": _pathless(Entry.share),
    "store": _store,
    "report_dir": _report_dir,
    "budgets": _pathless(lambda entry: entry.read_members(_BUDGET_KEYS)),
}
"""Each key is the name of a field of `Settings` or `Thresholds`, and of `Flags` if it has a flag."""

FLAG_ONLY_KEYS: dict[str, Reader] = {"limit": _pathless(Entry.count), "shard": _pathless(_shard)}
