"""The objects of the format, and reading them with no coercion."""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from pytest_chp.core.packets import Violation
from pytest_chp.privacy.pii import redact

VERSION = "0.1"
# Every term is searched for in every chunk, so their number is bounded.
Terms = Annotated[list[str], Meta(max_length=1000)]
_T = TypeVar("_T")


class Requires(Struct, frozen=True):
    must_carry: Terms = []
    domain_tags: list[str] = []
    history_depth: Literal["full", "decisions_only", "summary", "none"] = "full"
    recency_window: str | None = None
    exclude: Terms = []
    accept_upstream_output: bool | list[str] = False
    fallback_retry_attempts: Annotated[int, Meta(ge=0, le=10)] = 0
    fallback_retry_delay_ms: Annotated[int, Meta(ge=0, le=5000)] = 200

    @property
    def accepted_agents(self) -> frozenset[str] | None:
        """None if any agent is."""
        accepted = self.accept_upstream_output
        return None if accepted is True else frozenset(accepted or ())


class Manifest(Struct, frozen=True, kw_only=True):
    chp_version: str = VERSION
    agent_id: str
    task: str
    requires: Requires
    token_budget: int
    on_missing: Literal["fail_hard", "warn", "proceed", "ledger_fallback"] = "warn"
    parent_session_id: str | None = None

    @property
    def upstream_cap(self) -> int:
        return max(self.token_budget // 5, 1)


class Piece(Struct, frozen=True):
    """What a chunk, an envelope and a ledger row all have."""

    chunk_id: str
    content: str
    source_agent: str
    token_cost: Annotated[int, Meta(ge=0)]
    source_turn: int

    @property
    def identity(self) -> tuple[str, str, int]:
        return self.chunk_id, self.content, self.token_cost


class Chunk(Piece, frozen=True):
    timestamp: str | UnsetType = UNSET
    is_agent_output: bool = False

    def __post_init__(self) -> None:
        if self.timestamp is not UNSET:
            try:
                datetime.fromisoformat(self.timestamp)
            except ValueError:
                raise ValueError("`timestamp` is not an ISO 8601 time") from None


class Envelope(Piece, frozen=True):
    hop_sequence: list[str]
    selected_because: list[str]
    score: Annotated[float, Meta(ge=0, le=1)]
    must_carry: bool
    ledger_id: str | None = None


class Row(Envelope, frozen=True, kw_only=True):
    session_id: str
    hop_number: int
    from_agent: str
    to_agent: str


class Record(Struct, frozen=True):
    manifest: dict[str, Any]
    delivered: list[Any]
    pool: list[Chunk] | None = None
    ledger: list[Row] | None = None
    session_id: str | None = None


class Malformed(ValueError):
    def __init__(self, path: str, problem: str) -> None:
        super().__init__(f"MF-SCHEMA at {path}: {problem}")
        self.violation = Violation("MF-SCHEMA", path, problem)


def parse(data: object, shape: type[_T], path: str) -> _T:
    try:
        return msgspec.convert(data, shape)
    except msgspec.ValidationError as error:
        problem, marker, place = str(error).rpartition(" - at `$")
        if not marker:
            problem, place = place, ""
        if problem.startswith("Invalid enum value"):
            problem = _choices(place)
        raise Malformed(path + redact(place.rstrip("`")), redact(problem)) from None
    except (UnicodeError, OverflowError):
        raise Malformed(path, "a key or a value cannot be represented") from None


def _choices(place: str) -> str:
    if "history_depth" in place:
        return "Expected one of: full, decisions_only, summary, none"
    return "Expected one of: fail_hard, warn, proceed, ledger_fallback"


def parse_delivered(data: object, path: str) -> Chunk | Envelope:
    if isinstance(data, dict) and "hop_sequence" in data:
        return parse(data, Envelope, path)
    return parse(data, Chunk, path)


def terms_in(content: str, terms: Iterable[str]) -> list[str]:
    """The format's one way to match: as a substring, in any letter case. A blank term matches nothing."""
    lowered = content.lower()
    return [term for term in terms if term.lower() in lowered and term.strip()]


def terms_in_each(contents: list[str], terms: list[str]) -> list[list[str]]:
    # One pass over the whole spares a pass over each content for the terms that are nowhere.
    present = terms_in("\n".join(contents), terms)
    return [terms_in(content, present) if present else [] for content in contents]
