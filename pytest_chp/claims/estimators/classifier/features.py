"""Everything that the model is told about a claim and its evidence."""

import re
from collections.abc import Sequence

from pytest_chp.claims.estimators.classifier.amounts import amount_features
from pytest_chp.claims.estimators.classifier.reading import read
from pytest_chp.claims.estimators.classifier.wording import Features, wording_features
from pytest_chp.text.patterns import lazy_pattern

_FRAMING = lazy_pattern(
    r"^(?:(?:according to|based on|given|looking at|per|from|under) "
    r"(?:the|this|these|our|your) [^,\d]{1,30}, "
    r"|(?:I|we) (?:can )?(?:see|found|note|confirm|know) that "
    r"|(?:the|our|your) \w+ (?:says|states|shows?|indicates?) that )",
    re.I,
)
_DENIAL_CONFLICTS = (
    "polarity_clash",
    "polarity_clash_covered",
    "denies_the_stated",
    "denies_alone",
    "denies_word_for_word",
)
_VALUE_CONFLICTS = (
    "figure_fails", "figure_nowhere", "year_fails", "bound_fails", "derived_fails",
    "swapped_rival", "swapped_name", "swapped_number",
)  # fmt: skip


def features_of(claim: str, passages: Sequence[str]) -> tuple[Features, int] | None:
    """The features and the closest passage's place; None if the texts share no word of content."""
    reading, evidence = read(_FRAMING.sub("", claim)), [read(passage) for passage in passages]
    if not any(passage.has(word) for passage in evidence for word in reading.content):
        return None
    features, closest = wording_features(reading, evidence)
    features |= amount_features(reading, evidence)
    _cancel_double_conflict(features)
    return features | _summaries(features), closest


def _cancel_double_conflict(features: Features) -> None:
    """A denial of one value agrees with evidence of another: not in 1990, for it was in 1985."""
    differs = features["figure_nowhere"] or features["swapped_rival"] or features["swapped_name"] >= 2
    if features["negative"] and differs:
        features.update(dict.fromkeys(_DENIAL_CONFLICTS + _VALUE_CONFLICTS, 0), polarity_agrees=True)


def _summaries(features: Features) -> Features:
    """Each kind of conflict is rare. Pooled, they have rows enough to be weighed against the coverage."""
    conflicts = [
        features["polarity_clash_covered"],
        features["opposed"],
        features["swapped_rival"],
        features["figure_fails"] >= 0.5,
        features["order_fails"],
        features["swapped_name"] >= 3,
        features["swapped_number"] >= 3 and not features["figures_all_hold"],
        features["adds_exclusive"],
    ]
    count = sum(conflicts)
    rest_is_there = features["missing_plain"] + features["missing_names"] <= 2
    return {
        "conflicts": min(count, 3),
        "conflict_in_figure_only": features["figure_nowhere"]
        and features["missing_plain"] + features["missing_names"] <= 1,
        "conflict_alone": bool(count) and rest_is_there,
        "conflict_in_context": bool(count) * features["covered_by_one"],
        "covered_in_peace": (not count) * features["covered_weighted"],
        "missing_none_in_peace": not count and features["missing_none"] and not features["figure_absent"],
        "holds_in_peace": not count and bool(features["figures_all_hold"] or features["order_holds"]),
    }
