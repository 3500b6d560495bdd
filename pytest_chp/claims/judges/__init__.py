"""The second layer of the audit, as `judge` in the config chooses it."""

from pytest_chp.claims.judges.chat_judge import ChatJudge
from pytest_chp.claims.judges.verdicts import BUILTIN, judge_model
from pytest_chp.claims.rulings import Estimator
from pytest_chp.config.settings import Settings
from pytest_chp.models.client import ModelClient
from pytest_chp.models.gateway import Gateway


def estimator_for(settings: Settings, gateway: Gateway) -> Estimator:
    """Raises `SetupError` here, before any agent runs, if the judge cannot be had."""
    if model := judge_model(settings):
        return ChatJudge(ModelClient(gateway, settings, model))
    if settings.judge == BUILTIN:
        from pytest_chp.claims.classifier import Classifier

        return Classifier()
    from pytest_chp.claims.judges.nli import NliJudge

    base = settings.config_path.parent if settings.config_path else settings.root
    return NliJudge.named(settings.judge.partition(":")[2].strip(), base)
