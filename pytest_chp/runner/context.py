"""What a run gathers before any agent call, and hands to each of its parts."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

from pytest_chp.config.settings import Settings
from pytest_chp.config.waivers import load_waivers
from pytest_chp.gate.baseline import require_comparable
from pytest_chp.gate.policy import Policy
from pytest_chp.privacy.redactor import Redactor
from pytest_chp.runner.baselines import load_baseline, put_back
from pytest_chp.runner.extensions import Extensions


@dataclass(frozen=True, slots=True)
class RunContext:
    settings: Settings
    policy: Policy
    extensions: Extensions
    redactor: Redactor


def plain_policy(settings: Settings) -> Policy:
    """The thresholds alone, with no baseline and no waiver."""
    return Policy(settings.thresholds, datetime.now(UTC).date())


def load_policy(settings: Settings, suite_ids: Collection[str], extra_codes: Iterable[str]) -> Policy:
    """`extra_codes` are the finding codes that plugins add."""
    now = datetime.now(UTC)
    waivers = load_waivers(settings.waivers_path, now, extra_codes)
    named = settings.baseline.base / settings.baseline.name if settings.baseline else None
    with put_back(settings.report_dir, named):
        baseline = load_baseline(settings)
    if baseline:
        require_comparable(baseline, suite_ids)
    return Policy(settings.thresholds, now.date(), baseline, waivers, settings.strict, settings.report_only)
