"""The estimate's rung of the ladder: a fitted model that labels the claims which no exact check settles."""

from collections.abc import Sequence
from typing import Protocol

from pytest_chp.claims.rulings import Inquiry, Ruling
from pytest_chp.config.settings import Settings


class Estimator(Protocol):
    async def estimate(self, inquiries: Sequence[Inquiry]) -> list[Ruling]: ...


def estimator_for(settings: Settings) -> Estimator:
    """Raises `SetupError` here, before any agent runs, if the NLI model cannot be had."""
    if not (settings.judge and settings.judge_is_nli):
        from pytest_chp.claims.estimators.classifier import Classifier

        return Classifier()
    from pytest_chp.claims.estimators.nli import NliEstimator

    base = settings.config_path.parent if settings.config_path else settings.root
    return NliEstimator.named(settings.judge.partition(":")[2].strip(), base)
