"""From an entailment model's scores to a label. `benchmarks/nli.py --fit` writes the weights."""

import math
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec

from pytest_chp.claims.estimators.nli_model import Pair, Scores
from pytest_chp.core.claims import Support
from pytest_chp.text.language import is_english
from pytest_chp.text.words import content_stems

WEIGHTS = Path(__file__).with_name("calibration.json")


class Calibration(msgspec.Struct, frozen=True):
    """A multinomial logistic regression over `features_of`."""

    format: Literal[1]
    weights: dict[Support, list[float]]
    """The intercept comes first."""
    supported_from: float
    contradicted_from: float

    def _chances(self, features: list[float]) -> dict[Support, float]:
        odds = {
            label: math.exp(sum(w * x for w, x in zip(weights, [1.0, *features], strict=True)))
            for label, weights in self.weights.items()
        }
        total = sum(odds.values())
        return {label: value / total for label, value in odds.items()}

    def decide(self, pair: Pair, scores: Scores) -> tuple[Support, float]:
        """The label, and the chance that it is right. The weights know English, so only that is disputed."""
        chances = self._chances(features_of(pair, scores))
        if chances[Support.CONTRADICTED] >= self.contradicted_from and is_english(pair.claim):
            return Support.CONTRADICTED, chances[Support.CONTRADICTED]
        if chances[Support.SUPPORTED] >= self.supported_from:
            return Support.SUPPORTED, chances[Support.SUPPORTED]
        return Support.UNSUPPORTED, 1 - chances[Support.SUPPORTED]


@cache
def shipped_calibration() -> Calibration:
    return msgspec.json.decode(WEIGHTS.read_bytes(), type=Calibration)


def features_of(pair: Pair, scores: Scores) -> list[float]:
    """The model overlooks a claim's last unsupported detail, so the words that are missing count too."""
    claimed = set(content_stems(pair.claim))
    missing = claimed - set(content_stems(pair.premise))
    return [
        scores.entailment - scores.neutral,
        scores.contradiction - scores.neutral,
        math.exp(scores.entailment),
        math.exp(scores.contradiction),
        len(missing) / max(len(claimed), 1),
        math.log1p(len(missing)),
    ]
