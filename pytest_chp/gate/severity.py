"""How much each finding weighs."""

from collections.abc import Iterable

from msgspec.structs import replace

from pytest_chp.config.settings import Thresholds
from pytest_chp.core.findings import Code, Finding, Severity

WARNINGS = frozenset(
    {
        Code.UNVERIFIABLE,
        Code.HIDDEN_HINT,
        Code.DISPUTED_CLAIM,
        Code.UNSUPPORTED_CLAIMS,
        Code.REPETITIVE_REASONING,
        Code.NO_DECISION,
        Code.UNSOURCED_AUTHORITY,
        Code.WEAK_GOLDEN,
        Code.PACKET_WARNING,
    }
)
"""Every other code blocks by default, a plugin's included."""


def weigh(findings: Iterable[Finding], thresholds: Thresholds) -> list[Finding]:
    """Sets each severity, and drops the findings that are switched off."""
    weighed = []
    for finding in findings:
        default = Severity.WARN if finding.code in WARNINGS else Severity.BLOCK
        severity = thresholds.severity.get(finding.code, default)
        if severity is not Severity.OFF:
            weighed.append(replace(finding, severity=Severity.WARN if finding.excused else severity))
    return weighed
