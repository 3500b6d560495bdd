"""How much each finding weighs."""

import dataclasses
from collections import Counter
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
        Code.WEAKENED_GATE,
    }
)
"""Every other code blocks by default, a plugin's included."""
_SHARE_KEYS: dict[str, str] = {
    Code.UNSUPPORTED_CLAIMS: "min_faithful_ratio",
    Code.HIDDEN_HINT: "min_verbalization",
}


def default_severity(code: str) -> Severity:
    return Severity.WARN if code in WARNINGS else Severity.BLOCK


def count_switched_off(findings: Iterable[Finding], thresholds: Thresholds) -> dict[str, int]:
    """For each code that is OFF, how many findings that hid."""
    off = sorted(code for code, severity in thresholds.severity.items() if severity is Severity.OFF)
    shown = weigh((f for f in findings if f.code in off), dataclasses.replace(thresholds, severity={}))
    counts = Counter(finding.code for finding in shown)
    return {str(code): counts[code] for code in off}


def weigh(findings: Iterable[Finding], thresholds: Thresholds) -> list[Finding]:
    """Sets each severity, and drops the findings that are switched off or within their threshold."""
    weighed = []
    for finding in findings:
        if finding.share is not None and (key := _SHARE_KEYS.get(finding.code)):
            least = getattr(thresholds, key)
            if finding.share >= least:
                continue
            finding = replace(finding, message=f"{finding.message} {key} is {least:g}.")
        severity = thresholds.severity.get(finding.code, default_severity(finding.code))
        if severity is not Severity.OFF:
            weighed.append(replace(finding, severity=Severity.WARN if finding.excused else severity))
    return weighed
