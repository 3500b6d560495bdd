"""Gathering a run's policy from its settings, before any agent call."""

from datetime import UTC, datetime

from pytest_chp.config.settings import Settings
from pytest_chp.gate.policy import Policy


def load_policy(settings: Settings) -> Policy:
    return Policy(settings.thresholds, datetime.now(UTC).date(), strict=settings.strict)
