"""The fitted weights, evaluated in plain Python. `python -m benchmarks.claims.fit` writes them."""

import math
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import msgspec

from pytest_chp.core.claims import Support

FORMAT = 1


class Split(msgspec.Struct, array_like=True, frozen=True):
    feature: str
    threshold: float
    at_most: "Split | float"
    above: "Split | float"


class Head(msgspec.Struct, frozen=True):
    """One yes-or-no question. Its calibrated log-odds are a linear part plus a leaf of each tree."""

    bias: float
    linear: dict[str, float]
    trees: list[Split | float]

    def probability(self, features: Mapping[str, float]) -> float:
        odds = self.bias + sum([weight * features[name] for name, weight in self.linear.items()])
        for node in self.trees:
            while isinstance(node, Split):
                node = node.at_most if features[node.feature] <= node.threshold else node.above
            odds += node
        return 1 / (1 + math.exp(-odds))


class Model(msgspec.Struct, frozen=True):
    format: int
    supported: Head
    contradicted: Head
    supported_from: float
    contradicted_from: float

    def decide(self, features: Mapping[str, float]) -> tuple[Support, float]:
        """The label, and the probability that the claim is, or for UNSUPPORTED is not, what was asked."""
        conflict = self.contradicted.probability(features)
        if conflict >= self.contradicted_from and not features["applies_rule"]:
            return Support.CONTRADICTED, conflict
        support = self.supported.probability(features)
        if support >= self.supported_from and not _differs_in_what_matters(features):
            return Support.SUPPORTED, support
        return Support.UNSUPPORTED, 1 - support


def _differs_in_what_matters(features: Mapping[str, float]) -> bool:
    """However many words agree, the same sentence with a "not" or another name in it is no support."""
    renamed = features["missing_name_part"] and features["missing_names"] == features["missing"] == 1
    return bool(features["polarity_clash_covered"] or features["applies_rule"] or renamed)


@cache
def shipped_model() -> Model:
    return msgspec.json.decode(files(__package__).joinpath("weights.json").read_bytes(), type=Model)
