"""How much each finding weighs."""

from collections.abc import Iterable

from msgspec.structs import replace

from pytest_chp.config.settings import Thresholds
from pytest_chp.core.findings import Code, Finding, Severity

WARNINGS = frozenset(
    {
        Code.UNVERIFIABLE,
        Code.UNCLEAR_ANSWERS,
        Code.UNSTATED_REASON,
        Code.HIDDEN_HINT,
        Code.DISPUTED_CLAIM,
        Code.UNSUPPORTED_CLAIMS,
        Code.BAD_CITATION,
        Code.REPETITIVE_REASONING,
        Code.NO_DECISION,
        Code.UNSOURCED_AUTHORITY,
        Code.WEAK_GOLDEN,
        Code.PACKET_WARNING,
    }
)
"""Every other code blocks by default, a plugin's included."""
_SHARE_KEYS: dict[str, str] = {
    Code.UNSUPPORTED_CLAIMS: "min_faithful_ratio",
    Code.HIDDEN_HINT: "min_verbalization",
}


def weigh(findings: Iterable[Finding], thresholds: Thresholds) -> list[Finding]:
    """Sets each severity, and drops the findings that are switched off or within their threshold."""
    weighed = []
    for finding in findings:
        if finding.share is not None and (key := _SHARE_KEYS.get(finding.code)):
            least = getattr(thresholds, key)
            if finding.share >= least:
                continue
            finding = replace(finding, message=f"{finding.message} {key} is {least:g}.")
        default = Severity.WARN if finding.code in WARNINGS else Severity.BLOCK
        severity = thresholds.severity.get(finding.code, default)
        if severity is not Severity.OFF:
            weighed.append(replace(finding, severity=Severity.WARN if finding.excused else severity))
    return weighed
