"""The second layer of the audit, as `judge` in the config chooses it."""

from pytest_chp.claims.rulings import Estimator
from pytest_chp.config.settings import Settings


def estimator_for(settings: Settings) -> Estimator:
    """Raises `SetupError` here, before any agent runs, if the NLI model cannot be had."""
    if not (settings.judge and settings.judge_is_nli):
        from pytest_chp.claims.classifier import Classifier

        return Classifier()
    from pytest_chp.claims.judges.nli import NliJudge

    base = settings.config_path.parent if settings.config_path else settings.root
    return NliJudge.named(settings.judge.partition(":")[2].strip(), base)
