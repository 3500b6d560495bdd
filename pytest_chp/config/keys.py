"""The keys of chp.yaml, and how each value is read. A flag's value goes through the same reader."""

import dataclasses
import json
import re
import shlex
import sys
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pytest_chp.config.data_paths import PATHS, STEP_SOURCES
from pytest_chp.config.settings import (
    PLACEHOLDER,
    PORT,
    VARIABLE,
    AgentSpec,
    BaselineSpec,
    CommandSpec,
    PacketRules,
    Price,
    ToolKind,
)
from pytest_chp.core.errors import suggest
from pytest_chp.core.results import CheckName
from pytest_chp.core.tasks import Task
from pytest_chp.files.entries import Entry
from pytest_chp.files.shapes import (
    AMOUNT,
    COUNT,
    DATA,
    POSITIVE_NUMBER,
    SHARE,
    SWITCH,
    TEXT,
    TRIMMED,
    Shape,
    by_name,
    one_of,
    one_or_many,
    record,
)
from pytest_chp.privacy.pii import TEXT_TYPES

CONCURRENCY_BY_TIER = {"pr": 10, "nightly": 20}
RUN_CAP_BY_TIER = {"pr": 2, "nightly": 20}

TIER = one_of(CONCURRENCY_BY_TIER)

_BUDGETS = record(
    {
        "max_tokens_per_trace": COUNT,
        "max_cost_usd": POSITIVE_NUMBER,
        "timeout_s": POSITIVE_NUMBER,
        "max_branches": COUNT,
        "max_swaps": COUNT.about("Swaps of one task, without resamples."),
        "run_cap_usd": POSITIVE_NUMBER,
        "max_search_runs": COUNT,
        "max_blame_runs": AMOUNT.read_by(lambda entry: int(AMOUNT(entry))).about("0 turns blame off."),
    }
)
_RATES = record({"input": AMOUNT, "output": AMOUNT})
_PLACEHOLDERS = [*(field.name for field in dataclasses.fields(Task)), "session"]
_SESSION_BY_TASK = re.compile(r'(?i)"((?:session|thread|conversation|chat)_?(?:id)?)": "[^"{]*\{id\}[^"{]*"')
_SECRET_HEADER = re.compile(r"(?i)authorization|cookie|(?:api.?key|token|secret|password)$")
_HIGHEST_SCORE = 100
_VARIABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_RANDOM_RUN_LENGTH = 20
_KEEP_KEY_IN_ENVIRONMENT = (
    "Put the key in an environment variable and give its name, as in 'api_key_env: OPENAI_API_KEY'. "
    "If the key was committed, revoke it."
)


def config_keys(base: Path) -> dict[str, Shape[Any]]:
    """Each key names a field of `Settings` or `Thresholds`, and of `Flags` if it has a flag.

    Relative paths start from `base`.
    """
    texts = one_or_many(TEXT)
    url = TEXT.read_by(_base_url, type="string", pattern=r"^\s*[Hh][Tt]{2}[Pp][Ss]?://")
    return {
        "agent": TEXT.read_by(partial(_agent, base=base), type="string", pattern=".:.").about(
            "The agent's function: FILE.py:NAME or MODULE:NAME."
        ),
        "command": texts.read_by(partial(_command, base=base)).about(
            "A program that gets the task as JSON on stdin and prints its answer."
        ),
        "serve": texts.read_by(partial(_command, base=base)).about(
            "Starts an HTTP service, once. {port} stands for a free port."
        ),
        "url": url.read_by(_service_url).about("Where each task is posted. It may hold {port}."),
        "request": DATA.read_by(_request).about("The body to post, with placeholders such as {input}."),
        "response": PATHS.read_by(_response).about("The path of the answer in the service's JSON."),
        "headers": by_name(TEXT).read_by(_headers).about("For each post. ${NAME} is from the environment."),
        "safe_to_rerun": SWITCH.about("Whether an agent whose actions cannot be held back may run again."),
        "model": TRIMMED.about("The model that the agent calls, or that is the agent."),
        "base_url": url.about("The model's endpoint."),
        "api_key_env": TEXT.read_by(_variable_name, pattern=f"^{_VARIABLE_NAME.pattern}$").about(
            "The name of the environment variable that holds the key."
        ),
        "system": TEXT.about("The system prompt."),
        "model_params": by_name(DATA).read_by(_model_params).about("Extra fields of each model request."),
        "judge": TRIMMED.about("What judges claims: builtin, nli, or a model."),
        "rewriter": TRIMMED.about("What rewords and reverses steps."),
        "otlp_url": url.about("Where runs are exported as OpenTelemetry spans."),
        "prices": by_name(_RATES.read_by(_price, required=["input", "output"])).about(
            "By model, in US dollars a million tokens."
        ),
        "cache": SWITCH.about("Whether model replies are cached."),
        "recording": TEXT.read_by(partial(read_path, base=base)).about(
            "The file that --chp-record writes and --chp-offline reads."
        ),
        "tools": by_name(one_of(ToolKind))
        .read_by(_tools, properties={kind.value: texts.schema for kind in ToolKind})
        .about("Marks each tool read or action. An action is never executed."),
        "decision": PATHS.about("The JSON paths of the answer that are compared."),
        "irrelevant": PATHS.about("Paths of inputs that must not move the decision."),
        "skip": one_or_many(one_of(CheckName)).about("Checks to leave out. Every report says so."),
        "steps_from": STEP_SOURCES.about("Where else reasoning is found: a tool's argument or a JSON field."),
        "packets": _packet_rules().about("The rules for hand-off packets."),
        "goldens": texts.read_by(partial(_paths, base=base)).about(
            "Files or folders of goldens, relative to this file."
        ),
        "tier": TIER.about("nightly adds operators and tasks."),
        "concurrency": COUNT.about("Runs in flight at once."),
        "repeat": COUNT.about("How many times each task is evaluated, with real calls."),
        "min_passes": COUNT.about("How many of those must pass. All, by default."),
        "baseline": TEXT.read_by(lambda entry: BaselineSpec(entry.trimmed(), base)).about(
            "The path or git ref of the run to compare with."
        ),
        "min_pass_rate": SHARE.about("The least share of tasks that must pass."),
        "store": TEXT.read_by(partial(_store, base=base)).about("A SQLite path, or a postgresql:// URL."),
        "report_dir": TEXT.read_by(partial(_report_dir, base=base)).about("The folder for the reports."),
        "budgets": _BUDGETS.about("Limits on tokens, cost, time and branches."),
    }


def flag_keys(cwd: Path) -> dict[str, Shape[Any]]:
    return config_keys(cwd) | {"limit": COUNT, "shard": TEXT.read_by(_shard)}


def _packet_rules() -> Shape[PacketRules]:
    pii_types = one_or_many(one_of(sorted(TEXT_TYPES)))
    rules = record(
        {
            "pii_off": pii_types,
            "pii_strict": pii_types,
            "presidio": SWITCH,
            "accuracy_floor": COUNT.read_by(_score, maximum=_HIGHEST_SCORE),
            "model_tiers": by_name(one_of(("small", "mid", "high", "frontier"))),
        }
    )
    return rules.read_by(lambda entry: PacketRules(**rules(entry)))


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
    words = shlex.shlex(entry.text(), posix=True)
    # On Windows a backslash separates folders.
    words.whitespace_split, words.commenters, words.escape = True, "", "" if sys.platform == "win32" else "\\"
    try:
        return CommandSpec(tuple(words), base, entry.path, entry.line)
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


def _service_url(entry: Entry) -> str:
    _base_url(Entry(entry.name, entry.trimmed().replace(PORT, "1"), entry.path, entry.line))
    return entry.trimmed()


def _request(entry: Entry) -> Any:
    body = DATA(entry)
    names = [found[1].partition(".")[0] for found in PLACEHOLDER.finditer(json.dumps(body))]
    for name in names:
        if name not in _PLACEHOLDERS:
            raise entry.error(f"{entry.name} has the placeholder {{{name}}}", suggest(name, _PLACEHOLDERS))
    if found := _SESSION_BY_TASK.search(json.dumps(body)):
        problem = f"{entry.name} gives {{id}} as {found[1]}, so a task's runs would share one history"
        raise entry.error(problem, "Write {session}, which is new for each run.")
    if set(names) <= {"session"}:
        raise entry.error(
            f"{entry.name} holds nothing of the task",
            'Write it like {"question": "{input}"}, with the quotes.',
        )
    return body


def _headers(entry: Entry) -> dict[str, str]:
    remedy = 'Write it like `headers: {Authorization: "Bearer ${TOKEN}"}`, and export TOKEN.'
    # No value is shown, as it may be a secret.
    if not isinstance(entry.value, dict | None):
        raise entry.error(f"{entry.name} must be a mapping", remedy)
    for name, member in entry.members().items():
        if not (re.fullmatch(r"[\w.-]+", name, re.ASCII) and member.trimmed().isprintable()):
            raise member.error("a header needs a name of one word, and a value of one line", remedy)
        if _SECRET_HEADER.search(name) and not VARIABLE.search(member.text()):
            raise member.error(f"{member.name} would put a secret in the config", remedy)
    return {name: member.trimmed() for name, member in entry.members().items()}


def _response(entry: Entry) -> tuple[str, ...]:
    if len(paths := PATHS(entry)) != 1:
        raise entry.mismatch("one path", "Write it like choices.0.message.content.")
    return paths[0]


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


def _price(entry: Entry) -> Price:
    if len(rates := _RATES(entry)) < 2:
        raise entry.mismatch("{input: ..., output: ...}", "Give both, in US dollars a million tokens.")
    return Price(**rates)


def _score(entry: Entry) -> int:
    if entry.count() > _HIGHEST_SCORE:
        raise entry.mismatch(f"a score from 1 to {_HIGHEST_SCORE}")
    return entry.count()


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
