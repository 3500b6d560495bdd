"""What the checks found, and how much each kind of finding weighs by default."""

from collections.abc import Iterable
from enum import StrEnum

from msgspec import Struct

RUN_SPAN = "run"


class Verdict(StrEnum):
    PASS = "PASS"
    WARN = "WARN"
    BLOCK = "BLOCK"


class Severity(StrEnum):
    OFF = "OFF"
    WARN = "WARN"
    BLOCK = "BLOCK"


class Code(StrEnum):
    WRONG_ANSWER = "wrong_answer"
    DECORATIVE_REASONING = "decorative_reasoning"
    BRITTLE_REASONING = "brittle_reasoning"
    FALSE_REASON = "false_reason"
    IRRELEVANT_INPUT = "irrelevant_input"
    UNSTATED_REASON = "unstated_reason"
    MISSING_TOOL_CALL = "missing_tool_call"
    COUNTERFACTUAL_FAILED = "counterfactual_failed"
    UNEXPECTED_ACTION = "unexpected_action"
    AGENT_ERROR = "agent_error"
    BUDGET_EXCEEDED = "budget_exceeded"
    CHECK_ERROR = "check_error"
    UNRECORDED_REPLY = "unrecorded_reply"
    UNVERIFIABLE = "unverifiable"
    CONTRADICTED_CLAIM = "contradicted_claim"
    DISPUTED_CLAIM = "disputed_claim"
    UNSUPPORTED_CLAIMS = "unsupported_claims"
    BAD_CITATION = "bad_citation"
    REPETITIVE_REASONING = "repetitive_reasoning"
    NO_DECISION = "no_decision"
    UNSOURCED_AUTHORITY = "unsourced_authority"
    INVALID_PACKET = "invalid_packet"
    PII_LEAK = "pii_leak"
    PACKET_WARNING = "packet_warning"
    WEAK_GOLDEN = "weak_golden"
    HIDDEN_HINT = "hidden_hint"
    TOO_LITTLE_VERIFIED = "too_little_verified"
    UNCLEAR_ANSWERS = "unclear_answers"
    TOO_LITTLE_GRADED = "too_little_graded"
    SANDBOX_FAILURE = "sandbox_failure"
    COUNTEREXAMPLE = "counterexample"
    EXPIRED_WAIVER = "expired_waiver"
    REGRESSION = "regression"
    WEAKENED_GATE = "weakened_gate"
    LOW_PASS_RATE = "low_pass_rate"
    INCOMPLETE_RUN = "incomplete_run"


BEHAVIOUR_CODES = frozenset(
    {Code.WRONG_ANSWER, Code.DECORATIVE_REASONING, Code.BRITTLE_REASONING}
    | {Code.COUNTERFACTUAL_FAILED, Code.MISSING_TOOL_CALL, Code.FALSE_REASON, Code.IRRELEVANT_INPUT}
)
"""Those that a baseline or a pass rate can tolerate."""
GATE_FAULTS = frozenset({Code.INCOMPLETE_RUN, Code.CHECK_ERROR, Code.UNRECORDED_REPLY})
"""They mean that the gate did not do its work, so nothing makes them pass."""
RUN_CODES = frozenset(
    {Code.TOO_LITTLE_VERIFIED, Code.REGRESSION, Code.LOW_PASS_RATE, Code.INCOMPLETE_RUN}
    | {Code.UNCLEAR_ANSWERS, Code.TOO_LITTLE_GRADED, Code.WEAKENED_GATE}
)


class Finding(Struct, frozen=True, omit_defaults=True):
    code: str
    """A `Code`, or a plugin's own."""
    span_id: str
    message: str
    fix: str
    branch: str | None = None
    """The id of the branch that shows it; None for the clean run."""
    excused: bool = False
    """The check saw an innocent explanation, so the gate makes this a WARN at most."""
    tolerated: str = ""
    """Why the gate made a WARN of it: a waiver, the baseline or the pass rate."""
    severity: Severity | None = None
    """Set by the gate, never by a check."""
    share: float | None = None
    """What the check measured, for a code that the gate drops at or above a threshold."""
    agent: str | None = None
    """Who took the step or sent the packet at `span_id`. Set by the runner."""


def verdict_of(findings: Iterable[Finding]) -> Verdict:
    """The worst finding decides. One that nobody weighed blocks."""
    severities = {finding.severity or Severity.BLOCK for finding in findings}
    if Severity.BLOCK in severities:
        return Verdict.BLOCK
    return Verdict.WARN if Severity.WARN in severities else Verdict.PASS
