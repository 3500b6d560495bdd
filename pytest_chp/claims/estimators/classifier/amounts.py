"""Features of the numbers: whether the figure that a claim is about lies where the claim puts it."""

import math
from collections.abc import Iterator, Sequence

from pytest_chp.claims.estimators.classifier.figures import (
    COUNT,
    YEAR,
    Assertion,
    Figure,
    assertions_in,
    derived_figures,
    stated_figures,
)
from pytest_chp.claims.estimators.classifier.reading import Reading, Word, read
from pytest_chp.claims.estimators.classifier.wording import Features
from pytest_chp.text.patterns import lazy_pattern
from pytest_chp.text.units import CURRENCY_CODES

_MAX_ASSERTIONS = 8
_LONGEST_LIST = 20
_COMPARISON = lazy_pattern(
    r"\b(?:(?P<up>more|higher|larger|greater|longer|bigger|taller)|less|fewer|lower|smaller|shorter)\b"
    r"(?P<what>.{0,40}?)\bthan\b|\b(?:(?P<after>after)|(?P<before>before))\b"
)


def amount_features(claim: Reading, evidence: Sequence[Reading]) -> Features:
    features = dict.fromkeys(
        ("figure_holds", "figure_fails", "figure_absent", "bound_holds", "bound_fails", "year_fails"), 0.0
    )
    features |= {"figure_nowhere": 0.0, "derived_holds": 0.0, "derived_fails": 0.0}
    assertions = assertions_in(claim)[:_MAX_ASSERTIONS]
    relevance = _relevance(claim.content, evidence) if assertions else []
    quoted = {assertion.written for assertion in assertions}
    for assertion in assertions:
        for name, strength in _judge(assertion, quoted, evidence, relevance).items():
            features[name] = max(features[name], min(strength, 3.0))
    order = _comparison(claim, evidence)
    holds = bool(assertions) and not (features["figure_fails"] or features["figure_absent"])
    return features | {"figures_all_hold": holds, "order_holds": order is True, "order_fails": order is False}


def _relevance(words: Sequence[Word], evidence: Sequence[Reading]) -> list[float]:
    """Per passage, the words that it has, each shared out among the passages that have it."""
    scores = [0.0] * len(evidence)
    for word in words:
        if word.kind != "number":
            places = [n for n, passage in enumerate(evidence) if passage.has(word)]
            for n in places:
                scores[n] += 1 / len(places)
    return scores


def _rivals(
    assertion: Assertion, passage: Reading, evidence: Sequence[Reading]
) -> Iterator[tuple[Figure, bool, float]]:
    """Each figure that could be the asserted one, whether it is the same, and how near it is."""
    beside = {word.stem for word in assertion.near if word.kind != "number"}
    on_topic = any(passage.has(word) for word in assertion.near if word.kind == "plain")
    figures = list(stated_figures(passage.text))
    if assertion.dimension != COUNT or (on_topic and assertion.written <= _LONGEST_LIST):
        figures += derived_figures(assertion.dimension, passage, evidence)
    for figure in figures:
        shared = len(beside & figure.near)
        same = _is_same(figure, assertion, is_related=on_topic or shared > 0)
        if same or _is_comparable(figure, assertion, on_topic):
            yield figure, same, 0.5 * (shared + (figure.derived and on_topic))


def _is_same(figure: Figure, assertion: Assertion, is_related: bool) -> bool:
    is_a_count = assertion.dimension == COUNT or (figure.dimension == COUNT and is_related)
    return figure.written == assertion.written and (is_a_count or figure.value in _ends(assertion))


def _is_comparable(figure: Figure, assertion: Assertion, on_topic: bool) -> bool:
    if figure.dimension == assertion.dimension:
        return on_topic or figure.dimension != COUNT
    return on_topic and _is_price(figure, assertion)


def _judge(
    assertion: Assertion, quoted: set[float], evidence: Sequence[Reading], relevance: list[float]
) -> Features:
    holding: list[tuple[float, bool]] = []
    failing: list[tuple[float, bool]] = []
    for passage, score in zip(evidence, relevance, strict=True):
        for figure, same, nearness in _rivals(assertion, passage, evidence):
            fit = 0.1 + score + nearness
            inside = assertion.low <= figure.value <= assertion.high
            if figure.bound and not same and not (inside and not assertion.bound):
                if figure.bound == assertion.bound and figure.written not in quoted:
                    failing.append((fit, False))
            elif same or inside:
                holding.append((fit + (same or not assertion.bound) * 0.75, figure.derived))
            elif figure.written not in quoted:
                failing.append((fit, figure.derived))
    return _balance(assertion, holding, failing)


def _balance(
    assertion: Assertion, holding: list[tuple[float, bool]], failing: list[tuple[float, bool]]
) -> Features:
    """Each entry is how well a figure fits, and whether it was derived."""
    if not holding and not failing:
        return {"figure_absent": 1}
    (support, derived), (doubt, derived_doubt) = (
        max(holding, default=(0, False)),
        max(failing, default=(0, False)),
    )
    if support >= doubt:
        return {"figure_holds": support, "bound_holds": bool(assertion.bound), "derived_holds": derived}
    return {
        "figure_fails": doubt - support,
        "figure_nowhere": not holding,
        "bound_fails": bool(assertion.bound),
        "year_fails": doubt * (assertion.dimension == YEAR and not holding),
        "derived_fails": derived_doubt,
    }


def _ends(assertion: Assertion) -> tuple[float, ...]:
    """A bound's own value, since "over 30 days" restates a rule that says "over 30 days"."""
    return math.nextafter(assertion.low, -math.inf), math.nextafter(assertion.high, math.inf)


def _is_price(figure: Figure, assertion: Assertion) -> bool:
    """Money is often written without its currency on one side."""
    dimensions = {figure.dimension, assertion.dimension}
    return COUNT in dimensions and not figure.derived and not dimensions.isdisjoint(CURRENCY_CODES)


def _comparison(claim: Reading, evidence: Sequence[Reading]) -> bool | None:
    """Whether "more A than B" or "A before B" holds, where the evidence has a figure for each side."""
    if (
        not (match := _COMPARISON.search(claim.text))
        or claim.text[match.end() :][:3].strip(" $")[:1].isdigit()
    ):
        return None
    in_time = bool(match["after"] or match["before"])
    left = _figure_for(claim.text[: match.start()] + (match["what"] or ""), evidence, in_time=in_time)
    right = _figure_for(claim.text[match.end() :], evidence, in_time=in_time)
    if left is None or right is None or left.dimension != right.dimension or left.value == right.value:
        return None
    return (left.value > right.value) == bool(match["up"] or match["after"])


def _figure_for(side: str, evidence: Sequence[Reading], *, in_time: bool) -> Figure | None:
    words = read(side).content
    stems = {word.stem for word in words}
    candidates = [
        (score + 0.5 * len(stems & figure.near), figure)
        for passage, score in zip(evidence, _relevance(words, evidence), strict=True)
        if score >= 0.5
        for figure in stated_figures(passage.text)
        if (figure.dimension == YEAR) == in_time
    ]
    return max(candidates, key=lambda candidate: candidate[0])[1] if candidates else None
