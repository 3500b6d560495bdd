"""Everything that the model is told about a claim and its evidence."""

from collections.abc import Sequence

from pytest_chp.claims.classifier.amounts import amount_features
from pytest_chp.claims.classifier.reading import read
from pytest_chp.claims.classifier.wording import Features, wording_features


def features_of(claim: str, passages: Sequence[str]) -> tuple[Features, int] | None:
    """The features and the closest passage's place; None if the texts share no word of content."""
    reading, evidence = read(claim), [read(passage) for passage in passages]
    if not any(passage.has(word) for passage in evidence for word in reading.content):
        return None
    features, closest = wording_features(reading, evidence)
    return features | amount_features(reading, evidence), closest
