"""The settings of one run, after flags, files and defaults have been merged."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from pytest_chp.config.aliases import Alias
from pytest_chp.core.findings import Severity
from pytest_chp.core.results import CheckName
from pytest_chp.privacy.redactor import Redactor

SEED = 7
BUILTIN = "builtin"
NLI = "nli"
PORT = "{port}"
SESSION = "{session}"
VARIABLE = re.compile(r"\$\{(\w+)\}")
"""In a service's `headers`: a variable of the environment."""
PLACEHOLDER = re.compile(r"\{(\w+(?:\.[\w-]+)*)\}")
"""In a service's `request`: a field of the task, or a path into one."""


class ToolKind(StrEnum):
    READ = "read"
    ACTION = "action"


@dataclass(frozen=True, slots=True)
class Flags:
    """The command line, as typed. None means that the flag was not given."""

    config: str | None = None
    agent: str | None = None
    command: str | None = None
    url: str | None = None
    model: str | None = None
    base_url: str | None = None
    goldens: str | None = None
    tier: str | None = None
    concurrency: str | None = None
    report_dir: str | None = None
    baseline: str | None = None
    limit: str | None = None
    shard: str | None = None
    repeat: str | None = None
    strict: bool = False
    report_only: bool = False
    no_cache: bool = False
    record: bool = False
    offline: bool = False
    plan: bool = False


@dataclass(frozen=True, slots=True)
class Budgets:
    max_tokens_per_trace: int = 8000
    max_cost_usd: float = 0.05
    timeout_s: float = 120
    max_branches: int = 7
    run_cap_usd: float = 2
    max_search_runs: int = 200
    max_swaps: int = 12
    max_blame_runs: int = 40


@dataclass(frozen=True, slots=True)
class Price:
    """US dollars for a million tokens."""

    input: float
    output: float


@dataclass(frozen=True, slots=True)
class Thresholds:
    severity: Mapping[str, Severity] = field(default_factory=dict)
    min_verified_share: float = 0.5
    min_faithful_ratio: float = 0.8
    min_verbalization: float = 0.95
    min_pass_rate: float | None = None
    moved_at_most: Mapping[str, float] = field(default_factory=dict)
    min_graded_share: float | None = None


@dataclass(frozen=True, slots=True)
class PacketRules:
    pii_off: tuple[str, ...] = ()
    pii_strict: tuple[str, ...] = ()
    presidio: bool = False
    accuracy_floor: int | None = None
    model_tiers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class AgentSpec:
    """`MODULE:NAME` or `FILE.py:NAME`, with the place that named it."""

    target: str
    name: str
    base: Path
    """The folder that a relative file starts from."""
    path: Path | None = None
    line: int | None = None


@dataclass(frozen=True, slots=True)
class CommandSpec:
    """A program and its arguments, with the place that named it."""

    arguments: tuple[str, ...]
    folder: Path
    """Where it runs."""
    path: Path | None = None
    line: int | None = None


@dataclass(frozen=True, slots=True)
class ServiceSpec:
    """An HTTP service that each task is posted to."""

    url: str
    serve: CommandSpec | None = None
    """What starts it. None if it runs already."""
    request: Any = None
    """The body, with placeholders for the task's fields. None sends the task as it is."""
    response: tuple[str, ...] = ()
    """The path of the answer in a JSON response."""
    safe_to_rerun: bool = False
    headers: Mapping[str, str] = field(default_factory=dict)
    """As written, so with no secret in them."""


@dataclass(frozen=True, slots=True)
class BaselineSpec:
    """A path from `base`, or else a git ref."""

    name: str
    base: Path


@dataclass(frozen=True, slots=True)
class Settings:
    root: Path
    goldens: tuple[Path, ...]
    report_dir: Path
    config_path: Path | None = None
    agent: AgentSpec | None = None
    command: CommandSpec | None = None
    service: ServiceSpec | None = None
    safe_to_rerun: bool = False
    """Of a command. A service has its own."""
    model: str | None = None
    base_url: str | None = None
    api_key_env: str | None = None
    system: str | None = None
    model_params: Mapping[str, Any] = field(default_factory=dict)
    judge: str | None = None
    """`builtin`, `nli` or a model's name. With none, the run's own model settles doubts."""
    rewriter: str | None = None
    otlp_url: str | None = None
    prices: Mapping[str, Price] = field(default_factory=dict)
    cache: bool = True
    recording: Path = Path("recording.jsonl")
    record: bool = False
    offline: bool = False
    """Every model reply comes from the recording, and no key is needed."""
    tools: Mapping[str, ToolKind] = field(default_factory=dict)
    decision: tuple[tuple[str, ...], ...] = ()
    """Paths, each split into its parts."""
    steps_from: tuple[tuple[str, ...], ...] = ()
    irrelevant: tuple[tuple[str, ...], ...] = ()
    skip: tuple[CheckName, ...] = ()
    tier: str = "pr"
    concurrency: int = 10
    repeat: int = 1
    min_passes: int | None = None
    """None asks for all of `repeat`."""
    limit: int | None = None
    shard: tuple[int, int] | None = None
    """Its number, from 1, and how many there are."""
    strict: bool = False
    report_only: bool = False
    baseline: BaselineSpec | None = None
    store: Path | str | None = field(default=None, repr=False)
    """A SQLite file or a Postgres URL. None is the default file."""
    packets: PacketRules = PacketRules()
    budgets: Budgets = Budgets()
    thresholds: Thresholds = Thresholds()
    aliases: Mapping[str, Alias] = field(default_factory=dict)
    """The project's own."""
    waivers_path: Path | None = None
    """Where the waivers are, or would be written."""

    @property
    def agent_name(self) -> str:
        if self.program:
            return self.redactor().text(shlex.join(self.program.arguments))
        if self.service:
            return self.redactor().text(self.service.url)
        return f"{self.agent.target}:{self.agent.name}" if self.agent else self.model or "of each test"

    @property
    def agent_kind(self) -> str | None:
        """None if no agent is named."""
        kinds = {"Python": self.agent, "a program": self.command, "a service": self.service}
        return next((kind for kind, named in (kinds | {"a chat model": self.model}).items() if named), None)

    @property
    def program(self) -> CommandSpec | None:
        """What the gate starts behind its proxy."""
        return self.service.serve if self.service else self.command

    @property
    def is_called_once(self) -> bool:
        """For each golden: nothing holds back the actions of a service that the gate did not start."""
        return bool(self.service and not (self.service.serve or self.service.safe_to_rerun))

    def redactor(self) -> Redactor:
        """A new one, which knows the credentials that these settings hold."""
        words = self.program.arguments if self.program else ()
        urls = (self.base_url, self.otlp_url, self.service.url if self.service else None)
        variables = VARIABLE.findall(" ".join(self.service.headers.values())) if self.service else ()
        return Redactor(self.api_key_env, arguments=[*words, *filter(None, urls)], variables=variables)

    @property
    def judge_is_nli(self) -> bool:
        return (self.judge or "").partition(":")[0] == NLI

    @property
    def judge_model(self) -> str | None:
        """The chat model that `judge` names, if it names one."""
        return None if self.judge == BUILTIN or self.judge_is_nli else self.judge

    @property
    def state_dir(self) -> Path:
        """Where the files that outlive a run are kept."""
        return self.root / ".chp"
